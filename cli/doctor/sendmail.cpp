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

std::optional<SocketAddress> address_of(const SendmailFilter& filter) {
  try {
    return parse_socket_address(filter.socket);
  } catch (const Error&) {
    return std::nullopt;  // An address that Thresher cannot listen on is another filter's.
  }
}

bool is_filter_at(const SendmailFilter& filter, const SocketAddress& ours) {
  const auto address = address_of(filter);
  return address && leads_to(*address, ours);
}

// The names in the list that has `name`, which is in the options of one port, or else for all ports.
std::vector<std::string> input_filters_with(const std::string& name, const std::vector<std::string>& lines) {
  std::vector<std::string> found;
  for (const std::string& line : lines) {
    const auto option = line.find("InputMailFilters");
    if (!line.starts_with('O') || option == std::string::npos) continue;
    auto names = sendmail_fields(line.substr(option), "=,;");
    if (std::ranges::count(names, name) == 0) continue;
    if (line.find("DaemonPortOptions") != std::string::npos) return names;
    found = std::move(names);
  }
  return found;
}

bool is_input_filter(const std::string& name, const std::vector<std::string>& lines) {
  return !input_filters_with(name, lines).empty();
}

// The macro j: the host's full name, unless confDOMAIN_NAME gives another, such as "$w.example.com".
std::string sendmail_host_name(const std::vector<std::string>& lines) {
  std::string full = host_name();
  const std::string canonical(ascii::trim(output_of("hostname -f 2>/dev/null || true").value_or("")));
  if (canonical.find('.') != std::string::npos) full = canonical;
  std::string name = full;
  for (const std::string& line : lines) {
    if (line.starts_with("Dj")) name = line.substr(2);
  }
  const std::size_t dot = full.find('.');
  if (const auto at = name.find("$w"); at != std::string::npos) name.replace(at, 2, full.substr(0, dot));
  if (const auto at = name.find("$m"); at != std::string::npos) name.replace(at, 2, full.substr(dot + 1));
  return name;
}

MailRoute sendmail_route(const std::vector<std::string>& lines, const std::vector<SendmailFilter>& filters,
                         const std::string& our_name) {
  MailRoute route{.host_name = sendmail_host_name(lines)};
  for (const std::string& name : input_filters_with(our_name, lines)) {
    const auto filter = std::ranges::find(filters, name, &SendmailFilter::name);
    if (filter == filters.end()) continue;
    route.milters.push_back({name + " at " + filter->socket, address_of(*filter), name == our_name});
  }
  return route;
}

}  // namespace

Findings check_sendmail(const Installation& installation, const std::string& sendmail_cf) {
  const SocketAddress ours = installation.milter_address();
  const auto lines = sendmail_fields(read_config_file(sendmail_cf), "\n");
  const std::filesystem::path file = std::filesystem::absolute(sendmail_cf);
  const std::string source = std::filesystem::path(file).replace_extension("mc").string();
  const std::string rebuild =
      fmt::format("make -C {} && systemctl restart sendmail", shell_word(file.parent_path().string()));
  const auto fault = [&](std::string text, std::string_view change) {
    return Findings{
        {"sendmail",
         Severity::fault,
         std::move(text),
         {fmt::format("# In {}, {}:", source, change),
          fmt::format("#   INPUT_MAIL_FILTER(`thresher', `S={}, T=S:30s;R:30s')", to_string(ours)),
          rebuild}}};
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
  MailRoute route = sendmail_route(lines, filters, filter->name);
  check_other_milters(installation, route, found);
  route.fix_to_put_thresher_last = {
      fmt::format("# In {}, move {} after the other filters.", source, filter->name), rebuild};
  std::ranges::copy(check_authentication(installation, route), std::back_inserter(found));
  return found;
}

}  // namespace thresher
