#include "storage/tables/lessons.hpp"

#include <algorithm>

#include "core/bytes.hpp"
#include "core/parts.hpp"
#include "storage/tables/undo.hpp"
#include "storage/tables/users.hpp"

namespace thresher {
namespace {

std::string select_lessons(std::string_view rest) {
  return "SELECT number, standing, doubt, digest, owner, label, manner, time, features "
         "FROM lessons JOIN lesson_features USING (number) " +
         std::string(rest);
}

Appraisal appraisal_in(const Row& row) {
  return {static_cast<Standing>(row.integer(1)), static_cast<int>(row.integer(2))};
}

Lesson lesson_in(const Row& row) {
  return {.digest = digest_from(row.bytes(3)),
          .user = std::string(row.bytes(4)),
          .label = row.integer(5) != 0 ? Label::spam : Label::ham,
          .manner = static_cast<Manner>(row.integer(6)),
          .time = Time(Duration(row.integer(7))),
          .features = decode_features(row.bytes(8)),
          .appraisal = appraisal_in(row),
          .number = row.integer(0)};
}

std::vector<Lesson> lessons_where(Transaction& transaction, std::string_view condition, const Batch& batch) {
  std::vector<Lesson> lessons;
  transaction.run_each(select_lessons(condition), batch,
                       [&](const Row& row) { lessons.push_back(lesson_in(row)); });
  return lessons;
}

LessonGroups lesson_groups_where(Transaction& transaction, const std::string& condition, Time since) {
  LessonGroups groups;
  transaction.run(
      "SELECT owner, label, time, COUNT(*), COUNT(CASE WHEN standing = $2 THEN 1 END), "
      "COUNT(CASE WHEN standing = $2 AND doubt > 50 THEN 1 END) FROM lessons WHERE time >= $1 AND " +
          condition + " GROUP BY time, owner, label ORDER BY time",
      {seconds_of(since), Standing::shared}, [&](const Row& row) {
        groups.push_back({std::string(row.bytes(0)), static_cast<Label>(row.integer(1)),
                          Time(Duration(row.integer(2))), row.integer(3), row.integer(4), row.integer(5)});
      });
  return groups;
}

}  // namespace

std::vector<Table> lessons_tables() {
  using enum ColumnType;
  // Features lie apart, so that listing lessons and rewriting their appraisals touch few pages.
  return {{.name = "lessons",
           .columns = {{"number", integer},
                       {"digest", blob},
                       {"owner", text},
                       {"label", integer},
                       {"time", integer},
                       {"manner", integer},
                       {"standing", integer},
                       {"doubt", integer}},
           .primary_key = "number",
           .indexes = {"label, digest, owner"}},
          {.name = "lesson_features",
           .columns = {{"number", integer}, {"features", blob}},
           .primary_key = "number"}};
}

RowHandler key_collector(std::vector<LessonKey>& keys) {
  return [&keys](const Row& row) { keys.push_back({digest_from(row.bytes(0)), std::string(row.bytes(1))}); };
}

Blob blob_of(const Digest& digest) {
  return {bytes_of(digest)};
}

Digest digest_from(std::string_view bytes) {
  Digest digest{};
  bytes.copy(digest.data(), digest.size());
  return digest;
}

std::vector<Lesson> find_lessons(Transaction& transaction, std::span<const LessonKey> keys) {
  Batch batch;
  for (const LessonKey& key : keys) batch.add({blob_of(key.digest), key.user});
  return lessons_where(transaction, "WHERE label IN (0, 1) AND digest = $1 AND owner = $2", batch);
}

std::vector<Lesson> lessons_numbered(Transaction& transaction, std::span<const LessonNumber> numbers) {
  Batch batch;
  for (const LessonNumber number : numbers) batch.add({number});
  return lessons_where(transaction, "WHERE number = $1", batch);
}

std::vector<Lesson> sample_of_spam_lessons(Transaction& transaction, std::int64_t most) {
  Batch batch;
  batch.add({Label::spam, Standing::shared, most});
  return lessons_where(transaction, "WHERE label = $1 AND standing = $2 ORDER BY digest LIMIT $3", batch);
}

std::vector<LessonKey> lessons_about(Transaction& transaction, std::span<const Digest> digests) {
  Batch batch;
  for (const Digest& digest : digests) batch.add({blob_of(digest)});
  std::vector<LessonKey> keys;
  transaction.run_each("SELECT digest, owner FROM lessons WHERE label IN (0, 1) AND digest = $1", batch,
                       key_collector(keys));
  return keys;
}

Opinions opinions_on(Transaction& transaction, std::span<const Digest> digests) {
  Opinions opinions;
  Batch batch;
  for (const Digest& digest : digests) {
    if (opinions.try_emplace(digest).second) batch.add({blob_of(digest)});
  }
  transaction.run_each(
      "SELECT digest, owner, label, manner, number FROM lessons WHERE label IN (0, 1) AND digest = $1", batch,
      [&](const Row& row) {
        const Lesson lesson{.label = row.integer(2) != 0 ? Label::spam : Label::ham,
                            .manner = static_cast<Manner>(row.integer(3))};
        opinions[digest_from(row.bytes(0))].push_back(
            {std::string(row.bytes(1)), lesson.label, is_decision(lesson.act()), row.integer(4)});
      });
  for (auto& [digest, of_message] : opinions) std::ranges::sort(of_message, {}, &Opinion::number);
  return opinions;
}

std::vector<LessonKey> lessons_of_user(Transaction& transaction, const std::string& user, Time since,
                                       std::optional<Label> label) {
  std::vector<LessonKey> keys;
  transaction.run("SELECT digest, owner FROM lessons WHERE owner = $1 AND time >= $2 AND label IN ($3, $4)",
                  {user, seconds_of(since), label.value_or(Label::ham), label.value_or(Label::spam)},
                  key_collector(keys));
  return keys;
}

Owners users_with_lessons(Transaction& transaction) {
  Owners users;
  transaction.run("SELECT owner FROM lessons UNION SELECT owner FROM category_lessons", {},
                  [&](const Row& row) { users.emplace(row.bytes(0)); });
  users.erase("");
  return users;
}

LessonGroups group_admins_lessons(Transaction& transaction, Time since) {
  return lesson_groups_where(transaction, "owner = ''", since);
}

LessonGroups group_users_bulk_lessons(Transaction& transaction, Time since) {
  return lesson_groups_where(
      transaction, "owner <> '' AND manner = " + std::to_string(static_cast<int>(Manner::in_bulk)), since);
}

std::vector<LessonNumber> list_lessons(Transaction& transaction) {
  std::vector<LessonNumber> numbers;
  transaction.run("SELECT number FROM lessons ORDER BY digest, owner", {},
                  [&](const Row& row) { numbers.push_back(row.integer(0)); });
  return numbers;
}

void for_each_lesson(Transaction& transaction, const std::function<void(Lesson)>& visit) {
  transaction.run(select_lessons("ORDER BY number"), {}, [&](const Row& row) { visit(lesson_in(row)); });
}

void insert_lessons(Transaction& transaction, std::span<const Lesson> lessons) {
  Batch rows;
  Batch features;
  for (const Lesson& lesson : lessons) {
    rows.add({lesson.number, blob_of(lesson.digest), lesson.user, lesson.label, seconds_of(lesson.time),
              lesson.manner, lesson.appraisal.standing, lesson.appraisal.doubt});
    features.add({lesson.number, Blob{features.keep(encode_features(lesson.features))}});
  }
  transaction.run_each("INSERT INTO lessons VALUES ($1, $2, $3, $4, $5, $6, $7, $8)", rows);
  transaction.run_each("INSERT INTO lesson_features VALUES ($1, $2)", features);
  insert_user_texts(transaction, lessons);
}

void rewrite_appraisals(Transaction& transaction, const std::map<LessonNumber, Appraisal>& appraisals) {
  Batch changed;
  transaction.run("SELECT number, standing, doubt FROM lessons", {}, [&](const Row& row) {
    const auto wanted = appraisals.find(row.integer(0));
    if (wanted == appraisals.end() || wanted->second == appraisal_in(row)) return;
    changed.add({wanted->first, wanted->second.standing, wanted->second.doubt});
  });
  transaction.run_each("UPDATE lessons SET standing = $2, doubt = $3 WHERE number = $1", changed);
}

void rewrite_features(Transaction& transaction, std::span<const Lesson> lessons) {
  Batch numbers;
  Batch batch;
  for (const Lesson& lesson : lessons) {
    numbers.add({lesson.number});
    batch.add({lesson.number, Blob{batch.keep(encode_features(lesson.features))}});
  }
  // SQLite reuses the gaps that deleted rows leave in a page only if their neighbours are written afresh.
  transaction.run_each("DELETE FROM lesson_features WHERE number = $1", numbers);
  transaction.run_each("INSERT INTO lesson_features VALUES ($1, $2)", batch);
}

void rewrite_user_texts(Transaction& transaction) {
  constexpr std::size_t kLessonsInMemory = 4096;
  std::vector<LessonNumber> numbers;
  transaction.run("SELECT number FROM lessons WHERE owner <> ''", {},
                  [&](const Row& row) { numbers.push_back(row.integer(0)); });
  transaction.run("DELETE FROM user_texts");
  for (const auto part : in_parts(std::span(numbers), kLessonsInMemory))
    insert_user_texts(transaction, lessons_numbered(transaction, part));
}

void delete_lessons(Transaction& transaction, std::span<const Lesson> lessons) {
  Batch batch;
  for (const Lesson& lesson : lessons) batch.add({lesson.number});
  transaction.run_each("DELETE FROM lessons WHERE number = $1", batch);
  transaction.run_each("DELETE FROM lesson_features WHERE number = $1", batch);
  delete_user_texts(transaction, lessons);
  delete_undo_records(transaction, lessons);
}

}  // namespace thresher
