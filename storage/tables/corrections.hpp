#pragma once

#include "core/classify/lesson.hpp"
#include "storage/tables/tallies.hpp"

// A correction says that a scan's verdict was wrong. It stands for as long as anybody's lesson about the
// message contradicts that verdict, so relabelling, forgetting and undoing lessons need not look after it.
namespace thresher {

/// Notes the scan whose verdict each lesson contradicts, if there is one. It is found in history by the
/// lesson's stamp or else by its digest. For a time that history does not cover, the stamp is believed.
/// Repeating a call changes nothing.
void note_corrections(Transaction& transaction, std::span<const Lesson> lessons);
/// The same for the scans that have a label in history.
void note_corrections_in_history(Transaction& transaction);

/// Gives each corrected scan's label to one tallied message with its time, verdict and score. A correction
/// that finds none is of mail that we did not scan, so there are never more mistakes than verdicts.
Tallies with_corrections(Transaction& transaction, Tallies tallies);

void delete_corrections(Transaction& transaction, Time end);
/// Deletes those about messages that no lesson is left about.
void delete_forgotten_corrections(Transaction& transaction);

}  // namespace thresher
