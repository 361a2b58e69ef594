#include "storage/tables/sent.hpp"

#include "core/bytes.hpp"
#include "storage/checksum.hpp"
#include "storage/schema.hpp"

namespace thresher {
namespace {

std::set<std::string> selected_names(Transaction& transaction, std::string_view sql,
                                     std::initializer_list<Value> values) {
  std::set<std::string> names;
  transaction.run(sql, values, [&](const Row& row) { names.emplace(row.bytes(0)); });
  return names;
}

}  // namespace

std::vector<Table> sent_tables() {
  using enum ColumnType;
  return {{.name = kSentTable,
           .columns = {{"owner", text}, {"checksum", integer}, {"correspondents", blob}, {"messages", blob}},
           .primary_key = "owner",
           .indexes = {"checksum, owner"}},
          {.name = "sent_names",
           .columns = {{"owner", text}, {"name", text}, {"used", integer}},
           .primary_key = "owner, name",
           .indexes = {"name"}}};
}

SentRecord read_sent_record(Transaction& transaction, const std::string& writer) {
  SentRecord record{.writer = writer};
  transaction.run("SELECT correspondents, messages FROM sent WHERE owner = $1", {writer},
                  [&](const Row& row) {
                    read_array(row.bytes(0), record.correspondents);
                    read_array(row.bytes(1), record.messages);
                  });
  transaction.run("SELECT name, used FROM sent_names WHERE owner = $1", {writer}, [&](const Row& row) {
    record.names.emplace(row.bytes(0), Time(Duration(row.integer(1))));
  });
  return record;
}

void save_sent_record(Transaction& transaction, const SentRecord& record) {
  transaction.run("DELETE FROM sent WHERE owner = $1", {record.writer});
  transaction.run("DELETE FROM sent_names WHERE owner = $1", {record.writer});
  if (record.is_empty()) return;
  const Blob correspondents{bytes_of(record.correspondents)};
  const Blob messages{bytes_of(record.messages)};
  std::int64_t checksum =
      checksum_of(record.writer, checksum_of(correspondents.bytes, checksum_of(messages.bytes, 0)));
  Batch names;
  for (const auto& [name, used] : record.names) {
    names.add({record.writer, name, seconds_of(used)});
    checksum = checksum_of(name, checksum);
  }
  transaction.run("INSERT INTO sent VALUES ($1, $2, $3, $4)",
                  {record.writer, static_cast<std::uint32_t>(checksum), correspondents, messages});
  transaction.run_each("INSERT INTO sent_names VALUES ($1, $2, $3)", names);
}

bool has_sent_record(Transaction& transaction, const std::string& writer) {
  return transaction.integer("SELECT COUNT(*) FROM sent WHERE owner = $1", {writer}) > 0;
}

std::set<std::string> writers_for(Transaction& transaction, const std::string& user) {
  return selected_names(
      transaction,
      "SELECT owner FROM sent WHERE owner = $1 UNION SELECT owner FROM sent_names WHERE name = $1", {user});
}

std::set<std::string> stored_own_domains(Transaction& transaction) {
  return selected_names(transaction, "SELECT DISTINCT name FROM sent_names WHERE name LIKE '@%'", {});
}

std::int64_t sent_bytes(Transaction& transaction) {
  return transaction.integer(
      "SELECT CAST(SUM(length(correspondents) + length(messages)) AS BIGINT) FROM sent");
}

}  // namespace thresher
