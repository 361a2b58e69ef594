#include "storage/tables/lessons.hpp"

#include <algorithm>
#include <random>

#include "core/bytes.hpp"

namespace thresher {
namespace {

std::string select_lessons(std::string_view rest) {
  return "SELECT number, digest, owner, label, time, note, features "
         "FROM lessons JOIN lesson_features USING (number) " +
         std::string(rest);
}

Lesson lesson_in(const Row& row) {
  return {.digest = digest_from(row.bytes(1)),
          .time = Time(Duration(row.integer(4))),
          .example = {.user = std::string(row.bytes(2)),
                      .label = static_cast<Label>(row.integer(3)),
                      .features = decode_features(row.bytes(6)),
                      .note = std::string(row.bytes(5))},
          .number = row.integer(0)};
}

std::vector<Lesson> lessons_where(Transaction& transaction, std::string_view condition, const Batch& batch) {
  std::vector<Lesson> lessons;
  transaction.run_each(select_lessons(condition), batch,
                       [&](const Row& row) { lessons.push_back(lesson_in(row)); });
  return lessons;
}

}  // namespace

std::vector<Table> lessons_tables() {
  using enum ColumnType;
  // Features lie apart, so that listing lessons and rewriting their notes touch few pages.
  return {{.name = "lessons",
           .columns = {{"number", integer},
                       {"digest", blob},
                       {"owner", text},
                       {"label", integer},
                       {"time", integer},
                       {"note", blob}},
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

std::vector<LessonKey> lessons_about(Transaction& transaction, std::span<const Digest> digests) {
  Batch batch;
  for (const Digest& digest : digests) batch.add({blob_of(digest)});
  std::vector<LessonKey> keys;
  transaction.run_each("SELECT digest, owner FROM lessons WHERE label IN (0, 1) AND digest = $1", batch,
                       key_collector(keys));
  return keys;
}

std::vector<LessonKey> lessons_of_user(Transaction& transaction, const std::string& user, Time since) {
  std::vector<LessonKey> keys;
  transaction.run("SELECT digest, owner FROM lessons WHERE owner = $1 AND time >= $2",
                  {user, seconds_of(since)}, key_collector(keys));
  return keys;
}

std::vector<Lesson> oldest_spam_of_users(Transaction& transaction, std::size_t most) {
  Batch batch;
  batch.add({Label::spam, most});
  return lessons_where(transaction, "WHERE label = $1 AND owner <> '' ORDER BY number LIMIT $2", batch);
}

std::vector<LessonListing> list_lessons(Transaction& transaction) {
  std::vector<LessonListing> listing;
  transaction.run("SELECT number, label FROM lessons ORDER BY digest, owner", {}, [&](const Row& row) {
    listing.push_back({row.integer(0), static_cast<Label>(row.integer(1))});
  });
  return listing;
}

void for_each_lesson(Transaction& transaction, const std::function<void(Lesson)>& visit) {
  transaction.run(select_lessons("ORDER BY number"), {}, [&](const Row& row) { visit(lesson_in(row)); });
}

void insert_lessons(Transaction& transaction, std::span<const Lesson> lessons) {
  Batch rows;
  Batch features;
  for (const auto& [digest, time, example, number] : lessons) {
    rows.add({number, blob_of(digest), example.user, example.label, seconds_of(time), Blob{example.note}});
    features.add({number, Blob{features.keep(encode_features(example.features))}});
  }
  transaction.run_each("INSERT INTO lessons VALUES ($1, $2, $3, $4, $5, $6)", rows);
  transaction.run_each("INSERT INTO lesson_features VALUES ($1, $2)", features);
}

void rewrite_notes(Transaction& transaction, const std::map<LessonNumber, std::string>& notes) {
  Batch batch;
  for (const auto& [number, note] : notes) batch.add({number, Blob{note}});
  transaction.run_each("UPDATE lessons SET note = $2 WHERE number = $1 AND note <> $2", batch);
}

void rewrite_features(Transaction& transaction, std::span<const Lesson> lessons) {
  Batch numbers;
  Batch batch;
  for (const Lesson& lesson : lessons) {
    numbers.add({lesson.number});
    batch.add({lesson.number, Blob{batch.keep(encode_features(lesson.example.features))}});
  }
  // SQLite reuses the gaps that deleted rows leave in a page only if their neighbours are written afresh.
  transaction.run_each("DELETE FROM lesson_features WHERE number = $1", numbers);
  transaction.run_each("INSERT INTO lesson_features VALUES ($1, $2)", batch);
}

void delete_lessons(Transaction& transaction, std::span<const Lesson> lessons) {
  Batch batch;
  for (const Lesson& lesson : lessons) batch.add({lesson.number});
  transaction.run_each("DELETE FROM lessons WHERE number = $1", batch);
  transaction.run_each("DELETE FROM lesson_features WHERE number = $1", batch);
}

std::vector<Example> StoredLessons::sample(Label label, std::size_t count, std::uint64_t seed) {
  // Digests are keyed hashes, so any run of them is a fair sample.
  const std::array start{std::mt19937_64(seed)()};
  std::vector<Example> examples;
  for (const std::string_view side : {">=", "<"}) {
    if (examples.size() == count) break;
    transaction_.run(select_lessons("WHERE label = $1 AND digest " + std::string(side) +
                                    " $2 ORDER BY digest, owner LIMIT $3"),
                     {label, Blob{bytes_of(start)}, count - examples.size()},
                     [&](const Row& row) { examples.push_back(lesson_in(row).example); });
  }
  return examples;
}

}  // namespace thresher
