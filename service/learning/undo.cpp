#include "service/learning/undo.hpp"

#include <algorithm>

#include "storage/tables/undo.hpp"

namespace thresher {
namespace {

const Opinion* chosen_opinion(std::span<const Opinion> opinions, const UndoChoice& choice) {
  const auto found = std::ranges::find(opinions, choice.user, &Opinion::user);
  return found == opinions.end() || (choice.label && found->label != choice.label) ? nullptr : &*found;
}

UndoRecords records_of_chosen(Transaction& transaction, const Opinions& opinions, const UndoChoice& choice) {
  std::vector<LessonNumber> numbers;
  for (const auto& [digest, of_message] : opinions) {
    if (const Opinion* chosen = chosen_opinion(of_message, choice)) numbers.push_back(chosen->number);
  }
  return find_undo_records(transaction, numbers);
}

void undo_lessons(Transaction& transaction, std::span<const Digest> messages, const UndoChoice& choice,
                  UndoCounts& counts) {
  const Opinions opinions = opinions_on(transaction, messages);
  UndoRecords records = records_of_chosen(transaction, opinions, choice);
  MessageLabels labels = history_labels(transaction, messages);
  std::vector<LessonKey> unwanted;
  std::vector<Lesson> restored;
  std::map<Digest, std::vector<UndoRecord>> older_records;
  for (const auto& [digest, of_message] : opinions) {
    const Opinion* chosen = chosen_opinion(of_message, choice);
    if (chosen == nullptr) continue;
    unwanted.push_back({digest, choice.user});
    std::vector<UndoRecord>& of_lesson = records[chosen->number];
    if (of_lesson.empty()) continue;
    UndoRecord record = std::move(of_lesson.back());
    of_lesson.pop_back();
    older_records[digest] = std::move(of_lesson);
    const bool is_last_word = std::ranges::none_of(of_message, [&](const Opinion& other) {
      return &other != chosen && other.is_decision && other.number > record.given_as;
    });
    if (is_last_word) labels[digest] = record.history_label;
    if (auto& replaced = record.replaced) {
      replaced->digest = digest;
      replaced->user = choice.user;
      restored.push_back(std::move(*replaced));
    }
  }
  if (unwanted.empty()) return;
  counts.restored += restored.size();
  counts.forgotten += unwanted.size() - restored.size();
  restore_lessons(transaction, std::move(restored), unwanted);
  settle_labels(transaction, std::move(labels));

  // The restored lessons can be taken back in their turn.
  UndoRecords of_restored;
  for (const Lesson& lesson : find_lessons(transaction, unwanted))
    of_restored[lesson.number] = std::move(older_records[lesson.digest]);
  insert_undo_records(transaction, of_restored);
}

}  // namespace

UndoCounts undo_by_id(Store& store, std::span<const std::string> ids, const UndoChoice& choice) {
  auto transaction = store.write();
  std::vector<Digest> messages;
  for (const std::string& id : ids) messages.push_back(require_scan(transaction, id).digest);
  UndoCounts counts;
  undo_lessons(transaction, messages, choice, counts);
  transaction.commit();
  return counts;
}

CampaignLabelling latest_labelling(Transaction& transaction, const Opinions& of_members,
                                   const UndoChoice& choice) {
  const UndoRecords records = records_of_chosen(transaction, of_members, choice);
  std::int64_t latest = 0;
  for (const auto& [number, of_lesson] : records) latest = std::max(latest, of_lesson.back().step);
  CampaignLabelling labelling;
  if (latest == 0) return labelling;
  for (const auto& [digest, opinions] : of_members) {
    const Opinion* chosen = chosen_opinion(opinions, choice);
    const auto record = chosen == nullptr ? records.end() : records.find(chosen->number);
    if (record == records.end() || record->second.back().step != latest) continue;
    labelling.messages.push_back(digest);
    labelling.label = chosen->label;
  }
  return labelling;
}

UndoCounts undo_labelling(Store& store, std::span<const ScanId> members, const UndoChoice& choice) {
  CampaignLabelling labelling;
  {
    auto transaction = store.read();
    labelling =
        latest_labelling(transaction, opinions_on(transaction, digests_of(transaction, members)), choice);
  }
  UndoCounts counts;
  for (const auto part : in_parts<const Digest>(labelling.messages, kLessonsPerTransaction)) {
    auto transaction = store.write();
    undo_lessons(transaction, part, {choice.user, labelling.label}, counts);
    transaction.commit();
  }
  return counts;
}

}  // namespace thresher
