#include "cli/named_paths.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "core/error.hpp"
#include "core/text/ascii.hpp"
#include "mailbox/reader.hpp"

namespace thresher {

std::vector<NamedPaths> named_paths(const Invocation& invocation, std::string_view option) {
  std::vector<NamedPaths> groups;
  auto current = groups.end();
  for (std::string_view value : invocation.values(option)) {
    // The files of a Maildir have "=" in their names.
    std::error_code unreadable;
    const std::size_t equals = value.find_first_of("=/");
    if (equals != std::string_view::npos && equals > 0 && value[equals] == '=' &&
        !std::filesystem::exists(value, unreadable)) {
      const std::string name(value.substr(0, equals));
      current = std::ranges::find(groups, ascii::lower(name),
                                  [](const NamedPaths& group) { return ascii::lower(group.name); });
      if (current == groups.end()) current = groups.insert(groups.end(), {name, {}});
      value.remove_prefix(equals + 1);
    }
    if (groups.empty() || value.empty()) throw Error(Fault::usage, fmt::format("{} takes NAME=PATH", option));
    current->paths.emplace_back(value);
  }
  for (const NamedPaths& group : groups) require_mail_paths(group.paths);
  return groups;
}

}  // namespace thresher
