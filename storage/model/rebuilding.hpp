#pragma once

#include <functional>

#include "core/classify/rebuild.hpp"
#include "storage/store.hpp"

namespace thresher {

/// Hears how much of a long job is done.
using ProgressReport = std::function<void(std::size_t done, std::size_t total)>;

/// Adds the stored lessons with these numbers to `rebuild`, a batch at a time.
void add_stored_lessons(Transaction& transaction, std::span<const LessonNumber> numbers, Rebuild& rebuild,
                        const ProgressReport& report = {});
/// Makes `rebuild`, which must hold exactly the stored lessons, the next version of the model.
void store_rebuild(Transaction& transaction, const Rebuild& rebuild);

/// Rebuilds the model from the stored lessons within this one transaction.
void rebuild_model(Transaction& transaction);
/// Stores lessons, which are numbered above the stored ones, and rebuilds the model. It holds all lessons in
/// memory, so it is for small models.
void rebuild_with_new_lessons(Transaction& transaction, std::vector<Lesson> added);

}  // namespace thresher
