#pragma once

#include <set>

#include "core/sent/sent_record.hpp"
#include "storage/store.hpp"

// What is remembered of each user's outgoing mail.
namespace thresher {

/// It has a row for each writer, and suits a `LiveTable`.
inline constexpr std::string_view kSentTable = "sent";

/// A blank one if the user has none.
SentRecord read_sent_record(Transaction& transaction, const std::string& writer);
/// Saving an empty one deletes it.
void save_sent_record(Transaction& transaction, const SentRecord& record);

bool has_sent_record(Transaction& transaction, const std::string& writer);
/// The user, if they have a record, and whoever sends mail under their name.
std::set<std::string> writers_for(Transaction& transaction, const std::string& user);
std::set<std::string> stored_own_domains(Transaction& transaction);
/// What the hashes of all records take.
std::int64_t sent_bytes(Transaction& transaction);

}  // namespace thresher
