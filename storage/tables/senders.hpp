#pragma once

#include "core/classify/senders.hpp"
#include "storage/store.hpp"

// A sender is the keyed hash of an address. A row whose last lesson has gone stays, empty, until the next
// rebuild, so that running daemons see it change.
namespace thresher {

JunkedSenders find_junked_senders(Transaction& transaction, std::span<const FeatureId> senders);
JunkedSenders junked_senders_changed_since(Transaction& transaction, std::int64_t version);
std::map<FeatureId, SenderBias> senders_of_user(Transaction& transaction, const std::string& user);

/// Adds to `records` those stored ones that these lessons touch.
void add_sender_records(Transaction& transaction, std::span<const Lesson> lessons, SenderRecords& records);
/// `version` is the model's version that makes the change.
void save_sender_records(Transaction& transaction, const SenderRecords& records, std::int64_t version);
void delete_all_sender_records(Transaction& transaction);

}  // namespace thresher
