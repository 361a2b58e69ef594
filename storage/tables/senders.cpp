#include "storage/tables/senders.hpp"

namespace thresher {
namespace {

JunkedSenders junked_senders_where(Transaction& transaction, const std::string& condition,
                                   const Batch& batch) {
  JunkedSenders senders;
  transaction.run_each(
      "SELECT sender, lessons, largest_discount, last_junked_by_admin FROM junked_senders WHERE " + condition,
      batch, [&](const Row& row) {
        senders[static_cast<FeatureId>(row.integer(0))] = {static_cast<std::uint32_t>(row.integer(1)),
                                                           static_cast<float>(row.real(2)),
                                                           Time(Duration(row.integer(3)))};
      });
  return senders;
}

const std::string kSelectUserSenders =
    "SELECT owner, sender, ham, spam, bias, last_junked FROM user_senders WHERE owner = $1";

SenderBias sender_bias_in(const Row& row) {
  return {{static_cast<std::uint32_t>(row.integer(2)), static_cast<std::uint32_t>(row.integer(3))},
          static_cast<float>(row.real(4)),
          Time(Duration(row.integer(5)))};
}

}  // namespace

std::vector<Table> senders_tables() {
  using enum ColumnType;
  return {{.name = "junked_senders",
           .columns = {{"sender", integer},
                       {"lessons", integer},
                       {"largest_discount", real},
                       {"version", integer},
                       {"last_junked_by_admin", integer}},
           .primary_key = "sender",
           .indexes = {"version"}},
          {.name = "user_senders",
           .columns = {{"owner", text},
                       {"sender", integer},
                       {"ham", integer},
                       {"spam", integer},
                       {"bias", real},
                       {"last_junked", integer}},
           .primary_key = "owner, sender"}};
}

JunkedSenders find_junked_senders(Transaction& transaction, std::span<const FeatureId> senders) {
  Batch batch;
  for (const FeatureId sender : senders) batch.add({sender});
  return junked_senders_where(transaction, "sender = $1", batch);
}

JunkedSenders junked_senders_changed_since(Transaction& transaction, std::int64_t version) {
  Batch batch;
  batch.add({version});
  return junked_senders_where(transaction, "version > $1", batch);
}

std::map<FeatureId, SenderBias> senders_of_user(Transaction& transaction, const std::string& user) {
  std::map<FeatureId, SenderBias> senders;
  transaction.run(kSelectUserSenders, {user}, [&](const Row& row) {
    senders[static_cast<FeatureId>(row.integer(1))] = sender_bias_in(row);
  });
  return senders;
}

void add_sender_records(Transaction& transaction, std::span<const Lesson> lessons, SenderRecords& records) {
  std::vector<FeatureId> junked;
  Batch of_users;
  for (const Lesson& lesson : lessons) {
    if (lesson.label == Label::spam) junked.push_back(lesson.features.sender);
    if (!lesson.user.empty()) of_users.add({lesson.user, lesson.features.sender});
  }
  records.junked.merge(find_junked_senders(transaction, junked));
  transaction.run_each(kSelectUserSenders + " AND sender = $2", of_users, [&](const Row& row) {
    records.of_users[{std::string(row.bytes(0)), static_cast<FeatureId>(row.integer(1))}] =
        sender_bias_in(row);
  });
}

void save_sender_records(Transaction& transaction, const SenderRecords& records, std::int64_t version) {
  Batch junked;
  for (const auto& [sender, record] : records.junked)
    junked.add({sender, record.lessons, double{record.largest_discount}, version,
                seconds_of(record.last_junked_by_admin)});
  transaction.run_each(
      "INSERT INTO junked_senders VALUES ($1, $2, $3, $4, $5) "
      "ON CONFLICT (sender) DO UPDATE SET lessons = $2, largest_discount = $3, version = $4, "
      "last_junked_by_admin = $5",
      junked);
  Batch of_users;
  for (const auto& [key, record] : records.of_users)
    of_users.add({key.first, key.second, record.lessons.ham, record.lessons.spam, double{record.bias},
                  seconds_of(record.last_junked)});
  transaction.run_each(
      "INSERT INTO user_senders VALUES ($1, $2, $3, $4, $5, $6) "
      "ON CONFLICT (owner, sender) DO UPDATE SET ham = $3, spam = $4, bias = $5, last_junked = $6",
      of_users);
}

void delete_all_sender_records(Transaction& transaction) {
  transaction.run("DELETE FROM junked_senders");
  transaction.run("DELETE FROM user_senders");
}

}  // namespace thresher
