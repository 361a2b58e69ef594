#pragma once

#include "core/classify/model.hpp"
#include "core/classify/track_record.hpp"
#include "storage/store.hpp"

// The users who have given lessons, and the samples of the texts that they have junked or rescued.
namespace thresher {

/// Null for a user who has taught nothing.
std::shared_ptr<const UserRecord> read_user_record(Transaction& transaction, const std::string& user);
std::vector<std::string> users_changed_since(Transaction& transaction, std::int64_t version);

/// Notes that this version of the model has changed the users whom these records belong to.
void mark_users_changed(Transaction& transaction, const TrackRecords& records, std::int64_t version);
void delete_all_users(Transaction& transaction);

/// These go along with storing and deleting the lessons.
void insert_user_texts(Transaction& transaction, std::span<const Lesson> lessons);
void delete_user_texts(Transaction& transaction, std::span<const Lesson> lessons);

}  // namespace thresher
