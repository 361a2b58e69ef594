#pragma once

#include <set>

#include "mailbox/imap/connection.hpp"
#include "mailbox/imap/response.hpp"

namespace thresher {

/// Commands and their responses, one command at a time.
class ImapSession {
 public:
  static constexpr std::chrono::minutes kLongestCommand{10};

  using Handler = std::function<void(const ImapResponse&)>;

  ImapSession(const ImapLogin& login, std::stop_token stop);
  ImapSession(const ImapSession&) = delete;
  ImapSession& operator=(const ImapSession&) = delete;

  /// Passes on each untagged response. Returns the server's words if it refuses the command.
  std::optional<std::string> attempt(const std::string& command, const Handler& handle = {});
  /// The same, but a refusal throws.
  void run(const std::string& command, const Handler& handle = {});

  /// `capability` is in lower case.
  bool can(const std::string& capability) const { return capabilities_.contains(capability); }

  /// Asks the server to report changes by itself, if it can.
  void ask_for_notifications();
  /// It turns false on NOTIFICATIONOVERFLOW, after which the server sends no more of them.
  bool is_notified() const { return is_notified_; }

  /// Whether the server has sent something unasked, or closed the connection. Never waits.
  bool has_input();
  int descriptor() const { return connection_.descriptor(); }

 private:
  ImapConnection connection_;
  ImapReader reader_;
  std::chrono::steady_clock::time_point deadline_;
  std::uint64_t commands_ = 0;
  std::set<std::string> capabilities_;
  bool is_notified_ = false;
};

/// A folder's name as a command takes it. It must have no line break.
std::string imap_quoted(std::string_view name);

}  // namespace thresher
