#include "service/upkeep/check.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/classify/model_update.hpp"
#include "core/classify/personal.hpp"
#include "service/categories/upkeep.hpp"
#include "storage/model/stored_model.hpp"
#include "storage/tables/lessons.hpp"
#include "storage/tables/track_records.hpp"

namespace thresher {

namespace {

// What the model should hold, worked out from the lessons.
struct LessonRecount {
  Summary summary;
  TrackRecords track_records;
  SenderRecords senders;
  std::map<std::string, UserRecord> users;

  void add(const Lesson& lesson) {
    summary = with_lessons(summary, {&lesson, 1}, {});
    if (const auto text = remembered_text(lesson); !text.empty())
      users[lesson.user].add_text(lesson.label, text);
    if (lesson.appraisal.standing == Standing::waiting) {
      ++summary.waiting;
      return;
    }
    if (lesson.appraisal.standing == Standing::shared) ++summary.counted.of(lesson.label);
    track_records[user_act_of(lesson)].add(lesson.appraisal);
    senders.add(sender_vote(lesson));
  }
};

// Takes a lesson off the counts of its features. Returns how many of them the model lacks.
std::size_t take_off(const Lesson& lesson, const Model& model, std::vector<std::vector<Entry>>& buckets) {
  std::size_t missing = 0;
  for (const FeatureId id : lesson.features.ids) {
    auto& bucket = buckets[bucket_of(id, model.table.bits())];
    const auto entry = std::ranges::lower_bound(bucket, id, {}, &Entry::id);
    if (entry == bucket.end() || entry->id != id) {
      ++missing;
    } else {
      --(lesson.label == Label::spam ? entry->spam : entry->ham);
    }
  }
  return missing;
}

// Biases depend on past scores, so only the counts can be compared.
bool has_personal_records(const ModelSource& model, LessonRecount& expected) {
  for (const auto& [sender, junked] : expected.senders.junked) {
    if (model.junked_sender(sender).lessons != junked.lessons) return false;
  }
  for (const auto& [key, record] : expected.senders.of_users)
    expected.users[key.first].senders[key.second] = record;
  for (auto& [name, user] : expected.users) {
    user.sort_texts();
    const auto stored = model.user_record(name);
    if (!stored || stored->spam_texts != user.spam_texts || stored->ham_texts != user.ham_texts) return false;
    for (const auto& [sender, record] : user.senders) {
      if (!stored->senders.contains(sender) || stored->senders.at(sender).lessons != record.lessons)
        return false;
    }
  }
  return true;
}

}  // namespace

std::vector<std::string> check_counts(Transaction& transaction) {
  const Model model = StoredModel(transaction).whole();

  // Each lesson is taken off its counts, and nothing may be left.
  std::vector<std::vector<Entry>> left(std::size_t{1} << model.table.bits());
  for (const Entry& entry : model.table.records())
    left[bucket_of(entry.id, model.table.bits())].push_back(entry);
  LessonRecount expected;
  std::size_t wrong = 0;
  for_each_lesson(transaction, [&](const Lesson& lesson) {
    expected.add(lesson);
    if (lesson.appraisal.standing == Standing::shared) wrong += take_off(lesson, model, left);
  });
  for (const auto& bucket : left) wrong += std::ranges::count_if(bucket, &Entry::is_counted);

  const Totals& lessons = expected.summary.totals;
  std::vector<std::string> faults;
  if (const Totals& totals = model.summary.totals; totals != lessons) {
    faults.push_back(fmt::format("the model has counted {} spam and {} ham, but the lessons are {} and {}",
                                 totals.spam, totals.ham, lessons.spam, lessons.ham));
  }
  const auto compare = [&](std::string_view kind, std::uint32_t noted, std::uint32_t found) {
    if (noted != found)
      faults.push_back(fmt::format("the model has counted {} {}, but there are {}", noted, kind, found));
  };
  compare("waiting lessons", model.summary.waiting, expected.summary.waiting);
  compare("lessons of users", model.summary.of_users, expected.summary.of_users);
  if (wrong > 0) faults.push_back(fmt::format("{} feature counts differ from the lessons", wrong));
  if (expected.summary.counted != model.summary.counted ||
      expected.track_records != all_track_records(transaction)) {
    faults.emplace_back("the users' track records differ from their lessons");
  }
  if (expected.summary.waiting == 0 && !has_personal_records(InMemory(model), expected))
    faults.emplace_back("the records of users and senders differ from their lessons");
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
