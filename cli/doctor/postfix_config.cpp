#include "cli/doctor/postfix_config.hpp"

#include <fmt/core.h>

#include <map>
#include <sstream>

#include "cli/doctor/host.hpp"
#include "core/text/ascii.hpp"
#include "core/text/shell.hpp"

namespace thresher {
namespace {

using PostconfValues = std::map<std::string, std::string>;

PostconfValues postconf_values(const std::string& output) {
  PostconfValues values;
  std::istringstream lines(output);
  for (std::string name, equals, value; lines >> name >> equals && std::getline(lines, value);) {
    values[name] = ascii::trim(value);
  }
  return values;
}

// Behind postscreen, the smtpd that takes over is of the type "pass".
bool receives_from_outside(std::string_view service) {
  const std::string_view name = service.substr(0, service.find('/'));
  const std::string_view port = name.substr(name.rfind(':') + 1);
  return service.ends_with("/pass") || ((port == "smtp" || port == "25") && !name.starts_with("127."));
}

std::string main_smtpd_in(const PostconfValues& fields) {
  constexpr std::string_view kCommand = "/command";
  std::string first;
  for (const auto& [key, value] : fields) {
    if (!key.ends_with(kCommand) || value.substr(0, value.find(' ')) != "smtpd") continue;
    std::string service = key.substr(0, key.size() - kCommand.size());
    if (receives_from_outside(service)) return service;
    if (first.empty()) first = service;
  }
  return first;
}

// policyd-spf takes its config file as its only argument.
std::optional<std::string> policyd_spf_config_in(const PostconfValues& fields,
                                                 const std::string& restrictions) {
  for (const auto& [key, value] : fields) {
    const std::size_t program = value.find("argv=");
    if (!key.ends_with("/command") || program == std::string::npos) continue;
    const auto words = postfix_list(value.substr(program));
    if (!words.front().ends_with("policyd-spf")) continue;
    if (restrictions.find("private/" + key.substr(0, key.find('/'))) == std::string::npos) continue;
    return words.size() > 1 ? words[1] : "/etc/postfix-policyd-spf-python/policyd-spf.conf";
  }
  return std::nullopt;
}

}  // namespace

std::string PostfixParameter::command_to_set(const std::string& next) const {
  if (overridden_in.empty()) return "postconf -e " + shell_word(name + " = " + next);
  // postconf -P takes no spaces, so such a value goes through a variable.
  if (next.find(' ') == std::string::npos) {
    return "postconf -P " + shell_word(fmt::format("{}/{}={}", overridden_in, name, next));
  }
  return fmt::format("postconf -P {} && postconf -e {}",
                     shell_word(fmt::format("{0}/{1}=$inbound_{1}", overridden_in, name)),
                     shell_word(fmt::format("inbound_{} = {}", name, next)));
}

std::optional<PostfixConfig> read_postfix_config() {
  const auto output = output_of(
      "postconf -x compatibility_level content_filter mail_owner milter_default_action queue_directory "
      "receive_override_options smtpd_milters smtpd_proxy_filter myhostname cleanup_service_name "
      "header_checks smtpd_sender_restrictions smtpd_relay_restrictions smtpd_recipient_restrictions");
  if (!output) return std::nullopt;
  auto main = postconf_values(*output);
  auto fields = postconf_values(output_of("postconf -F").value_or(""));
  const auto overrides = postconf_values(output_of("postconf -xP").value_or(""));

  const std::string service = main_smtpd_in(fields);
  const auto parameter = [&](const std::string& name) {
    const auto found = overrides.find(service + "/" + name);
    return found == overrides.end() ? PostfixParameter{name, main[name]}
                                    : PostfixParameter{name, found->second, service};
  };
  const auto own_checks = overrides.find(parameter("cleanup_service_name").value + "/unix/header_checks");
  std::string header_checks = own_checks == overrides.end() ? main["header_checks"] : own_checks->second;
  if (parameter("receive_override_options").value.find("no_header_body_checks") != std::string::npos) {
    header_checks.clear();
  }
  std::string restrictions;
  for (const char* stage : {"sender", "relay", "recipient"}) {
    restrictions += parameter(fmt::format("smtpd_{}_restrictions", stage)).value + " ";
  }
  const std::string& chroot = fields[service + "/chroot"];
  return PostfixConfig{.service = service,
                       .chrooted = chroot == "y" || (chroot == "-" && main["compatibility_level"] == "0"),
                       .queue_directory = main["queue_directory"],
                       .mail_owner = main["mail_owner"],
                       .milters = parameter("smtpd_milters"),
                       .default_action = parameter("milter_default_action"),
                       .override_options = parameter("receive_override_options"),
                       .proxy_filter = parameter("smtpd_proxy_filter"),
                       .content_filter = parameter("content_filter"),
                       .host_name = parameter("myhostname").value,
                       .header_checks = postfix_list(header_checks),
                       .policyd_spf_config = policyd_spf_config_in(fields, restrictions)};
}

std::vector<std::string> postfix_list(std::string_view value) {
  std::vector<std::string> items(1);
  int depth = 0;
  for (const char c : value) {
    if (c == '{') ++depth;
    if (c == '}') --depth;
    if (depth <= 0 && (c == ',' || ascii::is_blank(c))) {
      items.emplace_back();
    } else {
      items.back() += c;
    }
  }
  std::erase(items, "");
  return items;
}

std::vector<PostfixMilter> postfix_milters(std::string_view value) {
  constexpr std::string_view kAction = "default_action=";
  std::vector<PostfixMilter> milters;
  for (const std::string& text : postfix_list(value)) {
    PostfixMilter& milter = milters.emplace_back(PostfixMilter{.text = text, .address = text});
    if (!text.starts_with('{')) continue;
    auto words = postfix_list(text.substr(1, text.size() - 2));
    if (!words.empty()) milter.address = words.front();
    for (std::string& word : words) {
      std::erase_if(word, [](char c) { return c == '{' || c == '}' || ascii::is_blank(c); });
      if (word.starts_with(kAction)) milter.default_action = word.substr(kAction.size());
    }
  }
  return milters;
}

}  // namespace thresher
