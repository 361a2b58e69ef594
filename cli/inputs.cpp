#include "cli/inputs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "cli/output.hpp"
#include "core/error.hpp"
#include "core/text/ascii.hpp"
#include "core/text/printable.hpp"
#include "service/users.hpp"

namespace thresher {

void Inputs::for_each(std::span<const std::string> paths, const std::function<Finish(MailItem&)>& work) {
  if (paths.empty()) return;
  process_mail(paths, [&](MailItem& item) -> Finish {
    if (item.is_deleted && deleted_ == Deleted::skip) return [this] { ++deleted_messages_; };
    if (item.problem.empty()) {
      return [this, finish = work(item)] {
        ++messages_;
        finish();
        if (progress_) progress_->advance();
      };
    }
    return [this, path = item.path, problem = item.problem] {
      constexpr std::size_t kMostRemembered = 100;
      if (++skipped_ <= kMostRemembered) first_skipped_.emplace_back(path, problem);
      print_problem(printable("skipped " + path + ": " + problem));
    };
  });
}

void Inputs::report() const {
  if (deleted_messages_ > 0) {
    print_problem("skipped " + counted(deleted_messages_, "message") + ": deleted, or a mailbox's own data");
  }
  if (skipped_ == 0) return;
  if (messages_ == 0) throw Error(Fault::bad_data, "found no mail; skipped " + counted(skipped_, "file"));
  print_problem("skipped " + counted(skipped_, "file"));
}

Message only_message(const std::string& path) {
  std::optional<Message> message;
  read_mail({&path, 1}, [&](const MailItem& item) {
    if (!item.problem.empty()) throw Error(Fault::bad_data, item.path + ": " + item.problem);
    if (message) throw Error(Fault::usage, path + " holds several messages; name one");
    message = parse_message(item.bytes);
  });
  if (!message) throw Error(Fault::no_input, path + " holds no message");
  return std::move(*message);
}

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

std::string user_given(const Invocation& invocation, const Settings& settings) {
  const auto given = invocation.value("--user");
  return given ? resolve_user(settings, *given, "--user") : "";
}

Audience audience_given(const Invocation& invocation, const Settings& settings) {
  const auto given = invocation.value("--user");
  if (!given) return audience_of({}, settings);
  return audience_of(std::array{Addressee{*given, user_given(invocation, settings)}}, settings);
}

}  // namespace thresher
