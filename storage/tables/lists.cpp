#include "storage/tables/lists.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include "storage/checksum.hpp"
#include "storage/schema.hpp"

namespace thresher {
namespace {

std::vector<ListEntry> list_entries_where(Transaction& transaction, const std::string& condition,
                                          const Batch& batch) {
  std::vector<ListEntry> entries;
  transaction.run_each(
      "SELECT sender, owner, kind FROM list_entries WHERE " + condition, batch, [&](const Row& row) {
        entries.push_back(
            {std::string(row.bytes(0)), std::string(row.bytes(1)), static_cast<ListKind>(row.integer(2))});
      });
  // The order of text in the database depends on its locale.
  std::ranges::sort(entries);
  return entries;
}

std::vector<ListEntry> list_entries_where(Transaction& transaction, const std::string& condition,
                                          Value value) {
  Batch batch;
  batch.add({value});
  return list_entries_where(transaction, condition, batch);
}

const std::string& name_of_part(const ListEntry& entry, std::set<std::string>& names) {
  return *names.insert(std::to_string(part_of_sender(entry.sender))).first;
}

void renew_list_part(Transaction& transaction, const std::string& name) {
  const std::vector<ListEntry> entries = list_entries_where(transaction, "part = $1", name);
  transaction.run("DELETE FROM list_parts WHERE part = $1", {name});
  if (entries.empty()) return;
  std::int64_t checksum = 0;
  for (const auto& [sender, user, kind] : entries)
    checksum = checksum_of(name_of(kind), checksum_of(user, checksum_of(sender, checksum)));
  transaction.run("INSERT INTO list_parts VALUES ($1, $2)", {name, static_cast<std::uint32_t>(checksum)});
}

}  // namespace

std::vector<Table> lists_tables() {
  using enum ColumnType;
  return {
      {.name = "list_entries",
       .columns = {{"part", text}, {"sender", text}, {"owner", text}, {"kind", integer}},
       .primary_key = "part, sender, owner",
       .indexes = {"owner"}},
      {.name = kListPartsTable, .columns = {{"part", text}, {"checksum", integer}}, .primary_key = "part"}};
}

ListPart read_list_part(Transaction& transaction, const std::string& name) {
  std::size_t number = 0;
  std::from_chars(name.data(), name.data() + name.size(), number);
  // An imported row may have any name.
  return {number % kListParts, list_entries_where(transaction, "part = $1", name)};
}

std::vector<ListEntry> all_list_entries(Transaction& transaction) {
  std::vector<ListEntry> entries = list_entries_where(transaction, "kind >= $1", ListKind::allow);
  std::ranges::stable_sort(entries, {}, &ListEntry::user);
  return entries;
}

std::vector<ListEntry> list_entries_of(Transaction& transaction, const std::string& user) {
  return list_entries_where(transaction, "owner = $1", user);
}

std::vector<ListEntry> find_list_entries(Transaction& transaction, std::span<const ListEntry> entries) {
  std::set<std::string> parts;
  Batch batch;
  for (const ListEntry& entry : entries) batch.add({name_of_part(entry, parts), entry.sender, entry.user});
  return list_entries_where(transaction, "part = $1 AND sender = $2 AND owner = $3", batch);
}

void change_list_entries(Transaction& transaction, std::span<const ListEntry> deleted,
                         std::span<const ListEntry> saved) {
  std::set<std::string> parts;
  Batch keys;
  for (const ListEntry& entry : deleted) keys.add({name_of_part(entry, parts), entry.sender, entry.user});
  transaction.run_each("DELETE FROM list_entries WHERE part = $1 AND sender = $2 AND owner = $3", keys);
  Batch rows;
  for (const ListEntry& entry : saved)
    rows.add({name_of_part(entry, parts), entry.sender, entry.user, entry.kind});
  transaction.run_each(
      "INSERT INTO list_entries VALUES ($1, $2, $3, $4) "
      "ON CONFLICT (part, sender, owner) DO UPDATE SET kind = $4",
      rows);
  for (const std::string& name : parts) renew_list_part(transaction, name);
}

}  // namespace thresher
