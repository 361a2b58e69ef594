#include "daemon/http/token.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "config/load.hpp"
#include "core/error.hpp"
#include "core/text/ascii.hpp"
#include "daemon/socket.hpp"
#include "platform/private_file.hpp"

namespace thresher {
namespace {

constexpr std::size_t kRandomTokenBytes = 16;
constexpr std::size_t kShortestToken = 20;
constexpr std::size_t kLongestToken = 1000;

bool is_token_character(char c) {
  return ascii::is_alnum(c) || std::string_view("-._~+/=").find(c) != std::string_view::npos;
}

}  // namespace

std::string random_token() {
  std::array<unsigned char, kRandomTokenBytes> bytes{};
  if (getentropy(bytes.data(), bytes.size()) != 0) throw system_failure("cannot make a token", errno);
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

std::string read_token(const std::string& path) {
  std::string token(ascii::trim(read_config_file(path)));
  if (token.size() < kShortestToken || token.size() > kLongestToken ||
      !std::ranges::all_of(token, is_token_character)) {
    throw Error(Fault::config, fmt::format("{}: expected a token of {} to {} letters and digits, such as "
                                           "`openssl rand -hex 16` prints",
                                           path, kShortestToken, kLongestToken));
  }
  return token;
}

std::string token_path(const Settings& settings) {
  return state_file(settings, "web.token");
}

void save_token(const std::string& path, const std::string& token) {
  unlink(path.c_str());
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
  const std::string line = token + '\n';
  if (!file || write(file.get(), line.data(), line.size()) != std::ssize(line)) {
    throw system_failure("cannot write " + path, errno);
  }
  give_to_folder_owner(path);
}

}  // namespace thresher
