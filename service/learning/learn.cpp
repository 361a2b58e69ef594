#include "service/learning/learn.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>

#include "core/classify/reliability.hpp"
#include "core/error.hpp"
#include "core/feedback/delivery.hpp"
#include "service/learning/lesson_plan.hpp"
#include "storage/model/rebuilding.hpp"
#include "storage/model/stored_model.hpp"
#include "storage/tables/corrections.hpp"

namespace thresher {
namespace {

enum class Timing { at_once, may_wait };

// Whether this change would make a rebuild due even if it were the first since the last rebuild.
bool is_large_change(Summary summary, const LessonPlan<Lesson>& plan) {
  summary.changes = {};
  return with_lessons(summary, plan.added, plan.removed).is_rebuild_due();
}

// Memory holds the work of only one batch.
void learn_in_batches(StoredModel& model, std::span<Lesson> added, std::span<const Lesson> removed) {
  const auto learn_batch = [&](std::span<Lesson> arriving, std::span<const Lesson> leaving) {
    model.change(learn(model.state_for(arriving, leaving), arriving, leaving).change);
  };
  if (added.size() + removed.size() <= kLessonsPerBatch) return learn_batch(added, removed);
  for (const auto batch : in_parts(removed, kLessonsPerBatch)) learn_batch({}, batch);
  for (const auto batch : in_parts(added, kLessonsPerBatch)) learn_batch(batch, {});
}

void leave_waiting(StoredModel& model, std::span<const Lesson> added) {
  Summary summary = with_lessons(model.summary(), added, {});
  summary.waiting += added.size();
  model.change({.summary = summary});
}

void change_model(Transaction& transaction, LessonPlan<Lesson>& plan, Timing timing) {
  assert(plan.added.size() <= kMostLessonsAtOnce);
  StoredModel model(transaction);
  LessonNumber number = first_lesson_number(model.version() + 1);
  for (Lesson& lesson : plan.added) {
    lesson.number = number++;
    lesson.appraisal = {};
  }
  mark_bulk_decisions(plan.added);
  delete_lessons(transaction, plan.removed);

  const Summary after = with_lessons(model.summary(), plan.added, plan.removed);
  const bool is_small = after.totals.both() <= kMostLessonsRebuiltAtOnce;
  // Unlearning takes back only most of what lessons have taught the weights and the calibration.
  const bool leaves_traces = plan.counts.forgotten > 0;
  if (is_small && (leaves_traces || after.is_rebuild_due())) {
    return rebuild_with_new_lessons(transaction, std::move(plan.added));
  }
  if (timing == Timing::may_wait && is_large_change(model.summary(), plan)) {
    learn_in_batches(model, {}, plan.removed);
    leave_waiting(model, plan.added);
  } else {
    learn_in_batches(model, plan.added, plan.removed);
  }
  if (leaves_traces) {
    Summary due = model.summary();
    due.make_rebuild_due();
    model.change({.summary = due});
  }
  insert_lessons(transaction, plan.added);
  model.save();
}

LessonCounts change_lessons(Transaction& transaction, HashKey key, std::vector<Lesson> wanted,
                            std::span<const LessonKey> unwanted, Timing timing) {
  require_key(transaction, key);
  std::vector<LessonKey> leaving(unwanted.begin(), unwanted.end());
  for (const Lesson& lesson : wanted) {
    if (lesson.wrapper) leaving.push_back({*lesson.wrapper, lesson.user});
  }
  auto plan = plan_lessons(transaction, find_lessons, std::move(wanted), leaving);
  if (!plan.changes_nothing()) change_model(transaction, plan, timing);
  return plan.counts;
}

std::vector<ScanId> scans_left_without_lessons(Store& store, std::span<const LessonKey> forgotten) {
  if (forgotten.empty()) return {};
  std::set<Digest> digests;
  for (const LessonKey& lesson : forgotten) digests.insert(lesson.digest);
  auto transaction = store.read();
  for (const LessonKey& left : lessons_about(transaction, std::vector(digests.begin(), digests.end()))) {
    digests.erase(left.digest);
  }
  return labelled_scans_of(transaction, digests);
}

}  // namespace

LessonCounts& LessonCounts::operator+=(const LessonCounts& other) {
  learnt += other.learnt;
  relabelled += other.relabelled;
  known += other.known;
  forgotten += other.forgotten;
  return *this;
}

Lesson lesson_from(const TokenizedMessage& reading, HashKey key, Label label, std::string user, Time time) {
  return {.digest = digest_of(reading.message, key),
          .user = std::move(user),
          .label = label,
          .time = time,
          .features = reading.extraction.features,
          .stamp = stamp_of(reading.message)};
}

LessonCounts apply_lessons(Transaction& transaction, HashKey key, std::vector<Lesson> wanted,
                           std::span<const LessonKey> unwanted) {
  return change_lessons(transaction, key, std::move(wanted), unwanted, Timing::at_once);
}

LessonCounts import_lessons(Transaction& transaction, HashKey key, std::vector<Lesson> wanted) {
  return change_lessons(transaction, key, std::move(wanted), {}, Timing::may_wait);
}

LessonCounts forget_lessons(Store& store, HashKey key, std::span<const LessonKey> unwanted) {
  const LessonCounts counts = forget_in_parts(store, key, unwanted, apply_lessons);
  if (const auto scans = scans_left_without_lessons(store, unwanted); !scans.empty()) {
    auto transaction = store.write();
    label_scans(transaction, scans, std::nullopt);
    transaction.commit();
  }
  return counts;
}

void label_scans(Transaction& transaction, std::span<const ScanId> ids, std::optional<Label> label) {
  std::vector<ScanId> distinct(ids.begin(), ids.end());
  std::ranges::sort(distinct);
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  for (const ScanRecord& scan : scans_numbered(transaction, distinct)) {
    if (scan.label != label) set_history_label(transaction, scan.id, label);
  }
}

LessonCounts learn_scans(Transaction& transaction, std::vector<ScanRecord> scans, Label label,
                         const std::string& user, Time time) {
  std::vector<Lesson> lessons;
  std::vector<ScanId> ids;
  for (ScanRecord& scan : scans) {
    lessons.push_back({.digest = scan.digest,
                       .user = user,
                       .label = label,
                       .time = time,
                       .features = std::move(scan.features),
                       .stamp = Stamp{scan.id}});
    ids.push_back(scan.id);
  }
  note_corrections(transaction, lessons);
  const auto counts = apply_lessons(transaction, hash_key(transaction), std::move(lessons));
  label_scans(transaction, ids, label);
  return counts;
}

ScanRecord require_scan(Transaction& transaction, const std::string& id) {
  auto scans = find_scans(transaction, id);
  if (scans.empty()) {
    throw Error(Fault::no_input,
                fmt::format("history has no message with the id or queue id {}; it keeps messages "
                            "for as long as history.keep says",
                            id));
  }
  if (std::ranges::any_of(scans, [&](const ScanRecord& scan) { return scan.digest != scans[0].digest; })) {
    throw Error(Fault::bad_data,
                fmt::format("{0} messages had the queue id {1}; `thresher history {1}` shows the "
                            "id of each",
                            scans.size(), id));
  }
  if (!scans[0].is_judged) {
    throw Error(Fault::no_input,
                fmt::format("{} passed unjudged, so history has nothing to explain or teach; use the "
                            "message's file",
                            id));
  }
  return std::move(scans[0]);
}

}  // namespace thresher
