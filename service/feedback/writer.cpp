#include "service/feedback/writer.hpp"

#include <map>

#include "core/policy/address_pattern.hpp"
#include "platform/clock.hpp"
#include "storage/tables/corrections.hpp"
#include "storage/tables/erasures.hpp"
#include "storage/tables/history.hpp"
#include "storage/tables/lists.hpp"

namespace thresher {
namespace {

// For mail whose scan history no longer has, today's entries are all that there is to go by.
bool has_listed_author(Transaction& transaction, const PendingLesson& item) {
  std::vector<ListEntry> entries;
  for (const std::string& author : item.authors) {
    for (const std::string& pattern : patterns_matching(author))
      entries.insert(entries.end(), {{pattern, item.lesson.user}, {pattern, ""}});
  }
  return !find_list_entries(transaction, entries).empty();
}

// The scan's features are better than the file's, since delivery may have changed the message.
// But anyone can write an id into a header, so a scan counts only if it is of this very message.
void link_to_scans(Transaction& transaction, std::span<PendingLesson> pending) {
  std::vector<ScanId> ids;
  for (const PendingLesson& item : pending) {
    if (item.scan) ids.push_back(*item.scan);
  }
  std::map<ScanId, ScanRecord> records;
  for (ScanRecord& record : scans_numbered(transaction, ids)) records[record.id] = std::move(record);
  MessageLabels corrections;
  for (PendingLesson& item : pending) {
    auto& [lesson, outcome, scan, authors, is_listed] = item;
    // History may hold copies of the message even if it lacks the scan that the header names.
    if (should_label_scan(outcome, true)) corrections[lesson.digest] = lesson.label;
    if (!scan) continue;
    const auto record = records.find(*scan);
    if (record == records.end() || record->second.digest != lesson.digest) {
      is_listed = outcome.presumed && has_listed_author(transaction, item);
      continue;
    }
    is_listed = is_listed_verdict(record->second.decided_by);
    lesson.features = record->second.features;
    if (should_label_scan(outcome, record->second.label.has_value()))
      corrections[lesson.digest] = lesson.label;
  }
  label_messages(transaction, corrections);
}

// A decision corrects its own copy's scan even if the user has taught the same of another copy.
void note_decisions(Transaction& transaction, std::span<const PendingLesson> pending) {
  std::vector<Lesson> decisions;
  for (const auto& item : pending) {
    const Lesson& lesson = item.lesson;
    if (!item.outcome.presumed)
      decisions.push_back({.digest = lesson.digest, .label = lesson.label, .stamp = lesson.stamp});
  }
  if (!decisions.empty()) note_corrections(transaction, decisions);
}

std::vector<Lesson> lessons_to_store(Transaction& transaction, std::span<PendingLesson> pending) {
  std::vector<LessonKey> keys;
  for (const PendingLesson& item : pending) {
    keys.push_back(key_of(item.lesson));
    keys.push_back({item.lesson.digest, ""});  // The admin's.
    if (!item.lesson.wrapper) continue;
    keys.push_back({*item.lesson.wrapper, item.lesson.user});
    keys.push_back({*item.lesson.wrapper, ""});
  }
  std::map<LessonKey, std::optional<Label>> labels;
  for (const Lesson& stored : find_lessons(transaction, keys)) labels[key_of(stored)] = stored.label;
  std::vector<Lesson> lessons;
  for (auto& [lesson, outcome, scan, authors, is_listed] : pending) {
    if (is_listed && outcome.presumed) continue;  // The user has only let the entry's verdict stand.
    std::optional<Label>& users_label = labels[key_of(lesson)];
    // A presumed lesson must not displace or double an earlier one about the wrapper.
    if (outcome.presumed && lesson.wrapper &&
        (labels[{*lesson.wrapper, lesson.user}] || labels.contains({*lesson.wrapper, ""})))
      continue;
    if (!should_store(outcome, {users_label, labels.contains({lesson.digest, ""})})) continue;
    users_label = lesson.label;
    lessons.push_back(std::move(lesson));
  }
  return lessons;
}

}  // namespace

std::vector<PendingLesson> pending_lessons(Teaching teaching, const RuleOutcome& outcome) {
  std::vector<PendingLesson> pending;
  for (Teaching::Item& item : teaching.items) {
    item.lesson.manner = manner_of(outcome);
    pending.push_back({std::move(item.lesson), outcome, item.scan, std::move(item.authors)});
  }
  return pending;
}

void FeedbackWriter::commit(Transaction& transaction, HashKey key, PendingLessons pending) {
  const ErasedUsers erased = erased_users(transaction, now());
  std::erase_if(pending.labels, [&](const PendingLesson& item) { return erased.contains(item.lesson.user); });
  link_to_scans(transaction, pending.labels);
  note_decisions(transaction, pending.labels);
  std::vector<Lesson> lessons = lessons_to_store(transaction, pending.labels);
  SourceTotals added{.last_event = now()};
  for (const Lesson& lesson : lessons) ++(lesson.label == Label::spam ? added.spam : added.ham);
  const bool changes_model = !lessons.empty() || !pending.categories.empty();
  apply_lessons(transaction, key, std::move(lessons));
  if (!pending.categories.empty()) apply_category_lessons(transaction, key, std::move(pending.categories));
  const SourceTotals totals = add_source_totals(transaction, status_.kind(), added);
  transaction.commit();
  if (changes_model) model_.refresh();
  status_.set_totals(totals);
}

}  // namespace thresher
