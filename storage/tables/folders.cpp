#include "storage/tables/folders.hpp"

#include <algorithm>

namespace thresher {
namespace {

Value value_of_time(std::optional<Time> time) {
  return time ? Value(seconds_of(*time)) : Value();
}

std::optional<Time> time_in_column(const Row& row, int column) {
  return row.is_null(column) ? std::nullopt : std::optional(Time(Duration(row.integer(column))));
}

enum FlagBit {
  kReadBit = 1,
  kDiscardedBit = 2,
  kJunkBit = 4,
  kNotJunkBit = 8,
  kUnknownKeywordBit = 16,
  kPulledBit = 32
};

// The column `trails.visited` holds `past_roles`, `is_copied_out` and `removed_from`.
constexpr std::int64_t kPastRolesBits = 0xff;
constexpr std::int64_t kCopiedOutBit = 0x100;
constexpr int kRemovedFromShift = 9;

std::int64_t bits_of_removal(std::optional<FolderRole> role) {
  return static_cast<std::int64_t>(role.value_or(FolderRole::neutral)) << kRemovedFromShift;
}

int bits_of_flags(MessageFlags flags) {
  return (flags.read ? kReadBit : 0) | (flags.discarded ? kDiscardedBit : 0) | (flags.junk ? kJunkBit : 0) |
         (flags.not_junk ? kNotJunkBit : 0) | (flags.has_unknown_keyword ? kUnknownKeywordBit : 0) |
         (flags.pulled ? kPulledBit : 0);
}

RowHandler copy_collector(std::vector<MessageCopy>& copies) {
  return [&copies](const Row& row) {
    const auto has = [bits = row.integer(1)](FlagBit bit) { return (bits & bit) != 0; };
    copies.push_back({CopyId{row.integer(0)},
                      {has(kReadBit), has(kDiscardedBit), has(kJunkBit), has(kNotJunkBit),
                       has(kUnknownKeywordBit), has(kPulledBit)},
                      DeliveryId{row.integer(2)},
                      time_in_column(row, 3),
                      time_in_column(row, 4),
                      time_in_column(row, 5)});
  };
}

std::string select_copies(std::string_view condition) {
  return "SELECT id, marks, trail, kept_since, arrival, copied FROM folder_messages WHERE folder = $1 " +
         std::string(condition);
}

RowHandler folder_collector(std::vector<FolderRecord>& folders) {
  return [&folders](const Row& row) {
    folders.push_back({FolderId{row.integer(0)}, static_cast<FolderRole>(row.integer(1)), row.integer(2) != 0,
                       std::string(row.bytes(3)), time_in_column(row, 4), Time(Duration(row.integer(5))),
                       row.integer(6), std::string(row.bytes(7)), MailboxId{row.integer(8)}});
  };
}

std::string select_folders(std::string_view condition) {
  return "SELECT id, role, importing, stamp, kept_since, visited, identity, owner, mailbox FROM folders " +
         std::string(condition);
}

Batch batch_of_copies(FolderId folder, std::span<const CopyId> ids) {
  Batch batch;
  for (const CopyId id : ids) batch.add({folder, id});
  return batch;
}

}  // namespace

std::vector<Table> folders_tables() {
  using enum ColumnType;
  return {{.name = "folders",
           .columns = {{"id", integer},
                       {"mailbox", integer},
                       {"role", integer},
                       {"importing", integer},
                       {"stamp", blob},
                       {"kept_since", integer},
                       {"visited", integer},
                       {"messages", integer},
                       {"identity", integer},
                       {"owner", text}},
           .primary_key = "id",
           .indexes = {"mailbox", "identity"}},
          {.name = "folder_messages",
           .columns = {{"folder", integer},
                       {"id", integer},
                       {"marks", integer},
                       {"trail", integer},
                       {"kept_since", integer},
                       {"arrival", integer},
                       {"copied", integer}},
           .primary_key = "folder, id",
           .indexes = {"folder, arrival"}},
          {.name = "trails",
           .columns = {{"id", integer},
                       {"role", integer},
                       {"taught", integer},
                       {"copies", integer},
                       {"departed", integer},
                       {"visited", integer}},
           .primary_key = "id"},
          {.name = "feedback_sources",
           .columns = {{"kind", text}, {"last_event", integer}, {"spam", integer}, {"ham", integer}},
           .primary_key = "kind"}};
}

std::vector<FolderRecord> folders_of_mailbox(Transaction& transaction, MailboxId mailbox) {
  std::vector<FolderRecord> folders;
  transaction.run(select_folders("WHERE mailbox = $1"), {mailbox}, folder_collector(folders));
  return folders;
}

std::vector<FolderRecord> folders_in_other_mailboxes(Transaction& transaction, MailboxId mailbox,
                                                     std::int64_t identity) {
  std::vector<FolderRecord> folders;
  transaction.run(select_folders("WHERE identity = $1 AND mailbox <> $2"), {identity, mailbox},
                  folder_collector(folders));
  return folders;
}

bool is_widely_shared(Transaction& transaction, std::int64_t identity, std::int64_t most) {
  return transaction.integer(
             "SELECT COUNT(*) FROM "
             "(SELECT DISTINCT owner FROM folders WHERE identity = $1 LIMIT $2) AS sharers",
             {identity, most + 1}) > most;
}

std::int64_t count_folders(Transaction& transaction, FolderRole role) {
  return transaction.integer("SELECT COUNT(*) FROM folders WHERE role = $1", {role});
}

void save_folder(Transaction& transaction, const FolderRecord& folder, bool recount) {
  transaction.run(
      "INSERT INTO folders VALUES ($1, $2, $3, $4, $5, NULL, $6, 0, $7, $8) "
      "ON CONFLICT (id) DO UPDATE SET role = $3, importing = $4, stamp = $5, visited = $6, identity = $7, "
      "owner = $8",
      {folder.id, folder.mailbox, folder.role, folder.importing, Blob{folder.stamp},
       seconds_of(folder.synced), folder.identity, folder.owner});
  if (!recount) return;
  transaction.run(
      "UPDATE folders SET (kept_since, messages) = "
      "(SELECT MIN(kept_since), COUNT(*) FROM folder_messages WHERE folder = $1) WHERE id = $1",
      {folder.id});
}

void delete_folder(Transaction& transaction, FolderId folder) {
  transaction.run("DELETE FROM folders WHERE id = $1", {folder});
}

void delete_folders_of(Transaction& transaction, const std::string& owner) {
  const std::string copies = "FROM folder_messages WHERE folder IN (SELECT id FROM folders WHERE owner = $1)";
  transaction.run("DELETE FROM trails WHERE id IN (SELECT trail " + copies + ")", {owner});
  transaction.run("DELETE " + copies, {owner});
  transaction.run("DELETE FROM folders WHERE owner = $1", {owner});
}

std::vector<MessageCopy> copies_in_folder(Transaction& transaction, FolderId folder) {
  std::vector<MessageCopy> copies;
  transaction.run(select_copies("ORDER BY id"), {folder}, copy_collector(copies));
  return copies;
}

std::vector<MessageCopy> copies_in_folder(Transaction& transaction, FolderId folder,
                                          std::vector<CopyId> ids) {
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  std::vector<MessageCopy> copies;
  transaction.run_each(select_copies("AND id = $2"), batch_of_copies(folder, ids), copy_collector(copies));
  return copies;
}

std::vector<MessageCopy> unopened_in_folder(Transaction& transaction, FolderId folder, Time first,
                                            Time last) {
  std::vector<MessageCopy> copies;
  transaction.run(select_copies("AND trail = $2 AND arrival BETWEEN $3 AND $4"),
                  {folder, DeliveryId::none, seconds_of(first), seconds_of(last)}, copy_collector(copies));
  return copies;
}

void save_copies(Transaction& transaction, FolderId folder, std::span<const MessageCopy> copies) {
  Batch batch;
  std::optional<Time> earliest;
  for (const auto& [id, flags, delivery, kept_since, arrival, copied_at] : copies) {
    batch.add({folder, id, bits_of_flags(flags), delivery, value_of_time(kept_since), value_of_time(arrival),
               value_of_time(copied_at)});
    if (kept_since) earliest = std::min(*kept_since, earliest.value_or(*kept_since));
  }
  transaction.run_each(
      "INSERT INTO folder_messages VALUES ($1, $2, $3, $4, $5, $6, $7) "
      "ON CONFLICT (folder, id) DO UPDATE "
      "SET marks = $3, trail = $4, kept_since = $5, arrival = $6, copied = $7",
      batch);
  if (!earliest) return;
  transaction.run(
      "UPDATE folders SET kept_since = $2 WHERE id = $1 AND (kept_since IS NULL OR kept_since > $2)",
      {folder, seconds_of(*earliest)});
}

void delete_replaced(Transaction& transaction, FolderId folder, std::span<const CopyId> ids) {
  transaction.run_each("DELETE FROM folder_messages WHERE folder = $1 AND id = $2",
                       batch_of_copies(folder, ids));
}

void delete_copies(Transaction& transaction, FolderId folder, std::span<const CopyId> ids, Time time) {
  Batch deliveries;
  transaction.run_each("DELETE FROM folder_messages WHERE folder = $1 AND id = $2 RETURNING trail",
                       batch_of_copies(folder, ids), [&](const Row& row) {
                         deliveries.add({row.integer(0), seconds_of(time)});
                       });
  transaction.run_each("UPDATE trails SET copies = copies - 1, departed = $2 WHERE id = $1", deliveries);
}

MessageRecords find_messages(Transaction& transaction, std::span<const DeliveryId> ids) {
  MessageRecords messages;
  Batch batch;
  for (const DeliveryId id : ids) {
    if (messages.try_emplace(id).second) batch.add({id});
  }
  transaction.run_each(
      "SELECT id, role, taught, copies, departed, visited FROM trails WHERE id = $1", batch,
      [&](const Row& row) {
        const auto taught = row.is_null(2) ? std::nullopt : std::optional(static_cast<Label>(row.integer(2)));
        const std::int64_t bits = row.integer(5);
        const auto removed_from = static_cast<FolderRole>(bits >> kRemovedFromShift);
        messages[DeliveryId{row.integer(0)}] = {
            {static_cast<FolderRole>(row.integer(1)), taught, static_cast<unsigned>(bits & kPastRolesBits),
             (bits & kCopiedOutBit) != 0},
            row.integer(3),
            Time(Duration(row.integer(4))),
            removed_from == FolderRole::neutral ? std::nullopt : std::optional(removed_from)};
      });
  return messages;
}

void save_messages(Transaction& transaction, const MessageRecords& messages) {
  Batch batch;
  for (const auto& [id, record] : messages) {
    const auto& [last_role, taught, past_roles, is_copied_out] = record.state;
    const std::int64_t bits =
        past_roles | (is_copied_out ? kCopiedOutBit : 0) | bits_of_removal(record.removed_from);
    if (record.copies > 0) batch.add({id, last_role, taught ? Value(*taught) : Value(), record.copies, bits});
  }
  transaction.run_each(
      "INSERT INTO trails VALUES ($1, $2, $3, $4, 0, $5) "
      "ON CONFLICT (id) DO UPDATE SET role = $2, taught = $3, copies = $4, visited = $5",
      batch);
}

void note_removals(Transaction& transaction, FolderRole role, std::span<const DeliveryId> ids) {
  if (role == FolderRole::neutral) return;
  Batch batch;
  for (const DeliveryId id : ids) batch.add({id, kPastRolesBits | kCopiedOutBit, bits_of_removal(role)});
  transaction.run_each("UPDATE trails SET visited = (visited & $2) | $3 WHERE id = $1", batch);
}

bool prune_folders(Transaction& transaction, Time time) {
  constexpr std::size_t kRowsPerPruning = 20'000;
  std::size_t pruned = 0;
  transaction.run(
      "DELETE FROM trails WHERE id IN (SELECT id FROM trails WHERE copies <= 0 AND departed < $1 LIMIT $2) "
      "RETURNING id",
      {seconds_of(time), kRowsPerPruning}, [&](const Row&) { ++pruned; });
  if (pruned == kRowsPerPruning) return true;

  const FolderId folder{
      transaction.integer("SELECT id FROM folders WHERE visited < $1 LIMIT 1", {seconds_of(time)})};
  if (folder == FolderId{}) return false;
  std::vector<CopyId> ids;
  transaction.run("SELECT id FROM folder_messages WHERE folder = $1 LIMIT $2", {folder, kRowsPerPruning},
                  [&](const Row& row) { ids.push_back(CopyId{row.integer(0)}); });
  delete_copies(transaction, folder, ids, Time());
  if (ids.size() < kRowsPerPruning) delete_folder(transaction, folder);
  return true;
}

std::int64_t folder_state_bytes(Transaction& transaction) {
  constexpr std::int64_t kBytesPerMessage = 130;
  return kBytesPerMessage * transaction.integer("SELECT CAST(SUM(messages) AS BIGINT) FROM folders");
}

SourceTotals source_totals(Transaction& transaction, const std::string& kind) {
  SourceTotals totals;
  transaction.run("SELECT last_event, spam, ham FROM feedback_sources WHERE kind = $1", {kind},
                  [&](const Row& row) {
                    totals = {time_in_column(row, 0), row.integer(1), row.integer(2)};
                  });
  return totals;
}

SourceTotals add_source_totals(Transaction& transaction, const std::string& kind, const SourceTotals& more) {
  transaction.run(
      "INSERT INTO feedback_sources VALUES ($1, $2, $3, $4) ON CONFLICT (kind) DO UPDATE "
      "SET last_event = $2, spam = feedback_sources.spam + $3, ham = feedback_sources.ham + $4",
      {kind, value_of_time(more.last_event), more.spam, more.ham});
  return source_totals(transaction, kind);
}

}  // namespace thresher
