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
#include "storage/tables/undo.hpp"

namespace thresher {
namespace {

enum class Occasion { lessons, import, undo };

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

void change_model(Transaction& transaction, LessonPlan<Lesson>& plan, Occasion occasion) {
  assert(plan.added.size() <= kMostLessonsAtOnce);
  StoredModel model(transaction);
  LessonNumber number = first_lesson_number(model.version() + 1);
  for (Lesson& lesson : plan.added) {
    lesson.number = number++;
    lesson.appraisal = {};
  }
  if (occasion != Occasion::undo) mark_bulk_decisions(plan.added);
  delete_lessons(transaction, plan.removed);

  const Summary after = with_lessons(model.summary(), plan.added, plan.removed);
  const bool is_small = after.totals.both() <= kMostLessonsRebuiltAtOnce;
  // Unlearning takes back only most of what lessons have taught the weights and the calibration.
  const bool leaves_traces = plan.counts.forgotten > 0 || occasion == Occasion::undo;
  if (is_small && (leaves_traces || after.is_rebuild_due())) {
    return rebuild_with_new_lessons(transaction, std::move(plan.added));
  }
  if (occasion == Occasion::import && is_large_change(model.summary(), plan)) {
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
                            std::span<const LessonKey> unwanted, Occasion occasion) {
  require_key(transaction, key);
  std::vector<LessonKey> leaving(unwanted.begin(), unwanted.end());
  for (const Lesson& lesson : wanted) {
    if (lesson.wrapper) leaving.push_back({*lesson.wrapper, lesson.user});
  }
  auto plan = plan_lessons(transaction, find_lessons, std::move(wanted), leaving);
  if (!plan.changes_nothing()) change_model(transaction, plan, occasion);
  return plan.counts;
}

// Each message once.
std::vector<Digest> messages_in(const auto& lessons) {
  std::set<Digest> digests;
  for (const auto& lesson : lessons) digests.insert(lesson.digest);
  return {digests.begin(), digests.end()};
}

std::vector<Digest> messages_with(const MessageLabels& labels) {
  std::vector<Digest> digests;
  for (const auto& [digest, label] : labels) digests.push_back(digest);
  return digests;
}

LessonCounts forget_with_labels(Transaction& transaction, HashKey key, std::vector<Lesson> wanted,
                                std::span<const LessonKey> unwanted) {
  LessonCounts counts = apply_lessons(transaction, key, std::move(wanted), unwanted);
  settle_labels(transaction, history_labels(transaction, messages_in(unwanted)));
  return counts;
}

}  // namespace

LessonCounts& LessonCounts::operator+=(const LessonCounts& other) {
  learnt += other.learnt;
  relabelled += other.relabelled;
  known += other.known;
  forgotten += other.forgotten;
  overridden_for.insert(other.overridden_for.begin(), other.overridden_for.end());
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
  return change_lessons(transaction, key, std::move(wanted), unwanted, Occasion::lessons);
}

LessonCounts import_lessons(Transaction& transaction, HashKey key, std::vector<Lesson> wanted) {
  return change_lessons(transaction, key, std::move(wanted), {}, Occasion::import);
}

void restore_lessons(Transaction& transaction, std::vector<Lesson> earlier,
                     std::span<const LessonKey> unwanted) {
  change_lessons(transaction, hash_key(transaction), std::move(earlier), unwanted, Occasion::undo);
}

LessonCounts forget_lessons(Store& store, HashKey key, std::span<const LessonKey> unwanted) {
  return forget_in_parts(store, key, unwanted, forget_with_labels);
}

MessageLabels history_labels(Transaction& transaction, std::span<const Digest> digests) {
  MessageLabels labels;
  for (const ScanLabel& copy : copies_of(transaction, digests)) {
    // A copy that came after the last decision has no label.
    if (std::optional<Label>& label = labels[copy.digest]; !label) label = copy.label;
  }
  return labels;
}

void label_messages(Transaction& transaction, const MessageLabels& labels) {
  for (const ScanLabel& copy : copies_of(transaction, messages_with(labels))) {
    if (const auto label = labels.at(copy.digest); label != copy.label)
      set_history_label(transaction, copy.id, label);
  }
}

void settle_labels(Transaction& transaction, MessageLabels labels) {
  const Opinions opinions = opinions_on(transaction, messages_with(labels));
  for (const auto& [digest, on_message] : opinions)
    labels[digest] = label_left_by(on_message, labels[digest]);
  label_messages(transaction, labels);
}

std::set<std::string> label_as_taught(Transaction& transaction, std::span<const Lesson> lessons) {
  std::map<Digest, const Lesson*> last;
  for (const Lesson& lesson : lessons) last[lesson.digest] = &lesson;
  MessageLabels labels;
  std::set<std::string> overridden_for;
  for (auto& [digest, opinions] : opinions_on(transaction, messages_in(lessons))) {
    const Lesson& lesson = *last.at(digest);
    labels[digest] = lesson.label;
    std::erase_if(opinions, [&](const Opinion& other) { return other.user.empty() == lesson.user.empty(); });
    opinions.push_back({lesson.user, lesson.label});
    overridden_for.merge(overriding_users(opinions));
  }
  label_messages(transaction, labels);
  note_corrections(transaction, lessons);
  return overridden_for;
}

LessonCounts learn_decisions(Transaction& transaction, HashKey key, std::vector<Lesson> lessons,
                             std::int64_t step) {
  std::set<LessonKey> distinct;  // Copies of a message make one lesson.
  for (const Lesson& lesson : lessons) distinct.insert(key_of(lesson));
  const std::vector<LessonKey> keys(distinct.begin(), distinct.end());
  std::map<LessonKey, Lesson> earlier;
  std::vector<LessonNumber> earlier_numbers;
  for (Lesson& stored : find_lessons(transaction, keys)) {
    earlier_numbers.push_back(stored.number);
    earlier[key_of(stored)] = std::move(stored);
  }
  UndoRecords earlier_records = find_undo_records(transaction, earlier_numbers);
  MessageLabels earlier_labels = history_labels(transaction, messages_in(lessons));

  auto overridden_for = label_as_taught(transaction, lessons);
  LessonCounts counts = apply_lessons(transaction, key, std::move(lessons));
  counts.overridden_for = std::move(overridden_for);

  UndoRecords records;
  for (const Lesson& stored : find_lessons(transaction, keys)) {
    std::optional<Lesson> replaced;
    if (const auto found = earlier.find(key_of(stored)); found != earlier.end()) replaced = found->second;
    if (replaced && replaced->number == stored.number) continue;
    std::vector<UndoRecord>& of_lesson = records[stored.number];
    if (replaced) of_lesson = std::move(earlier_records[replaced->number]);
    if (of_lesson.size() == kMostUndoRecordsOfLesson) of_lesson.erase(of_lesson.begin());
    of_lesson.push_back({stored.number, step, earlier_labels[stored.digest], std::move(replaced)});
  }
  insert_undo_records(transaction, records);
  return counts;
}

LessonCounts learn_scans(Transaction& transaction, std::vector<ScanRecord> scans, Label label,
                         const std::string& user, Time time, std::int64_t step) {
  std::vector<Lesson> lessons;
  lessons.reserve(scans.size());
  for (ScanRecord& scan : scans) {
    lessons.push_back({.digest = scan.digest,
                       .user = user,
                       .label = label,
                       .time = time,
                       .features = std::move(scan.features),
                       .stamp = Stamp{scan.id}});
  }
  return learn_decisions(transaction, hash_key(transaction), std::move(lessons), step);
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
