#include "service/upkeep/check.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/classify/model_update.hpp"
#include "service/categories/upkeep.hpp"
#include "storage/tables/lessons.hpp"
#include "storage/tables/model.hpp"
#include "storage/tables/track_records.hpp"

namespace thresher {

std::vector<std::string> check_counts(Transaction& transaction) {
  const Model model = StoredModel(transaction).whole();
  // Each lesson is taken off its counts, and nothing may be left.
  std::vector<Bucket> left;
  for (BucketNumber number = 0; number < model.table.bucket_count(); ++number) {
    const auto bucket = model.table.bucket(number);
    left.emplace_back(bucket.begin(), bucket.end());
  }
  Totals lessons;
  Totals counted;
  TrackRecords records;
  std::uint32_t waiting = 0;
  std::uint32_t of_users = 0;
  std::size_t wrong = 0;
  for_each_lesson(transaction, [&](const Lesson& lesson) {
    const bool is_spam = lesson.label == Label::spam;
    ++lessons.of(lesson.label);
    if (!lesson.user.empty()) ++of_users;
    if (lesson.appraisal.standing == Standing::waiting) ++waiting;
    if (lesson.appraisal.standing == Standing::shared) ++counted.of(lesson.label);
    if (lesson.appraisal.standing != Standing::waiting) records[source_of(lesson)].add(lesson.appraisal);
    for (const FeatureId id : counted_ids(lesson)) {
      Bucket& bucket = left[model.table.bucket_of(id)];
      const auto entry = std::ranges::lower_bound(bucket, id, {}, &Entry::id);
      if (entry == bucket.end() || entry->id != id) {
        ++wrong;
      } else {
        --(is_spam ? entry->spam : entry->ham);
      }
    }
  });
  for (const Bucket& bucket : left) {
    wrong +=
        std::ranges::count_if(bucket, [](const Entry& entry) { return entry.spam != 0 || entry.ham != 0; });
  }

  std::vector<std::string> faults;
  if (const Totals& totals = model.summary.totals; totals != lessons) {
    faults.push_back(fmt::format("the model has counted {} spam and {} ham, but the lessons are {} and {}",
                                 totals.spam, totals.ham, lessons.spam, lessons.ham));
  }
  const auto compare = [&](std::string_view kind, std::uint32_t noted, std::uint32_t found) {
    if (noted != found)
      faults.push_back(fmt::format("the model has counted {} {}, but there are {}", noted, kind, found));
  };
  compare("waiting lessons", model.summary.waiting, waiting);
  compare("lessons of users", model.summary.of_users, of_users);
  if (wrong > 0) faults.push_back(fmt::format("{} feature counts differ from the lessons", wrong));
  if (counted != model.summary.counted || records != all_track_records(transaction)) {
    faults.emplace_back("the users' track records differ from their lessons");
  }
  std::ranges::move(category_faults(transaction), std::back_inserter(faults));
  return faults;
}

std::vector<std::string> check_counts(Store& store) {
  auto transaction = store.read();
  return check_counts(transaction);
}

std::vector<std::string> find_damage(Store& store) {
  return store.read().backend().damage();
}

}  // namespace thresher
