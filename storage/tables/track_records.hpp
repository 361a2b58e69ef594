#pragma once

#include <span>

#include "core/classify/track_record.hpp"
#include "storage/store.hpp"

namespace thresher {

/// One for each user and act that has learnt lessons. They derive from the lessons, like the model.
TrackRecords all_track_records(Transaction& transaction);
/// Those of the sources of these lessons.
TrackRecords track_records_of(Transaction& transaction, std::span<const Lesson> lessons);

/// Adds or replaces them, and deletes those without lessons.
void save_track_records(Transaction& transaction, const TrackRecords& records);
void delete_all_track_records(Transaction& transaction);

}  // namespace thresher
