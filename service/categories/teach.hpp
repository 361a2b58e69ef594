#pragma once

#include "service/learning/learn.hpp"
#include "storage/tables/categories.hpp"

namespace thresher {

/// An empty `user` is the admin.
CategoryLesson category_lesson_from(const Message& message, HashKey key, std::string category,
                                    std::string user, Time time);

/// As `apply_lessons`, for categories. A message's category and its spam label are independent.
/// Throws on a name that `require_category_name` refuses. The caller commits.
LessonCounts apply_category_lessons(Transaction& transaction, HashKey key, std::vector<CategoryLesson> wanted,
                                    std::span<const LessonKey> unwanted = {});

}  // namespace thresher
