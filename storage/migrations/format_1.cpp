#include <algorithm>
#include <array>
#include <set>

#include "core/bytes.hpp"
#include "core/mail/message.hpp"
#include "core/text/characters.hpp"
#include "storage/checksum.hpp"
#include "storage/migrations/convert.hpp"
#include "storage/tables/corrections.hpp"
#include "storage/tables/history_search.hpp"
#include "storage/tables/lessons.hpp"

namespace thresher {
namespace {

void describe_format_1(std::vector<Table>& tables) {
  using enum ColumnType;
  const std::set<std::string_view> added{
      "calibrations",   "corrections",  "history_pulled", "history_search", "erasures",    "junked_senders",
      "list_entries",   "list_parts",   "model_summary",  "sent",           "sent_names",  "track_records",
      "trial_verdicts", "user_senders", "user_texts",     "users",          "lesson_undo", "history_forged"};
  std::erase_if(tables, [&](const Table& table) { return added.contains(table.name); });
  std::ranges::find(tables, "lessons", &Table::name)->columns = {{"number", integer}, {"digest", blob},
                                                                 {"owner", text},     {"label", integer},
                                                                 {"time", integer},   {"note", blob}};
  const auto table_named = [&](const char* name) -> Table& {
    return *std::ranges::find(tables, name, &Table::name);
  };
  const auto drop_from = [&](const char* table, const char* first_new) {
    auto& columns = table_named(table).columns;
    columns.erase(std::ranges::find(columns, first_new, &Column::name), columns.end());
  };
  for (const char* head : {"model", "category_model"}) {
    auto& columns = table_named(head).columns;
    columns.insert(columns.end() - 1, {"summary", blob});
  }
  drop_from("folders", "identity");
  drop_from("folder_messages", "arrival");
  drop_from("history", "decided_by");
  auto& history = table_named("history");
  history.columns.insert(std::ranges::find(history.columns, "sender", &Column::name), {"searched", text});
  history.indexes = {"queue_id"};
  drop_from("trails", "visited");
  table_named("folders").indexes = {"mailbox"};
  table_named("folder_messages").indexes = {};
}

// The summary of format 1 starts with the numbers of ham and spam lessons.
void verify_format_1(Transaction& transaction) {
  const auto lessons_labelled = [&](Label label) {
    return static_cast<std::uint32_t>(transaction.integer(
        "SELECT COUNT(*) FROM lessons JOIN lesson_features USING (number) WHERE label = $1", {label}));
  };
  const std::array totals{lessons_labelled(Label::ham), lessons_labelled(Label::spam)};
  transaction.run("SELECT summary FROM model", {}, [&](const Row& row) {
    if (!row.bytes(0).starts_with(bytes_of(totals)))
      throw Error(Fault::bad_data, "the model has counted other lessons than those that are stored");
  });
}

// The checksum of a head covered its summary too.
void convert_head(Transaction& transaction, const std::string& table) {
  std::optional<std::int64_t> checksum;
  transaction.run("SELECT hash_key, summary, recent, checksum FROM " + table, {}, [&](const Row& row) {
    if (checksum_of(row.bytes(2), checksum_of(row.bytes(1), row.integer(0))) == row.integer(3))
      checksum = checksum_of(row.bytes(2), row.integer(0));
  });
  if (!checksum) {
    throw Error(Fault::bad_data,
                "the head of the model is damaged; `thresher restore` a sound backup into a new database");
  }
  transaction.run("UPDATE " + table + " SET checksum = $1", {*checksum});
}

// Format 1 kept the envelope's sender and the name in From only in the searched text, in lower case. They
// stand between the subject and the sender's address.
void recover_senders(ScanRecord& scan, std::string_view searched) {
  const std::size_t before = fold_case(scan.subject + ' ').size();
  const std::size_t after = fold_case(' ' + scan.sender + ' ' + scan.recipients).size();
  if (before + after >= searched.size()) return;
  std::string_view senders = searched.substr(before, searched.size() - before - after);
  const std::string_view first = senders.substr(0, senders.find(' '));
  if (first.find('@') != std::string_view::npos && !first.starts_with('"')) {
    if (first != fold_case(scan.sender)) scan.envelope_sender = first;
    senders.remove_prefix(first.size());
  }
  scan.sender_name = display_name_in(senders);
  if (scan.sender_name == fold_case(scan.sender)) scan.sender_name.clear();
}

void convert_history(Transaction& transaction) {
  constexpr std::size_t kScansAtOnce = 2000;
  for (ScanId last{-1};;) {
    std::vector<ScanRecord> scans;
    transaction.run(
        "SELECT id, sender, recipients, subject, verdict, searched FROM history WHERE id > $1 "
        "ORDER BY id LIMIT $2",
        {last, kScansAtOnce}, [&](const Row& row) {
          scans.push_back({.id = ScanId{row.integer(0)},
                           .sender = std::string(row.bytes(1)),
                           .recipients = std::string(row.bytes(2)),
                           .subject = std::string(row.bytes(3)),
                           .verdict = static_cast<Verdict>(row.integer(4))});
          recover_senders(scans.back(), row.bytes(5));
        });
    if (scans.empty()) break;
    last = scans.back().id;
    Batch senders;
    for (const ScanRecord& scan : scans) senders.add({scan.id, scan.sender_name, scan.envelope_sender});
    // PostgreSQL keeps the bytes of a dropped column, where `erase` could not reach them.
    transaction.run_each(
        "UPDATE history SET searched = NULL, decided_by = '', policy = '', sender_name = $2, "
        "envelope_sender = $3, addressed_to = '', client = '' WHERE id = $1",
        senders);
    save_for_search(transaction, scans);
  }
  transaction.run("DROP INDEX history_1");
  transaction.run("CREATE INDEX history_1 ON history (lower(queue_id))");
}

// A user's ham was only kept, unless history shows that the message was rescued from being marked. Spam
// may well have come in bulk, so no lesson is believed against the model on the strength of its user's
// record.
void convert_format_1(Transaction& transaction) {
  transaction.run(
      "UPDATE lessons SET standing = $3, doubt = 0, manner = CASE"
      " WHEN owner = '' THEN $4 WHEN label <> $1 THEN $5"
      " WHEN digest IN (SELECT digest FROM history WHERE label = $1 AND verdict = $2) THEN $4"
      " ELSE $6 END",
      {Label::ham, Verdict::spam, Standing::waiting, Manner::singly, Manner::in_bulk, Manner::kept});
  convert_head(transaction, "model");
  convert_head(transaction, "category_model");
  rewrite_user_texts(transaction);
  convert_history(transaction);
  transaction.run("CREATE INDEX history_2 ON history (digest)");
  note_corrections_in_history(transaction);
  transaction.run("UPDATE folders SET identity = 0, owner = ''");
  transaction.run("CREATE INDEX folders_2 ON folders (identity)");
  transaction.run("CREATE INDEX folder_messages_1 ON folder_messages (folder, arrival)");
  // A message that has taught anything may have been in an ordinary folder (2) and in Junk (4).
  transaction.run("UPDATE trails SET visited = CASE WHEN taught IS NULL THEN 0 ELSE 6 END");
}

}  // namespace

MigrationStep step_from_format_1() {
  return {.describe = describe_format_1, .verify = verify_format_1, .convert = convert_format_1};
}

}  // namespace thresher
