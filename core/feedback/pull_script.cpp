#include "core/feedback/pull_script.hpp"

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/feedback/rules.hpp"
#include "core/parts.hpp"
#include "core/text/printable.hpp"
#include "core/text/shell.hpp"

namespace thresher {
namespace {

// Keeps a command's arguments far below the system's limit.
constexpr std::size_t kIdsPerCommand = 500;

// Users are passed in a file, because -u takes "*" and "?" for wildcards. The keyword is set after the move,
// so that it never keeps a copy in the inbox whose move has failed.
constexpr std::string_view kPullFunctions = R"(junk={0}
status=0
logins=$(mktemp) || exit
trap 'rm -f "$logins"' EXIT
lines() {{ printf '%s\n' "$@"; }}
all_users() {{
  doveadm user '*' 2>/dev/null ||
    echo "Dovecot cannot list its users, so only the named ones are searched." >&2
}}
pull() {{
  set -- unseen undeleted unflagged not keyword '${1}' \
    not keyword '$NotJunk' not keyword NotJunk not keyword NonJunk \( "$@" \)
  lines "$users" | sort -u > "$logins"
  found=$(doveadm -f tab search -F "$logins" mailbox INBOX "$@") || status=1
  lines "$found" | sed 1d | cut -f1 | uniq > "$logins"
  [ -s "$logins" ] || return 0
  doveadm mailbox create -s -F "$logins" "$junk" 2>/dev/null
  doveadm move -F "$logins" "$junk" mailbox INBOX "$@" || status=1
  doveadm flags add -F "$logins" '${1}' mailbox "$junk" "$@" || status=1
  cat "$logins"
}}
)";

void require_one_folder(const std::string& junk) {
  if (junk.empty() || junk.starts_with('-') || junk.find_first_of("*%") != std::string::npos ||
      printable(junk) != junk) {
    throw Error(Fault::usage,
                fmt::format(R"(doveadm cannot take "{}" for the name of Junk; give one with --junk)", junk));
  }
}

std::string commands_for(const PullGroup& group) {
  std::string text = "users=$(lines";
  for (const std::string& user : group.users) text += " \\\n  " + shell_word(printable(user));
  text += group.searches_all ? "\n  all_users)\n" : ")\n";
  for (const auto part : in_parts<const ScanId>(group.messages, kIdsPerCommand)) {
    std::string_view lead = "pull";
    for (const ScanId id : part) {
      text += fmt::format("{} header X-Thresher id={}", lead, to_string(id));
      lead = " \\\n  or";
    }
    text += '\n';
  }
  return text;
}

}  // namespace

std::string pull_script(std::span<const PullGroup> groups, const std::string& junk) {
  require_one_folder(junk);
  std::string script =
      "# Moves a wave's unread copies from INBOX to Junk, and prints the users who had any.\n"
      "# Run it with sh, as root, where Dovecot is. Running it again moves no copy twice.\n";
  script += fmt::format(kPullFunctions, shell_word(junk), kPulledKeyword);
  for (const PullGroup& group : groups) script += commands_for(group);
  return script + "[ $status = 0 ]\n";
}

}  // namespace thresher
