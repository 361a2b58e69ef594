#pragma once

#include "mailbox/imap/folder_list.hpp"
#include "mailbox/imap/session.hpp"
#include "mailbox/mailbox.hpp"

namespace thresher {

/// One account's own folders. It uses EXAMINE and BODY.PEEK only, which change no flag.
class ImapMailbox final : public Mailbox {
 public:
  static constexpr std::size_t kMostMessages = 500'000;

  ImapMailbox(const ImapLogin& login, std::stop_token stop);

  std::vector<Folder> folders() override;
  std::optional<Listing> changes(const Folder& folder, std::string_view stamp) override;
  std::int64_t identity(const Folder& folder) override;
  Time arrival(const Folder& /*folder*/, const ListedMessage& message) override { return *message.arrival; }
  bool read(const Folder& folder, std::span<const ListedMessage* const> messages, Extent extent,
            const Receiver& receive) override;

  /// Ends a sync.
  void close_folder();

  /// Whether the server reports changes by itself.
  bool is_notified() const { return session_.is_notified(); }
  /// Checks for such reports. Call it when `descriptor` is readable.
  void listen() { has_news_ = has_news_ || session_.has_input(); }
  int descriptor() const { return session_.descriptor(); }
  /// Whether something may have changed since the last sync began.
  bool has_news() const { return has_news_; }

 private:
  bool attempt(const Folder& folder, const std::string& command, const ImapSession::Handler& handle);
  std::optional<std::string> current_stamp(const Folder& folder);
  bool examine(const Folder& folder);
  std::optional<Listing> list(const Folder& folder, std::string_view since_modseq);
  std::string name_of(std::uint64_t uid) const;

  ImapSession session_;
  bool has_qresync_ = false;
  std::chrono::steady_clock::time_point next_request_for_notifications_;
  bool has_news_ = false;
  Namespaces namespaces_;
  std::optional<std::string> open_folder_;
  std::uint64_t uid_validity_ = 0;  ///< Of the open folder.
};

}  // namespace thresher
