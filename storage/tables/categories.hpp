#pragma once

#include "core/categories/counts.hpp"
#include "core/categories/name.hpp"
#include "storage/tables/lessons.hpp"

namespace thresher {

/// One user's category for one message.
struct CategoryLesson {
  Digest digest{};
  std::string user;  ///< Canonical. Empty for the admin.
  Time time;
  CategoryExample example;
};

inline LessonKey key_of(const CategoryLesson& lesson) {
  return {lesson.digest, lesson.user};
}

inline bool teach_alike(const CategoryLesson& one, const CategoryLesson& other) {
  return same_category(one.example.category, other.example.category);
}

/// By name.
std::vector<Category> list_categories(Transaction& transaction);
void replace_categories(Transaction& transaction, std::span<const Category> categories);

/// Those that are stored.
std::vector<CategoryLesson> find_category_lessons(Transaction& transaction, std::span<const LessonKey> keys);
/// `visit` must not use the transaction.
void for_each_category_lesson(Transaction& transaction,
                              const std::function<void(const CategoryLesson&)>& visit);

/// Every user's lessons about these messages.
std::vector<LessonKey> category_lessons_about(Transaction& transaction, std::span<const Digest> digests);
std::vector<LessonKey> category_lessons_of_user(Transaction& transaction, const std::string& user,
                                                Time since);
/// Oldest first. The name may be in any letter case.
std::vector<LessonKey> lessons_of_category(Transaction& transaction, const std::string& name);

void insert_category_lessons(Transaction& transaction, std::span<const CategoryLesson> lessons);
void delete_category_lessons(Transaction& transaction, std::span<const CategoryLesson> lessons);

}  // namespace thresher
