#pragma once

#include <functional>
#include <map>

#include "core/classify/lesson.hpp"
#include "core/classify/summary.hpp"
#include "core/feedback/identity.hpp"
#include "core/feedback/opinions.hpp"
#include "core/health/recent_lessons.hpp"
#include "storage/store.hpp"

namespace thresher {

struct LessonKey {
  Digest digest{};
  std::string user;

  auto operator<=>(const LessonKey&) const = default;
};

using Opinions = std::map<Digest, std::vector<Opinion>>;

inline LessonKey key_of(const Lesson& lesson) {
  return {lesson.digest, lesson.user};
}

inline bool teach_alike(const Lesson& one, const Lesson& other) {
  return one.label == other.label;
}

/// Gathers rows of a digest and an owner.
RowHandler key_collector(std::vector<LessonKey>& keys);
Blob blob_of(const Digest& digest);
Digest digest_from(std::string_view bytes);

/// Those that are stored.
std::vector<Lesson> find_lessons(Transaction& transaction, std::span<const LessonKey> keys);
std::vector<Lesson> lessons_numbered(Transaction& transaction, std::span<const LessonNumber> numbers);

/// Spam lessons whose features are counted. Their digests choose them, which is as good as chance.
std::vector<Lesson> sample_of_spam_lessons(Transaction& transaction, std::int64_t most);

/// Every user's lessons about these messages.
std::vector<LessonKey> lessons_about(Transaction& transaction, std::span<const Digest> digests);
/// Has an item for each of these messages, even if nobody has taught it.
Opinions opinions_on(Transaction& transaction, std::span<const Digest> digests);
std::vector<LessonKey> lessons_of_user(Transaction& transaction, const std::string& user, Time since,
                                       std::optional<Label> label = {});
/// Lessons of categories count too. The admin is not among them.
Owners users_with_lessons(Transaction& transaction);
LessonGroups group_admins_lessons(Transaction& transaction, Time since);
LessonGroups group_users_bulk_lessons(Transaction& transaction, Time since);

/// All lessons, in the order of their digests: a shuffle that depends only on which lessons there are.
std::vector<LessonNumber> list_lessons(Transaction& transaction);
/// Oldest first. `visit` must not use the transaction.
void for_each_lesson(Transaction& transaction, const std::function<void(Lesson)>& visit);

void insert_lessons(Transaction& transaction, std::span<const Lesson> lessons);
/// Writes their features afresh, which closes the gaps that deleted lessons left. Only for the holder of the
/// maintenance claim.
void rewrite_features(Transaction& transaction, std::span<const Lesson> lessons);
/// Works out the samples of users' texts anew from their lessons.
void rewrite_user_texts(Transaction& transaction);
void rewrite_appraisals(Transaction& transaction, const std::map<LessonNumber, Appraisal>& appraisals);
void delete_lessons(Transaction& transaction, std::span<const Lesson> lessons);

/// The most lessons that one version can insert.
inline constexpr std::size_t kMostLessonsAtOnce = 1 << 16;

/// Lessons are numbered by the model version that learns them, so that no number is used twice.
constexpr LessonNumber first_lesson_number(std::int64_t version) {
  return version * static_cast<LessonNumber>(kMostLessonsAtOnce);
}

}  // namespace thresher
