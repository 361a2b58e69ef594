#pragma once

#include "config/settings.hpp"
#include "core/lists/entry.hpp"
#include "service/json.hpp"
#include "storage/store.hpp"

// Shows and changes the lists. Senders are canonical here, and users are as somebody typed them: an alias
// stands for its user, and nothing for the site. Each change is one transaction.
namespace thresher {

struct ListChanges {
  std::size_t added = 0;
  std::size_t replaced = 0;  ///< They were on the other list.
  std::size_t known = 0;
  std::vector<std::string> notes;  ///< Why an entry may not do what its maker expects.
};

/// Of two entries for one sender and user, the later counts.
ListChanges add_to_lists(Store& store, const Settings& settings, std::span<const ListEntry> entries);

struct ListedSender {
  ListEntry entry;
  ListChanges changes;  ///< Its notes also say why the entry may not do for that message what it seems to.
};

/// Lists the sender of a message in history, given by its id or queue id.
ListedSender list_sender_of(Store& store, const Settings& settings, const std::string& id, ListKind kind,
                            const std::string& user);

/// Returns how many entries went. Throws, changing nothing, if one of the senders has none.
std::size_t remove_from_lists(Store& store, const Settings& settings, std::span<const std::string> senders,
                              const std::string& user);

struct ListQuery {
  std::optional<std::string> user;    ///< Nothing for everybody.
  std::optional<std::string> sender;  ///< Only the entries that match this address or domain.
  std::string text;  ///< Only those whose sender or user contains this, or that match it as `sender` would.
};

/// By user, the site first, and then by sender.
std::vector<ListEntry> show_lists(Store& store, const Settings& settings, const ListQuery& query);

/// For a user who has been renamed. It replaces no entry of `to`.
void hand_over_lists(Store& store, const std::string& from, const std::string& to);

Json json_of(const ListEntry& entry);
Json json_of(const ListChanges& changes);

}  // namespace thresher
