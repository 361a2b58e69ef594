#include "service/scanning/history_writer.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/language/language.hpp"
#include "platform/clock.hpp"
#include "platform/log.hpp"
#include "service/erasure/history.hpp"
#include "storage/tables/erasures.hpp"
#include "storage/tables/model_heads.hpp"

namespace thresher {
namespace {

constexpr std::chrono::milliseconds kRecordPause{100};
constexpr std::size_t kMostBacklogBytes = 64 << 20;

TallyKey tally_key_of(const ScanRecord& record) {
  return tally_key(time_of(record.id), record.verdict, record.score, std::nullopt, record.decided_by);
}

std::size_t bytes_held_by(const ScanRecord& record) {
  constexpr std::size_t kAllowanceForShortText = 1024;
  return kAllowanceForShortText + record.recipients.size() + record.addressed_to.size() +
         record.features.ids.capacity() * sizeof(FeatureId);
}

}  // namespace

HistoryWriter::HistoryWriter(const Guarded<std::shared_ptr<const Settings>>& settings)
    : settings_(settings), store_(settings.get()->database, Access::existing) {
  writer_.emplace("saving history", kRecordPause, [this] { write_backlog(); });
}

HistoryWriter::~HistoryWriter() {
  writer_.reset();
  try {
    write_backlog();
    write_backlog();  // The first call may only have finished an earlier attempt.
  } catch (const std::exception& error) {
    log(Level::error, std::string("the latest history is not saved: ") + cause_of(error));
  }
}

void HistoryWriter::record(ScanRecord record, std::string text, HashKey key) {
  waiting_.with([&](Backlog& backlog) {
    if (backlog.key != key) {
      backlog = {.key = key, .unjudged = std::move(backlog.unjudged), .tallies = std::move(backlog.tallies)};
      for (const ScanRecord& waiting : backlog.unjudged) backlog.bytes += bytes_held_by(waiting);
    }
    if (backlog.bytes >= kMostBacklogBytes) {
      ++backlog.tallies[tally_key_of(record)];
      ++dropped_;
      return;
    }
    backlog.bytes += bytes_held_by(record) + text.capacity();
    backlog.records.push_back(std::move(record));
    backlog.texts.push_back(std::move(text));
  });
}

void HistoryWriter::record_unjudged(ScanRecord record) {
  waiting_.with([&](Backlog& backlog) {
    if (backlog.bytes >= kMostBacklogBytes) {
      ++dropped_;
      return;
    }
    backlog.bytes += bytes_held_by(record);
    backlog.unjudged.push_back(std::move(record));
  });
}

void HistoryWriter::tally(const TallyKey& scan) {
  waiting_.with([&](Backlog& backlog) { ++backlog.tallies[scan]; });
}

// This runs on the writer's thread, so that no mail waits for it.
void HistoryWriter::describe_texts(Backlog& backlog) {
  for (std::size_t i = 0; i < backlog.texts.size(); ++i) {
    backlog.records[i].language = identify_language(backlog.texts[i]);
    backlog.records[i].sketch = sketch_of(backlog.texts[i], backlog.key);
  }
  backlog.texts.clear();
}

void HistoryWriter::leave_out_erased(Transaction& transaction) {
  const auto settings = settings_.get();
  const ErasedUsers erased = erased_users(transaction, now(), settings->identities);
  if (erased.empty()) return;
  std::vector<ScanRecord> kept;
  for (ScanRecord& record : writing_.records) {
    if (erase_from_scan(record, erased) == ScanErasure::dropped) {
      ++writing_.tallies[tally_key_of(record)];
    } else {
      kept.push_back(std::move(record));
    }
  }
  writing_.records = std::move(kept);
  kept = {};
  for (ScanRecord& record : writing_.unjudged) {
    if (erase_from_scan(record, erased) != ScanErasure::dropped) kept.push_back(std::move(record));
  }
  writing_.unjudged = std::move(kept);
}

void HistoryWriter::write_backlog() {
  const auto nothing_to_write = [this] {
    return writing_.records.empty() && writing_.unjudged.empty() && writing_.tallies.empty();
  };
  if (nothing_to_write()) writing_ = waiting_.exchange({});
  if (nothing_to_write()) return;
  describe_texts(writing_);

  auto transaction = store_.append();
  leave_out_erased(transaction);
  Tallies tallies = writing_.tallies;
  // A restore may have changed the database's key, and then the records' hashes are useless.
  if (hash_key(transaction) == writing_.key) {
    std::ranges::sort(writing_.records, {}, &ScanRecord::id);
    // A commit can succeed without our hearing of it, so only new rows are counted.
    const auto inserted = insert_history(transaction, writing_.records);
    for (const ScanRecord& record : writing_.records) {
      if (std::ranges::binary_search(inserted, record.id)) ++tallies[tally_key_of(record)];
    }
  }
  insert_history(transaction, writing_.unjudged);
  add_tallies(transaction, tallies);
  transaction.commit();
  writing_ = {};
}

}  // namespace thresher
