#pragma once

#include "service/categories/teach.hpp"
#include "service/learning/teaching.hpp"

// The ways in which `train` and the web API teach the filter. An empty `user` is the admin.
namespace thresher {

/// Learns messages from history, by id or queue id. Changes nothing if one of them is not there.
LessonCounts learn_by_id(Store& store, std::span<const std::string> ids, Label label, const std::string& user,
                         Time time);

/// `blank` is as in `teaching_of`. Throws if the message is a forward that teaches nothing.
LessonCounts learn_message(Store& store, std::string_view bytes, const Settings& settings,
                           const Lesson& blank, Forwards forwards);

/// Stores any number of lessons, many to a transaction. `Kind` is `Lesson` or `CategoryLesson`.
/// It may leave a `Lesson` waiting to be learnt, so call `learn_waiting_lessons` afterwards.
template <class Kind>
class BulkLearner {
 public:
  explicit BulkLearner(Store& store);

  /// The key to make the lessons with. Safe on any thread.
  HashKey key() const { return key_; }
  void add(Kind lesson);
  /// Stores the last batch.
  LessonCounts finish();

 private:
  bool is_batch_full();
  void store_batch();

  Store& store_;
  const HashKey key_;
  std::vector<Kind> batch_;
  LessonCounts counts_;
};

}  // namespace thresher
