#include "service/feedback/imap_logins.hpp"

#include <cstdlib>

#include "config/load.hpp"
#include "core/error.hpp"
#include "core/feedback/identity.hpp"
#include "core/text/ascii.hpp"
#include "core/text/split.hpp"

namespace thresher {
namespace {

std::vector<std::string> lines_in_file(const std::string& path) {
  const std::string text = read_config_file(path);
  const auto lines = split(text, "\r\n");
  return {lines.begin(), lines.end()};
}

std::string imap_password(const ImapSettings& settings) {
  std::string path = settings.password_file;
  if (path.empty()) {
    const char* credentials = std::getenv("CREDENTIALS_DIRECTORY");
    if (credentials == nullptr) throw Error(Fault::config, "feedback.imap.password_file is not set");
    path = std::string(credentials) + "/imap-password";
  }
  const auto lines = lines_in_file(path);
  if (lines.empty()) throw Error(Fault::config, path + " holds no password");
  return lines.front();
}

}  // namespace

std::set<std::string> imap_logins(const ImapSettings& settings) {
  if (settings.user.empty()) throw Error(Fault::config, "feedback.imap.user is not set");
  if (settings.users_file.empty()) return {settings.user};
  std::set<std::string> logins;
  for (const std::string& line : lines_in_file(settings.users_file)) {
    const std::string_view login = ascii::trim(line);
    if (!login.starts_with('#') && !owner_named(login).empty()) logins.emplace(login);
  }
  return logins;
}

ImapLogin login_for(const ImapSettings& settings, const std::string& login) {
  return {.url = settings.url,
          .user = settings.user,
          .password = imap_password(settings),
          .acting_for = settings.users_file.empty() ? "" : login,
          .ca_file = settings.ca_file};
}

}  // namespace thresher
