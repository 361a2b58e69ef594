#include "storage/tables/categories.hpp"

#include <algorithm>

#include "core/bytes.hpp"
#include "core/text/ascii.hpp"

namespace thresher {
namespace {

const std::string kSelectCategoryLessons =
    "SELECT digest, owner, time, category, features FROM category_lessons";

CategoryLesson category_lesson_in(const Row& row) {
  return {.digest = digest_from(row.bytes(0)),
          .user = std::string(row.bytes(1)),
          .time = Time(Duration(row.integer(2))),
          .example = {std::string(row.bytes(3)), array_from<FeatureId>(row.bytes(4))}};
}

}  // namespace

std::vector<Table> categories_tables() {
  using enum ColumnType;
  return {{.name = "categories",
           .columns = {{"number", integer}, {"name", text}, {"messages", integer}, {"features", integer}},
           .primary_key = "number"},
          {.name = "category_lessons",
           .columns =
               {{"digest", blob}, {"owner", text}, {"time", integer}, {"category", text}, {"features", blob}},
           .primary_key = "digest, owner"}};
}

std::vector<Category> list_categories(Transaction& transaction) {
  std::vector<Category> categories;
  transaction.run("SELECT number, name, messages, features FROM categories", {}, [&](const Row& row) {
    categories.push_back({static_cast<std::uint32_t>(row.integer(0)), std::string(row.bytes(1)),
                          row.integer(2), row.integer(3)});
  });
  std::ranges::sort(categories, {}, &Category::name);
  return categories;
}

void replace_categories(Transaction& transaction, std::span<const Category> categories) {
  Batch batch;
  for (const auto& [number, name, messages, features] : categories)
    batch.add({number, name, messages, features});
  transaction.run("DELETE FROM categories");
  transaction.run_each("INSERT INTO categories VALUES ($1, $2, $3, $4)", batch);
}

std::vector<CategoryLesson> find_category_lessons(Transaction& transaction, std::span<const LessonKey> keys) {
  Batch batch;
  for (const LessonKey& key : keys) batch.add({blob_of(key.digest), key.user});
  std::vector<CategoryLesson> lessons;
  transaction.run_each(kSelectCategoryLessons + " WHERE digest = $1 AND owner = $2", batch,
                       [&](const Row& row) { lessons.push_back(category_lesson_in(row)); });
  return lessons;
}

void for_each_category_lesson(Transaction& transaction,
                              const std::function<void(const CategoryLesson&)>& visit) {
  transaction.run(kSelectCategoryLessons, {}, [&](const Row& row) { visit(category_lesson_in(row)); });
}

std::vector<LessonKey> category_lessons_about(Transaction& transaction, std::span<const Digest> digests) {
  Batch batch;
  for (const Digest& digest : digests) batch.add({blob_of(digest)});
  std::vector<LessonKey> keys;
  transaction.run_each("SELECT digest, owner FROM category_lessons WHERE digest = $1", batch,
                       key_collector(keys));
  return keys;
}

std::vector<LessonKey> category_lessons_of_user(Transaction& transaction, const std::string& user,
                                                Time since) {
  std::vector<LessonKey> keys;
  transaction.run("SELECT digest, owner FROM category_lessons WHERE owner = $1 AND time >= $2",
                  {user, seconds_of(since)}, key_collector(keys));
  return keys;
}

std::vector<LessonKey> lessons_of_category(Transaction& transaction, const std::string& name) {
  std::vector<LessonKey> keys;
  transaction.run("SELECT digest, owner FROM category_lessons WHERE category = $1 ORDER BY time",
                  {ascii::lower(name)}, key_collector(keys));
  return keys;
}

void insert_category_lessons(Transaction& transaction, std::span<const CategoryLesson> lessons) {
  Batch batch;
  for (const auto& [digest, user, time, example] : lessons) {
    batch.add({blob_of(digest), user, seconds_of(time), batch.keep(ascii::lower(example.category)),
               Blob{bytes_of(example.features)}});
  }
  transaction.run_each("INSERT INTO category_lessons VALUES ($1, $2, $3, $4, $5)", batch);
}

void delete_category_lessons(Transaction& transaction, std::span<const CategoryLesson> lessons) {
  Batch batch;
  for (const CategoryLesson& lesson : lessons) batch.add({blob_of(lesson.digest), lesson.user});
  transaction.run_each("DELETE FROM category_lessons WHERE digest = $1 AND owner = $2", batch);
}

}  // namespace thresher
