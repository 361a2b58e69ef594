#include "storage/tables/users.hpp"

#include "core/bytes.hpp"
#include "core/classify/personal.hpp"
#include "storage/tables/senders.hpp"

namespace thresher {

std::vector<Table> users_tables() {
  using enum ColumnType;
  return {{.name = "users", .columns = {{"owner", text}, {"version", integer}}, .primary_key = "owner"},
          {.name = "user_texts",
           .columns = {{"lesson", integer}, {"owner", text}, {"label", integer}, {"sample", blob}},
           .primary_key = "lesson",
           .indexes = {"owner"}}};
}

std::shared_ptr<const UserRecord> read_user_record(Transaction& transaction, const std::string& user) {
  UserRecord record{.senders = senders_of_user(transaction, user)};
  transaction.run("SELECT label, sample FROM user_texts WHERE owner = $1", {user}, [&](const Row& row) {
    record.add_text(row.integer(0) != 0 ? Label::spam : Label::ham, array_from<FeatureId>(row.bytes(1)));
  });
  record.sort_texts();
  return record == UserRecord() ? nullptr : std::make_shared<const UserRecord>(std::move(record));
}

std::vector<std::string> users_changed_since(Transaction& transaction, std::int64_t version) {
  std::vector<std::string> users;
  transaction.run("SELECT owner FROM users WHERE version > $1", {version},
                  [&](const Row& row) { users.emplace_back(row.bytes(0)); });
  return users;
}

void mark_users_changed(Transaction& transaction, const TrackRecords& records, std::int64_t version) {
  Batch batch;
  for (const auto& [source, record] : records) {
    if (!source.user.empty()) batch.add({source.user, version});
  }
  transaction.run_each("INSERT INTO users VALUES ($1, $2) ON CONFLICT (owner) DO UPDATE SET version = $2",
                       batch);
}

void delete_all_users(Transaction& transaction) {
  transaction.run("DELETE FROM users");
}

void insert_user_texts(Transaction& transaction, std::span<const Lesson> lessons) {
  Batch batch;
  for (const Lesson& lesson : lessons) {
    const auto sample = remembered_text(lesson);
    if (sample.empty()) continue;
    batch.add({lesson.number, lesson.user, lesson.label, Blob{batch.keep(std::string(bytes_of(sample)))}});
  }
  transaction.run_each("INSERT INTO user_texts VALUES ($1, $2, $3, $4)", batch);
}

void delete_user_texts(Transaction& transaction, std::span<const Lesson> lessons) {
  Batch batch;
  for (const Lesson& lesson : lessons) batch.add({lesson.number});
  transaction.run_each("DELETE FROM user_texts WHERE lesson = $1", batch);
}

}  // namespace thresher
