#include "cli/doctor/host.hpp"

#include <grp.h>
#include <pwd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <filesystem>

#include "core/error.hpp"

namespace thresher {
namespace {

std::optional<Account> account_from(const passwd* user) {
  if (user == nullptr) return std::nullopt;
  const group* primary = getgrgid(user->pw_gid);
  return Account{user->pw_name, primary != nullptr ? primary->gr_name : std::to_string(user->pw_gid),
                 user->pw_uid, user->pw_gid};
}

bool access_is_denied(const std::string& path, int mode) {
  return access(path.c_str(), mode) != 0 && errno == EACCES;
}

// The socket itself need not be there.
std::filesystem::path resolved(const std::filesystem::path& path) {
  std::error_code failure;
  const auto real = std::filesystem::weakly_canonical(path, failure);
  return failure ? path.lexically_normal() : real;
}

}  // namespace

std::optional<Account> account_named(const std::string& name) {
  return account_from(getpwnam(name.c_str()));
}

std::optional<Account> account_owning(const std::string& path) {
  struct stat file {};
  return stat(path.c_str(), &file) == 0 ? account_from(getpwuid(file.st_uid)) : std::nullopt;
}

bool is_denied(const Account& account, const std::string& path, int mode) {
  if (account.uid == geteuid()) return access_is_denied(path, mode);
  // The kernel is asked, so that groups and ACLs count.
  const pid_t child = fork();
  if (child < 0) throw system_failure("cannot start a process", errno);
  if (child == 0) {
    const bool became = initgroups(account.name.c_str(), account.gid) == 0 && setgid(account.gid) == 0 &&
                        setuid(account.uid) == 0;
    _exit(became && access_is_denied(path, mode) ? EXIT_FAILURE : EXIT_SUCCESS);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return status != 0;
}

bool is_thresher_folder(const std::string& path) {
  return std::filesystem::path(path).filename().string().starts_with("thresher");
}

std::string host_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  if (gethostname(name.data(), name.size()) != 0) throw system_failure("cannot get the host name", errno);
  return name.data();
}

std::optional<std::string> output_of(const std::string& command) {
  constexpr int kNotFound = 127;
  FILE* pipe = popen(("PATH=$PATH:/usr/sbin " + command + " 2>/dev/null").c_str(), "re");
  if (pipe == nullptr) throw system_failure("cannot start a process", errno);
  std::string output;
  for (int c = 0; (c = std::fgetc(pipe)) != EOF;) output += static_cast<char>(c);
  const int status = pclose(pipe);
  if (status == 0) return output;
  if (WEXITSTATUS(status) == kNotFound) return std::nullopt;
  throw Error(Fault::unavailable, "`" + command + "` fails");
}

bool leads_to(const SocketAddress& given, const SocketAddress& listening) {
  if (given.port != listening.port) return false;
  if (!listening.path.empty()) return resolved(given.path) == resolved(listening.path);
  const auto numeric = [](const std::string& host) { return host == "localhost" ? "127.0.0.1" : host; };
  return listening.host == "0.0.0.0" || listening.host == "::" ||
         numeric(given.host) == numeric(listening.host);
}

}  // namespace thresher
