#pragma once

#include <optional>

#include "platform/periodic.hpp"
#include "service/sent/records.hpp"

namespace thresher {

/// Stores what the milter learns from outgoing mail, on a thread of its own. While the database fails, that
/// waits in memory, up to a limit. The destructor writes what is left.
class SentWriter {
 public:
  /// `settings` must outlive it.
  explicit SentWriter(const Guarded<std::shared_ptr<const Settings>>& settings);
  ~SentWriter();

  // Neither waits for the database.
  void remember(SentMail mail);
  /// See `note_own_address`.
  void note_own(std::string address);

 private:
  struct Backlog {
    std::vector<SentMail> mail;
    std::set<std::string> own_addresses;

    bool is_empty() const { return mail.empty() && own_addresses.empty(); }
  };

  void write_backlog();

  const Guarded<std::shared_ptr<const Settings>>& settings_;
  Store store_;
  Guarded<Backlog> waiting_;
  Backlog writing_;  ///< Kept until it is committed.
  std::optional<Periodic> writer_;
};

}  // namespace thresher
