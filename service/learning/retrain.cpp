#include "service/learning/retrain.hpp"

#include <algorithm>
#include <thread>

#include "core/error.hpp"
#include "core/parts.hpp"
#include "platform/parallel.hpp"
#include "service/categories/upkeep.hpp"
#include "storage/tables/lessons.hpp"
#include "storage/tables/model_heads.hpp"
#include "storage/tables/summary.hpp"

namespace thresher {
namespace {

constexpr std::chrono::milliseconds kPauseForTurn{250};

std::vector<LessonNumber> sorted_difference(std::vector<LessonNumber> all, std::vector<LessonNumber> except) {
  std::ranges::sort(all);
  std::ranges::sort(except);
  std::vector<LessonNumber> rest;
  std::ranges::set_difference(all, except, std::back_inserter(rest));
  return rest;
}

// A routine rebuild leaves alone what is always exact, unless it is damaged.
enum class RebuildExtent { routine, everything };

std::optional<Totals> rebuild_and_swap(const std::string& database, RebuildExtent extent,
                                       const ProgressReport& report) {
  Store reader(database, Access::existing);
  Store writer(database, Access::existing);
  // The claim comes before the snapshot, or pruning could slip in between them.
  Store claimant(database, Access::existing);
  auto claim = claimant.read();
  if (!claim.claim_maintenance()) return std::nullopt;
  writer.prepare_for_writing();  // Or on a file from `backup`, the snapshot would keep the writer out.
  auto snapshot = reader.read();
  const auto before = list_lessons(snapshot);
  Rebuild rebuild(in_parallel);
  add_stored_lessons(snapshot, before, rebuild, report);
  rebuild.settle();

  auto swap = writer.write();
  require_key(swap, hash_key(claim));  // This also shows that the claim's connection has held.
  const auto now_stored = list_lessons(swap);
  const auto gone = sorted_difference(before, now_stored);
  for (const auto batch : in_parts(std::span(gone), kLessonsPerBatch)) {
    auto lessons = lessons_numbered(snapshot, batch);
    rebuild.remove(lessons);
  }
  add_stored_lessons(swap, sorted_difference(now_stored, before), rebuild);
  if (extent == RebuildExtent::everything) {
    clear_damaged_models(swap);
    rewrite_user_texts(swap);
    rebuild_categories(swap);
  }
  store_rebuild(swap, rebuild);
  swap.commit();
  snapshot.commit();
  claim.commit();
  writer.release_space();  // The log still holds the old model.
  return rebuild.summary().totals;
}

}  // namespace

Totals retrain(const std::string& database, const ProgressReport& report) {
  if (const auto totals = rebuild_and_swap(database, RebuildExtent::everything, report)) return *totals;
  throw Error(Fault::try_again, "another retrain, a restore or pruning is running; try again after it");
}

std::optional<Totals> rebuild_unless_busy(const std::string& database, const ProgressReport& report) {
  return rebuild_and_swap(database, RebuildExtent::routine, report);
}

void rebuild_when_free(const std::string& database, const ProgressReport& report) {
  while (!rebuild_unless_busy(database, report)) std::this_thread::sleep_for(kPauseForTurn);
}

void rebuild_if_due(Store& store, const ProgressReport& report) {
  if (read_summary(store).is_rebuild_due()) rebuild_when_free(store.location(), report);
}

void learn_waiting_lessons(Store& store, const ProgressReport& report) {
  while (read_summary(store).waiting > 0 && !rebuild_unless_busy(store.location(), report)) {
    std::this_thread::sleep_for(kPauseForTurn);
  }
}

}  // namespace thresher
