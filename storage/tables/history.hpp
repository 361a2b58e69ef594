#pragma once

#include <limits>
#include <optional>
#include <set>

#include "core/classify/verdict.hpp"
#include "core/explain/totals.hpp"
#include "core/features/features.hpp"
#include "core/feedback/opinions.hpp"
#include "core/mail/digest.hpp"
#include "core/policy/policy.hpp"
#include "core/scan_id.hpp"
#include "core/similarity/sketch.hpp"
#include "storage/store.hpp"

namespace thresher {

/// The most bytes that are kept of a subject, a name or an address.
inline constexpr std::size_t kLongestKeptText = 250;
inline constexpr ScanId kAfterAllScans{std::numeric_limits<std::int64_t>::max()};

/// Cutting drops up to three more bytes, so as to end on a whole character.
inline bool may_have_been_cut(std::string_view kept) {
  return kept.size() + 3 >= kLongestKeptText;
}

/// What is kept of a scanned message: never its body. All text is `printable`.
struct ScanRecord {
  ScanId id{};
  Digest digest{};
  std::string queue_id;
  std::string sender;           ///< The address in From, or else the envelope's.
  std::string sender_name;      ///< The name in From.
  std::string envelope_sender;  ///< Empty if it is the address in From.
  std::string recipients;       ///< User names, with a space between.
  std::string addressed_to;     ///< The envelope's recipients, likewise. Empty if they are `recipients`.
  std::string client;           ///< The IP address that the message came from.
  std::optional<std::int64_t> message_id;  ///< By `hash_of_message_id`. It is only searched, not read back.
  std::string subject;
  bool is_judged = true;  ///< If not, it has no digest, verdict, score or features.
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
  bool is_forged = false;              ///< As in `ScanResult`. Read back by `was_forged` only.
  std::vector<Opinion> opinions;       ///< Filled in by `add_opinions` only.
  std::optional<Sketch> sketch;        ///< Read back by `for_each_sketch` only.
  Features features;                   ///< Sure to be filled in only by `find_scans` and `scans_numbered`.
};

/// Leaves out records that are there already, and returns the ids of the others.
std::vector<ScanId> insert_history(Transaction& transaction, std::span<const ScanRecord> records);

/// Those that were judged and are still kept.
std::vector<ScanRecord> scans_numbered(Transaction& transaction, std::span<const ScanId> ids);
/// Those that are still kept, without their features.
std::vector<ScanRecord> scans_without_features(Transaction& transaction, std::span<const ScanId> ids);
/// By our id or the queue id, as `search_terms_in` finds them in `text`. Newest first, since mail servers
/// reuse queue ids.
std::vector<ScanRecord> find_scans(Transaction& transaction, std::string_view text);

/// The `most` newest scans that have a sketch, newest first. `visit` must not use the transaction.
void for_each_sketch(Transaction& transaction, std::int64_t most,
                     const std::function<void(ScanId, Verdict, const Sketch&)>& visit);

struct ScanLabel {
  ScanId id{};
  Digest digest{};
  std::optional<Label> label;
};

/// Every scan of these messages.
std::vector<ScanLabel> copies_of(Transaction& transaction, std::span<const Digest> digests);
/// Of those scans that are still kept.
std::vector<Digest> digests_of(Transaction& transaction, std::span<const ScanId> ids);
/// Gives each record the present lessons about its message.
void add_opinions(Transaction& transaction, std::span<ScanRecord> records);
bool was_forged(Transaction& transaction, ScanId id);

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
