#pragma once

#include <array>
#include <atomic>
#include <memory>

#include "core/origin/envelope.hpp"
#include "service/feedback/report_desk.hpp"
#include "service/scanning/history_writer.hpp"
#include "service/scanning/live_model.hpp"
#include "service/scanning/scan.hpp"
#include "service/sent/sent_writer.hpp"

namespace thresher {

/// Since the daemon started.
struct ScanCounters {
  std::array<std::atomic<std::uint64_t>, 3> by_verdict{};  ///< In the order of `Verdict`.
  std::atomic<std::uint64_t> unjudged = 0;                 ///< Scans that threw.
  std::atomic<Time> last_unjudged{};                       ///< When the latest of them did.
  std::atomic<std::uint64_t> microseconds = 0;             ///< Spent in scans.
};

/// The running filter, which all parts of the daemon share. Safe to call from any thread.
class Filter {
 public:
  /// Works without its database too, and starts to judge when that comes back.
  explicit Filter(Settings settings);

  /// Judges a message from memory and queues its history; it never waits for the database.
  /// Throws if there is no model yet: the caller then lets the message through unjudged, and history says so.
  ScanResult scan(std::string_view bytes, const Envelope& envelope);
  /// Remembers whom a user who has logged in is writing to. It never waits for the database either.
  void note_outgoing(std::string_view headers, const Envelope& envelope, std::string_view login);

  std::shared_ptr<const Settings> settings() const { return settings_.get(); }
  /// Throws, changing nothing, if `database` differs: that takes a restart.
  void reconfigure(Settings settings);

  /// The users who have a mailbox. They decide which user a recipient address stands for.
  std::shared_ptr<const Owners> owners() const { return owners_.get(); }
  void set_owners(Owners owners);

  ListsInMemory lists() const { return {model_.lists(), model_.correspondence(), owners_domains_.get()}; }

  LiveModel& model() { return model_; }
  ReportDesk& reports() { return reports_; }
  const HistoryWriter& history_writer() const { return history_writer_; }
  const ScanCounters& counters() const { return counters_; }
  /// Why the database cannot be read or written. Empty if all is well.
  std::string database_problem() const;

 private:
  ScanResult judge_and_record(std::string_view bytes, const Envelope& envelope);
  void record_unjudged(std::string_view bytes, const Envelope& envelope);
  void note_own_domains(const Message& message, const Envelope& envelope,
                        const Correspondence& correspondence);
  ScanId next_id();

  Guarded<std::shared_ptr<const Settings>> settings_;
  Guarded<std::shared_ptr<const Owners>> owners_{std::make_shared<const Owners>()};
  Guarded<std::shared_ptr<const std::set<std::string>>> owners_domains_{
      std::make_shared<const std::set<std::string>>()};
  LiveModel model_;
  HistoryWriter history_writer_;
  SentWriter sent_writer_{settings_};
  ReportDesk reports_;
  ScanCounters counters_;
  unsigned node_;
  Guarded<std::chrono::sys_time<std::chrono::microseconds>> last_id_time_;
};

}  // namespace thresher
