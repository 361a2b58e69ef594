#include "mailbox/imap/session.hpp"

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/text/ascii.hpp"
#include "core/text/printable.hpp"

namespace thresher {

ImapSession::ImapSession(const ImapLogin& login, std::stop_token stop)
    : connection_(login, std::move(stop)), reader_([this](std::string& bytes) {
        if (std::chrono::steady_clock::now() > deadline_) {
          throw Error(Fault::unavailable, "IMAP: the server's answer does not end");
        }
        connection_.receive(bytes);
      }) {
  run("CAPABILITY", [this](const ImapResponse& response) {
    if (!response.has(1, "capability")) return;
    capabilities_.clear();
    for (const ImapToken& token : response.tokens) capabilities_.insert(ascii::lower(token.text));
  });
}

std::optional<std::string> ImapSession::attempt(const std::string& command, const Handler& handle) {
  constexpr std::size_t kLongestRefusal = 200;
  deadline_ = std::chrono::steady_clock::now() + kLongestCommand;
  const std::string tag = fmt::format("t{}", ++commands_);
  connection_.send(fmt::format("{} {}\r\n", tag, command));
  while (true) {
    const ImapResponse response = reader_.next();
    if (response.has(0, tag)) {
      if (response.has(1, "ok")) return std::nullopt;
      return fmt::format("the server refuses {}: {}", command.substr(0, command.find(' ')),
                         first_bytes(response.text(2), kLongestRefusal));
    }
    if (!response.has(0, "*")) throw Error(Fault::bad_data, "IMAP: the server's response makes no sense");
    if (response.has(1, "ok") && ascii::starts_with(response.text(2), "[notificationoverflow]")) {
      is_notified_ = false;
    }
    if (handle) handle(response);
  }
}

void ImapSession::run(const std::string& command, const Handler& handle) {
  if (const auto refusal = attempt(command, handle)) throw Error(Fault::unavailable, "IMAP: " + *refusal);
}

void ImapSession::ask_for_notifications() {
  if (!can("notify")) return;
  is_notified_ = true;  // An overflow can come before the command's end.
  if (attempt("NOTIFY SET (PERSONAL (MessageNew MessageExpunge FlagChange MailboxName))"))
    is_notified_ = false;
}

bool ImapSession::has_input() {
  try {
    return !reader_.pending().empty() || connection_.receive_ready(reader_.pending());
  } catch (const Error&) {
    return true;  // The next command meets the same failure.
  }
}

std::string imap_quoted(std::string_view name) {
  std::string quoted = "\"";
  for (const char c : name) {
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += c;
  }
  return quoted + '"';
}

}  // namespace thresher
