#pragma once

#include "core/lists/entry.hpp"
#include "storage/store.hpp"

// The senders whom the site and its users allow or block.
namespace thresher {

/// It has a row for each part that has entries, and suits a `LiveTable` with this key.
inline constexpr std::string_view kListPartsTable = "list_parts";
inline constexpr std::string_view kListPartsKey = "part";

/// `name` is the key of a row in that table.
ListPart read_list_part(Transaction& transaction, const std::string& name);

/// By user, the site first, and then by sender.
std::vector<ListEntry> all_list_entries(Transaction& transaction);
std::vector<ListEntry> list_entries_of(Transaction& transaction, const std::string& user);
/// The stored entries that have the sender and the user of one of these.
std::vector<ListEntry> find_list_entries(Transaction& transaction, std::span<const ListEntry> entries);

/// Deletes, and then saves. An entry replaces the one with the same sender and user.
void change_list_entries(Transaction& transaction, std::span<const ListEntry> deleted,
                         std::span<const ListEntry> saved);

}  // namespace thresher
