#include "service/learn.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>

#include "core/error.hpp"
#include "core/text/printable.hpp"
#include "service/lesson_plan.hpp"
#include "storage/tables/model.hpp"
#include "storage/tables/tallies.hpp"

namespace thresher {
namespace {

void audit_users_spam(Transaction& transaction, StoredModel& model) {
  auto lessons = oldest_spam_of_users(transaction, kLessonsPerTransaction);
  if (lessons.empty()) return;
  auto claims = take_examples(lessons);
  model.change(audit(model, model.summary(), claims));
  std::map<LessonNumber, std::string> notes;
  for (std::size_t i = 0; i < lessons.size(); ++i) notes[lessons[i].number] = std::move(claims[i].note);
  rewrite_notes(transaction, notes);
}

// However many lessons there are, the model is written once and memory holds the work of only one part.
void change_model(Transaction& transaction, std::vector<Lesson> added, std::vector<Lesson> removed) {
  assert(added.size() <= kMostLessonsAtOnce);
  delete_lessons(transaction, removed);
  StoredModel model(transaction);
  StoredLessons pool(transaction);
  LessonNumber number = first_lesson_number(model.version() + 1);
  std::span arriving(added);
  std::span leaving(removed);
  const auto take_part = [](std::span<Lesson>& rest) {
    const auto part = rest.first(std::min(rest.size(), kLessonsPerTransaction));
    rest = rest.subspan(part.size());
    return part;
  };
  while (!arriving.empty() || !leaving.empty()) {
    const auto unlearnt = take_examples(take_part(leaving));
    const auto part = leaving.empty() ? take_part(arriving) : std::span<Lesson>();
    auto examples = take_examples(part);
    const Summary before = model.summary();
    model.change(learn(model, before, examples, unlearnt, pool));
    for (std::size_t i = 0; i < part.size(); ++i) {
      part[i].example = std::move(examples[i]);
      part[i].number = number++;
    }
    insert_lessons(transaction, part);
    if (is_audit_due(before, model.summary())) audit_users_spam(transaction, model);
  }
  model.save();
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

std::vector<Example> take_examples(std::span<Lesson> lessons) {
  std::vector<Example> examples;
  examples.reserve(lessons.size());
  for (Lesson& lesson : lessons) examples.push_back(std::move(lesson.example));
  return examples;
}

Lesson lesson_from(const Reading& reading, HashKey key, Label label, std::string user, Time time) {
  return {.digest = digest_of(reading.message, key),
          .time = time,
          .example = {.user = std::move(user), .label = label, .features = reading.extraction.features}};
}

LessonCounts apply_lessons(Transaction& transaction, HashKey key, std::vector<Lesson> wanted,
                           std::span<const LessonKey> unwanted) {
  require_key(transaction, key);
  auto plan = plan_lessons(transaction, find_lessons, std::move(wanted), unwanted);
  if (!plan.changes_nothing()) change_model(transaction, std::move(plan.added), std::move(plan.removed));
  return plan.counts;
}

LessonCounts forget_lessons(Store& store, HashKey key, std::span<const LessonKey> unwanted) {
  LessonCounts counts;
  for (const auto part : in_parts(unwanted)) {
    auto transaction = store.write();
    counts += apply_lessons(transaction, key, {}, part);
    transaction.commit();
  }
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
  Tallies changes;
  for (const ScanRecord& scan : scans_numbered(transaction, distinct)) {
    if (scan.label == label) continue;
    --changes[tally_key(time_of(scan.id), scan.verdict, scan.score, scan.label)];
    ++changes[tally_key(time_of(scan.id), scan.verdict, scan.score, label)];
    set_history_label(transaction, scan.id, label);
  }
  add_tallies(transaction, changes);
}

LessonCounts learn_scans(Transaction& transaction, std::vector<ScanRecord> scans, Label label,
                         const std::string& user, Time time) {
  std::vector<Lesson> lessons;
  std::vector<ScanId> ids;
  for (ScanRecord& scan : scans) {
    lessons.push_back({.digest = scan.digest,
                       .time = time,
                       .example = {.user = user, .label = label, .features = std::move(scan.features)}});
    ids.push_back(scan.id);
  }
  const auto counts = apply_lessons(transaction, hash_key(transaction), std::move(lessons));
  label_scans(transaction, ids, label);
  return counts;
}

ScanRecord require_scan(Transaction& transaction, const std::string& id) {
  auto scans = find_scans(transaction, printable(id));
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
  return std::move(scans[0]);
}

}  // namespace thresher
