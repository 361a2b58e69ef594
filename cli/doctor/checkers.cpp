#include "cli/doctor/checkers.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "cli/doctor/host.hpp"
#include "config/load.hpp"
#include "core/error.hpp"
#include "core/text/ascii.hpp"
#include "core/text/split.hpp"

namespace thresher {
namespace {

constexpr int kDeepestCheckerInclude = 5;
constexpr std::uint16_t kOpendkimPort = 8891;
constexpr std::uint16_t kOpendmarcPort = 8893;
constexpr std::uint16_t kRspamdPort = 11332;

// None if there is no such file.
std::vector<std::string> lines_without_comments(const std::string& file) {
  if (access(file.c_str(), F_OK) != 0) return {};
  const std::string content = read_config_file(file);
  std::vector<std::string> lines;
  for (const std::string_view line : split(content, "\n")) {
    lines.emplace_back(ascii::trim(line.substr(0, line.find('#'))));
  }
  return lines;
}

/// A file of "Key value" or "Key = value" lines, in which the last line for a key counts.
class CheckerConfig {
 public:
  explicit CheckerConfig(std::string file) : file_(std::move(file)) { read(file_, kDeepestCheckerInclude); }

  const std::string& file() const { return file_; }

  std::string text(const std::string& key, const std::string& fallback = "") const {
    const auto found = values_.find(key);
    return found == values_.end() ? fallback : found->second;
  }

  bool is_on(const std::string& key) const { return text(key).find_first_of("tTyY1") == 0; }

  std::string id(const std::string& key, const std::string& fallback) const {
    const std::string value = text(key, fallback);
    return value == "HOSTNAME" ? host_name() : value;
  }

 private:
  void read(const std::string& file, int levels_left) {
    for (const std::string& line : lines_without_comments(file)) {
      const std::size_t key_end = line.find_first_of(" \t=");
      const std::size_t value_start = line.find_first_not_of(" \t=", key_end);
      if (value_start == std::string::npos) continue;
      const std::string key = ascii::lower(line.substr(0, key_end));
      values_[key] = line.substr(value_start);
      if (key == "include" && levels_left > 0) read(line.substr(value_start), levels_left - 1);
    }
  }

  std::string file_;
  std::map<std::string, std::string> values_;
};

CheckerConfig config_of_milter(std::string_view program) {
  const std::string usual = fmt::format("/etc/{}.conf", program);
  const std::string other = fmt::format("/etc/{0}/{0}.conf", program);
  return CheckerConfig(access(usual.c_str(), F_OK) != 0 && access(other.c_str(), F_OK) == 0 ? other : usual);
}

bool listens_for(const CheckerConfig& config, const ListedMilter& milter) {
  try {
    return milter.address && leads_to(*milter.address, parse_socket_address(config.text("socket")));
  } catch (const Error&) {
    return false;
  }
}

// The socket may be set outside the config file, on the program's command line.
bool looks_like(const ListedMilter& milter, std::string_view program, std::uint16_t usual_port) {
  if (!milter.address) return false;
  if (milter.address->path.empty() && !leads_to(*milter.address, {.port = milter.address->port}) &&
      milter.address->host != "::1") {
    return false;  // The files on this host say nothing about it.
  }
  return ascii::find(milter.text, program) != std::string_view::npos || milter.address->port == usual_port;
}

std::optional<Checker> opendkim_checker(const CheckerConfig& config, const MailRoute& route) {
  if (config.text("mode", "sv").find('v') == std::string::npos) return std::nullopt;
  const std::string id = config.id("authservid", route.host_name);
  const std::string removed_ids = config.text("removearfrom", id);
  const bool is_in_a_table = removed_ids.find_first_of(":/") != std::string::npos;
  const bool covers_id = is_in_a_table || std::ranges::any_of(split(removed_ids, ", "), [&](auto one) {
                           return ascii::equals(one, ascii::lower(id));
                         });
  return Checker{
      .kind = Checker::Kind::opendkim,
      .name = "OpenDKIM",
      .config_file = config.file(),
      .id = id,
      .removes_forged_results = config.is_on("removearall") && !config.is_on("keepauthresults") && covers_id,
      .skips_unsigned_mail = !config.is_on("alwaysaddarheader")};
}

Checker opendmarc_checker(const CheckerConfig& config, const MailRoute& route) {
  return {.kind = Checker::Kind::opendmarc,
          .name = "OpenDMARC",
          .config_file = config.file(),
          .id = config.id("authservid", route.host_name),
          .checks_spf = config.is_on("spfselfvalidate"),
          // It reads the first such header, which is policyd-spf's if that runs.
          .believes_received_spf = !config.is_on("spfignoreresults") && !route.policyd_spf_config};
}

Checker policyd_spf_checker(const CheckerConfig& config) {
  return {.kind = Checker::Kind::policyd_spf,
          .name = "policyd-spf",
          .config_file = config.file(),
          .id = config.text("header_type") == "AR" ? config.id("authserv_id", "HOSTNAME") : ""};
}

Checker rspamd_checker(const MailRoute& route) {
  Checker rspamd{.kind = Checker::Kind::rspamd,
                 .name = "rspamd",
                 .config_file = "/etc/rspamd/local.d/milter_headers.conf"};
  std::string config;
  for (const char* file : {rspamd.config_file.c_str(), "/etc/rspamd/override.d/milter_headers.conf"}) {
    for (const std::string& line : lines_without_comments(file)) config += line + " ";
  }
  const std::size_t routine = config.rfind("authentication-results");
  if (routine == std::string::npos) return rspamd;
  // "remove = 0", the default, removes them all. Another number removes only that one.
  const std::string options = config.substr(routine, config.find_first_of("]}", routine) - routine);
  const auto words = split(options, " \t=:;,{\"");
  const auto remove = std::ranges::find(words, "remove");
  rspamd.id = route.host_name;
  rspamd.checks_spf = true;
  rspamd.removes_forged_results = words.end() - remove < 2 || remove[1] == "0";
  return rspamd;
}

std::optional<Checker> checker_behind(const ListedMilter& milter, const MailRoute& route) {
  const CheckerConfig dkim = config_of_milter("opendkim");
  const CheckerConfig dmarc = config_of_milter("opendmarc");
  if (listens_for(dkim, milter)) return opendkim_checker(dkim, route);
  if (listens_for(dmarc, milter)) return opendmarc_checker(dmarc, route);
  if (looks_like(milter, "opendkim", kOpendkimPort)) return opendkim_checker(dkim, route);
  if (looks_like(milter, "opendmarc", kOpendmarcPort)) return opendmarc_checker(dmarc, route);
  if (looks_like(milter, "rspamd", kRspamdPort)) return rspamd_checker(route);
  return std::nullopt;
}

}  // namespace

std::vector<Checker> find_checkers(const MailRoute& route) {
  std::vector<Checker> checkers;
  if (route.policyd_spf_config) {
    checkers.push_back(policyd_spf_checker(CheckerConfig(*route.policyd_spf_config)));
  }
  bool follows_thresher = false;
  for (const ListedMilter& milter : route.milters) {
    if (milter.is_thresher) {
      follows_thresher = true;
    } else if (auto checker = checker_behind(milter, route)) {
      checker->follows_thresher = follows_thresher;
      checkers.push_back(std::move(*checker));
    }
  }
  return checkers;
}

}  // namespace thresher
