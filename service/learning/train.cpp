#include "service/learning/train.hpp"

#include <type_traits>
#include <utility>

#include "core/error.hpp"
#include "storage/tables/model_heads.hpp"

namespace thresher {

LessonCounts learn_by_id(Store& store, std::span<const std::string> ids, Label label, const std::string& user,
                         Time time) {
  auto transaction = store.write();
  std::vector<ScanRecord> scans;
  for (const std::string& id : ids) scans.push_back(require_scan(transaction, id));
  auto counts = learn_scans(transaction, std::move(scans), label, user, time);
  transaction.commit();
  return counts;
}

LessonCounts learn_message(Store& store, std::string_view bytes, const Settings& settings,
                           const Lesson& blank, Forwards forwards) {
  const HashKey key = hash_key(store);
  Teaching teaching = teaching_of(bytes, blank, forwards, key, settings);
  look_up_originals(store, teaching, settings.identities);
  if (teaching.items.empty())
    throw Error(Fault::bad_data, "the message teaches nothing: " + teaching.problem);
  std::vector<Lesson> lessons;
  lessons.reserve(teaching.items.size());
  for (Teaching::Item& item : teaching.items) lessons.push_back(std::move(item.lesson));
  auto transaction = store.write();
  auto counts = learn_decisions(transaction, key, std::move(lessons));
  transaction.commit();
  return counts;
}

template <class Kind>
BulkLearner<Kind>::BulkLearner(Store& store) : store_(store), key_(hash_key(store)) {}

template <class Kind>
void BulkLearner<Kind>::add(Kind lesson) {
  batch_.push_back(std::move(lesson));
  if (is_batch_full()) store_batch();
}

template <class Kind>
LessonCounts BulkLearner<Kind>::finish() {
  store_batch();
  return counts_;
}

// A transaction rewrites most of the model, so a larger database takes larger batches. There is a limit,
// because other writers wait for the transaction.
template <class Kind>
bool BulkLearner<Kind>::is_batch_full() {
  constexpr std::int64_t kDatabaseBytesPerLesson = 4 << 10;
  constexpr std::size_t kLargestBatch = 4 * kMostLessonsRebuiltAtOnce;
  if (batch_.size() % kMostLessonsRebuiltAtOnce != 0) return false;
  return batch_.size() == kLargestBatch ||
         std::ssize(batch_) * kDatabaseBytesPerLesson >= store_.used_bytes();
}

template <class Kind>
void BulkLearner<Kind>::store_batch() {
  auto transaction = store_.write();
  if constexpr (std::is_same_v<Kind, Lesson>) {
    counts_.overridden_for.merge(label_as_taught(transaction, batch_));
    counts_ += import_lessons(transaction, key_, std::exchange(batch_, {}));
  } else {
    counts_ += apply_category_lessons(transaction, key_, std::exchange(batch_, {}));
  }
  transaction.commit();
}

template class BulkLearner<Lesson>;
template class BulkLearner<CategoryLesson>;

}  // namespace thresher
