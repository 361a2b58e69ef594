#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "cli/doctor/checks.hpp"
#include "cli/doctor/host.hpp"
#include "config/load.hpp"
#include "core/error.hpp"
#include "core/text/ascii.hpp"
#include "core/text/shell.hpp"
#include "core/text/split.hpp"

namespace thresher {
namespace {

/// A line such as "Xthresher, S=unix:/path, F=T".
struct SendmailFilter {
  std::string name;
  std::string socket;
  std::string flags;
};

std::vector<std::string> sendmail_fields(const std::string& text, std::string_view separators) {
  std::vector<std::string> fields;
  for (const std::string_view field : split(text, separators)) fields.emplace_back(ascii::trim(field));
  return fields;
}

SendmailFilter sendmail_filter_from(const std::string& line) {
  SendmailFilter filter;
  for (const std::string& field : sendmail_fields(line, ",")) {
    const std::string value(ascii::trim(std::string_view(field).substr(field.find('=') + 1)));
    if (filter.name.empty()) {
      filter.name = field.substr(1);
    } else if (field.starts_with('S')) {
      filter.socket = value.starts_with('/') ? "unix:" + value : value;
    } else if (field.starts_with('F')) {
      filter.flags = value;
    }
  }
  return filter;
}

bool is_filter_at(const SendmailFilter& filter, const SocketAddress& ours) {
  try {
    return leads_to(parse_socket_address(filter.socket), ours);
  } catch (const Error&) {
    return false;  // An address that Thresher cannot listen on is another filter's.
  }
}

// For all ports, or in the options of one.
bool is_input_filter(const std::string& name, const std::vector<std::string>& lines) {
  return std::ranges::any_of(lines, [&](const std::string& line) {
    const auto option = line.find("InputMailFilters");
    if (!line.starts_with('O') || option == std::string::npos) return false;
    return std::ranges::count(sendmail_fields(line.substr(option), "=,;"), name) > 0;
  });
}

}  // namespace

Findings check_sendmail(const Installation& installation, const std::string& sendmail_cf) {
  const SocketAddress ours = installation.milter_address();
  const auto lines = sendmail_fields(read_config_file(sendmail_cf), "\n");
  const auto fault = [&](std::string text, std::string_view change) {
    const std::filesystem::path file = std::filesystem::absolute(sendmail_cf);
    return Findings{
        {"sendmail",
         Severity::fault,
         std::move(text),
         {fmt::format("# In {}, {}:", std::filesystem::path(file).replace_extension("mc").string(), change),
          fmt::format("#   INPUT_MAIL_FILTER(`thresher', `S={}, T=S:30s;R:30s')", to_string(ours)),
          fmt::format("make -C {} && systemctl restart sendmail", shell_word(file.parent_path().string()))}}};
  };
  std::vector<SendmailFilter> filters;
  for (const std::string& line : lines) {
    if (line.starts_with('X')) filters.push_back(sendmail_filter_from(line));
  }
  const auto filter = std::ranges::find_if(filters, [&](const auto& one) { return is_filter_at(one, ours); });
  if (filter == filters.end()) return fault("no filter has Thresher's socket, so no mail is filtered", "add");
  const std::string replace = fmt::format("replace the line for {} with", filter->name);
  if (!is_input_filter(filter->name, lines)) {
    return fault(fmt::format("InputMailFilters leaves out {}, so no mail is filtered", filter->name),
                 "add it to confINPUT_MAIL_FILTERS if that is defined, or else " + replace);
  }
  if (!filter->flags.empty()) {
    return fault(fmt::format("with F={}, mail stops while Thresher is down", filter->flags), replace);
  }
  Findings found{{"sendmail", Severity::ok, "it uses the milter, and accepts mail without it"}};
  for (const SendmailFilter& other : filters) {
    if (other.name != filter->name && is_input_filter(other.name, lines))
      check_other_filter(other.name + " at " + other.socket, found);
  }
  return found;
}

}  // namespace thresher
