#pragma once

#include <atomic>
#include <optional>

#include "config/settings.hpp"
#include "core/hash_key.hpp"
#include "platform/periodic.hpp"
#include "storage/tables/history.hpp"
#include "storage/tables/tallies.hpp"

namespace thresher {

/// Writes history and tallies on a thread of its own, many scans to a transaction. While the database
/// fails they wait in memory, up to a limit. The destructor writes what is left.
class HistoryWriter {
 public:
  /// `settings` must outlive it.
  explicit HistoryWriter(const Guarded<std::shared_ptr<const Settings>>& settings);
  ~HistoryWriter();

  /// Never waits for the database. `key` is the one that the record was made with. Its language and
  /// sketch are worked out later from `text`, which is never stored.
  void record(ScanRecord record, std::string text, HashKey key);
  /// For a message that passed unjudged. It counts in no tally.
  void record_unjudged(ScanRecord record);
  /// For a scan that leaves no history.
  void tally(const TallyKey& scan);

  /// Why history cannot be written. Empty if it can.
  std::string problem() const { return writer_->problem(); }
  /// Records that did not fit in memory while the database failed.
  std::uint64_t dropped() const { return dropped_; }

 private:
  struct Backlog {
    HashKey key{};
    std::vector<ScanRecord> records;
    std::vector<std::string> texts;    ///< One for each record, until its language and sketch are known.
    std::vector<ScanRecord> unjudged;  ///< They need no key.
    std::size_t bytes = 0;
    Tallies tallies;
  };

  static void describe_texts(Backlog& backlog);
  void leave_out_erased(Transaction& transaction);
  void write_backlog();

  const Guarded<std::shared_ptr<const Settings>>& settings_;
  Store store_;
  Guarded<Backlog> waiting_;
  Backlog writing_;  ///< Kept until it is committed.
  std::atomic<std::uint64_t> dropped_ = 0;
  std::optional<Periodic> writer_;
};

}  // namespace thresher
