#pragma once

#include <functional>
#include <map>

#include "core/classify/learner.hpp"
#include "core/mail/digest.hpp"
#include "storage/store.hpp"

namespace thresher {

/// Lessons are numbered in the order in which they were learnt. A relabelled one gets a new number.
using LessonNumber = std::int64_t;

/// One user's label for one message.
struct Lesson {
  Digest digest{};
  Time time;
  Example example;
  LessonNumber number = 0;  ///< Zero until it is stored.
};

struct LessonKey {
  Digest digest{};
  std::string user;

  auto operator<=>(const LessonKey&) const = default;
};

inline LessonKey key_of(const Lesson& lesson) {
  return {lesson.digest, lesson.example.user};
}

inline bool teach_alike(const Lesson& one, const Lesson& other) {
  return one.example.label == other.example.label;
}

/// Gathers rows of a digest and an owner.
RowHandler key_collector(std::vector<LessonKey>& keys);
Blob blob_of(const Digest& digest);
Digest digest_from(std::string_view bytes);

/// Those that are stored.
std::vector<Lesson> find_lessons(Transaction& transaction, std::span<const LessonKey> keys);
std::vector<Lesson> lessons_numbered(Transaction& transaction, std::span<const LessonNumber> numbers);

/// The oldest spam lessons that are not the admin's.
std::vector<Lesson> oldest_spam_of_users(Transaction& transaction, std::size_t most);

/// Every user's lessons about these messages.
std::vector<LessonKey> lessons_about(Transaction& transaction, std::span<const Digest> digests);
std::vector<LessonKey> lessons_of_user(Transaction& transaction, const std::string& user, Time since);

struct LessonListing {
  LessonNumber number = 0;
  Label label = Label::ham;
};

/// All lessons, in the order of their digests: a shuffle that depends only on which lessons there are.
std::vector<LessonListing> list_lessons(Transaction& transaction);
/// Oldest first. `visit` must not use the transaction.
void for_each_lesson(Transaction& transaction, const std::function<void(Lesson)>& visit);

void insert_lessons(Transaction& transaction, std::span<const Lesson> lessons);
/// Writes their features afresh, which closes the gaps that deleted lessons left. Only for the holder of the
/// maintenance claim.
void rewrite_features(Transaction& transaction, std::span<const Lesson> lessons);
void rewrite_notes(Transaction& transaction, const std::map<LessonNumber, std::string>& notes);
void delete_lessons(Transaction& transaction, std::span<const Lesson> lessons);

/// The most lessons that one version can insert.
inline constexpr std::size_t kMostLessonsAtOnce = 1 << 16;

/// Lessons are numbered by the model version that learns them, so that no number is used twice.
constexpr LessonNumber first_lesson_number(std::int64_t version) {
  return version * static_cast<LessonNumber>(kMostLessonsAtOnce);
}

/// Samples the stored lessons.
class StoredLessons final : public LessonPool {
 public:
  explicit StoredLessons(Transaction& transaction) : transaction_(transaction) {}
  std::vector<Example> sample(Label label, std::size_t count, std::uint64_t seed) override;

 private:
  Transaction& transaction_;
};

}  // namespace thresher
