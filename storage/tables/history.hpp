#pragma once

#include <optional>
#include <set>

#include "core/classify/verdict.hpp"
#include "core/explain/totals.hpp"
#include "core/features/features.hpp"
#include "core/mail/digest.hpp"
#include "core/policy/policy.hpp"
#include "core/scan_id.hpp"
#include "core/similarity/sketch.hpp"
#include "storage/store.hpp"

namespace thresher {

/// What is kept of a scanned message: never its body. All text is `printable`.
struct ScanRecord {
  ScanId id{};
  Digest digest{};
  std::string queue_id;
  std::string sender;  ///< The address in From, or else the envelope's.
  std::string
      other_senders;       ///< The name in From and the envelope's sender. Only `scans_after` reads it back.
  std::string recipients;  ///< User names, with a space between.
  std::string subject;
  Verdict verdict = Verdict::unsure;
  double score = 0;
  std::vector<TopicTotal> totals;
  std::string decided_by;              ///< As in `ScanResult`.
  std::string policy;                  ///< Its name. Empty for the site's.
  std::optional<Action> action;        ///< Not known for the scans of the first release.
  std::optional<Label> other_verdict;  ///< The other filter's. Only the scans of a trial have one.
  std::optional<Label> label;          ///< What a person last said that it is.
  std::string language;                ///< ISO 639-1. Empty if it could not be told.
  std::string category;                ///< Empty while no category has lessons.
  std::optional<Sketch> sketch;        ///< Read back by `for_each_sketch` only.
  Features features;                   ///< Sure to be filled in only by `find_scans` and `scans_numbered`.
};

/// Leaves out records that are there already, and returns the ids of the others.
std::vector<ScanId> insert_history(Transaction& transaction, std::span<const ScanRecord> records);

/// Those that are still kept.
std::vector<ScanRecord> scans_numbered(Transaction& transaction, std::span<const ScanId> ids);
/// The same without their features.
std::vector<ScanRecord> scans_without_features(Transaction& transaction, std::span<const ScanId> ids);
/// By our id or the queue id, newest first. Mail servers reuse queue ids.
std::vector<ScanRecord> find_scans(Transaction& transaction, const std::string& id);

struct HistoryQuery {
  std::string text;  ///< An id or queue id; or else in the subject, senders or recipients, in any case.
  std::optional<Verdict> verdict;
  std::optional<ScanId> before;  ///< For the next page: the last id of this one.
  Time since;
  std::size_t limit = 50;
};

/// Newest first.
std::vector<ScanRecord> search_history(Transaction& transaction, const HistoryQuery& query);

/// The `most` newest scans that have a sketch, newest first. `visit` must not use the transaction.
void for_each_sketch(Transaction& transaction, std::int64_t most,
                     const std::function<void(ScanId, Verdict, const Sketch&)>& visit);

/// The scans of these messages that have a label. Reads all of history.
std::vector<ScanId> labelled_scans_of(Transaction& transaction, const std::set<Digest>& digests);

void set_history_label(Transaction& transaction, ScanId id, std::optional<Label> label);

/// Notes that the admin is pulling these messages into Junk.
void note_pulled(Transaction& transaction, std::span<const ScanRecord> scans);
std::set<ScanId> pulled_among(Transaction& transaction, std::span<const ScanId> ids);

std::int64_t count_history(Transaction& transaction);

/// Deletes up to `most` of the oldest records, and with an `end` only those from before it. Returns how many.
std::int64_t delete_history(Transaction& transaction, std::optional<Time> end, std::int64_t most);

/// Whether this canonical name is a recipient or the sender of any record. Reads all of history.
bool is_in_history(Transaction& transaction, const std::string& user);
/// Up to `most` records, oldest first.
std::vector<ScanRecord> scans_after(Transaction& transaction, ScanId id, std::size_t most);
/// Stores anew every column that can name a person.
void rewrite_scan_texts(Transaction& transaction, std::span<const ScanRecord> records);
void delete_scans(Transaction& transaction, std::span<const ScanId> ids);

}  // namespace thresher
