#include "service/lists/edit.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/policy/address_pattern.hpp"
#include "core/text/ascii.hpp"
#include "core/text/split.hpp"
#include "service/learning/learn.hpp"
#include "service/lists/sources.hpp"
#include "service/users.hpp"
#include "storage/tables/history_search.hpp"
#include "storage/tables/lists.hpp"
#include "storage/tables/owners.hpp"

namespace thresher {
namespace {

// New entries are made under the first name. Older ones may be under the second, if they date from before it
// was known whose mailbox that address leads to.
std::vector<std::string> names_in_lists(const std::string& given, const Settings& settings,
                                        const Owners& owners) {
  if (given.empty()) return {""};
  std::vector<std::string> names{resolve_user(settings.identities, owners, given, "user")};
  if (std::string address = owner_named(given); address != names.front()) names.push_back(std::move(address));
  return names;
}

// Anything else could not be read back from a listing, and is no recipient.
void require_plain_user(const std::string& user) {
  if (std::ranges::none_of(user, ascii::is_blank) && !user.starts_with('#') && !user.starts_with('@')) return;
  throw Error(Fault::bad_data, fmt::format(R"(expected one user's address or login, not "{}")", user));
}

std::string owner_in_words(const std::string& user) {
  return user.empty() ? "the site" : user;
}

// The milter also goes by each message's recipients. Here, the policies and the latest scans stand for them.
std::set<std::string> likely_own_domains(Transaction& transaction, const Settings& settings,
                                         const Owners& owners) {
  std::set<std::string> domains = domains_of_site(transaction, owners);
  for (const auto& [pattern, policy] : settings.recipients) domains.insert(domain_name_of("@" + pattern));
  for (const ScanRecord& scan : search_history(transaction, {}).scans) {
    for (const std::string_view user : split(scan.recipients, " ")) domains.insert(domain_name_of(user));
  }
  return domains;
}

std::vector<std::string> notes_on(std::span<const ListEntry> entries, Transaction& transaction,
                                  const Settings& settings, const Owners& owners) {
  const std::set<std::string> own_domains = likely_own_domains(transaction, settings, owners);
  std::set<std::string> notes;
  for (const auto& [sender, user, kind] : entries) {
    const bool is_bare_login = user.find('@') == std::string::npos;
    if (!user.empty() && !owners.contains(user) && (is_bare_login || !owners.empty())) {
      notes.insert(fmt::format("no mailbox of {} is known yet; {}", user,
                               is_bare_login
                                   ? "until one is, their entries may not apply, so give their address"
                                   : "their entries apply to mail for that address"));
    }
    if (kind == ListKind::block) continue;
    const std::string domain = domain_name_of("@" + sender);
    if (!own_domains.contains(domain) && domain != domain_name_of(user)) continue;
    notes.insert(fmt::format(
        "{} is in one of our own domains, so only mail that is proven to come from there is allowed{}",
        sender, settings.authserv_id.empty() ? "; nothing is proven until authserv_id is set" : ""));
  }
  return {notes.begin(), notes.end()};
}

// The lists go by From, and a sender without a local part would be read as a whole domain.
bool has_listable_sender(const ScanRecord& scan) {
  const std::size_t at = scan.sender.find('@');
  const bool is_from_envelope = scan.sender == scan.envelope_sender;
  return at != std::string::npos && at > 0 && !scan.sender.starts_with("*@") && !is_from_envelope &&
         !may_have_been_cut(scan.sender);
}

std::vector<std::string> notes_on_scan(Transaction& transaction, const ScanRecord& scan,
                                       const ListEntry& entry) {
  std::vector<std::string> notes;
  if (was_forged(transaction, scan.id)) {
    notes.push_back(
        entry.kind == ListKind::allow
            ? "this message appears to be forged, so the entry does not apply to mail like it"
            : fmt::format("this message appears to be forged, and the entry also blocks real mail from {}",
                          entry.sender));
  }
  if (!entry.user.empty()) return notes;
  std::vector<ListEntry> of_recipients;
  for (const std::string_view user : split(scan.recipients, " "))
    of_recipients.push_back({entry.sender, std::string(user)});
  for (const ListEntry& own : find_list_entries(transaction, of_recipients)) {
    if (own.kind != entry.kind)
      notes.push_back(fmt::format("{}'s own entry {}s this sender, and wins", own.user, name_of(own.kind)));
  }
  return notes;
}

// The patterns that cover a canonical address or domain.
std::vector<std::string> patterns_covering(const std::string& sender) {
  return patterns_matching((sender.find('@') != std::string::npos ? "" : "@") + sender);
}

void keep_entries_with(std::vector<ListEntry>& entries, std::string_view text) {
  std::string part = folded_name(ascii::trim(text));
  if (const auto open = part.rfind('<'); open != std::string::npos && part.ends_with('>'))
    part = part.substr(open + 1, part.size() - open - 2);
  if (part.starts_with('*')) part.erase(0, std::min<std::size_t>(2, part.size()));
  const std::vector<std::string> patterns = patterns_covering(part);
  std::erase_if(entries, [&](const ListEntry& entry) {
    return entry.sender.find(part) == std::string::npos && entry.user.find(part) == std::string::npos &&
           std::ranges::find(patterns, entry.sender) == patterns.end();
  });
}

}  // namespace

ListChanges add_to_lists(Store& store, const Settings& settings, std::span<const ListEntry> entries) {
  auto transaction = store.write();
  const Owners owners = stored_owners(transaction);
  std::map<std::pair<std::string, std::string>, ListKind> latest;
  std::vector<ListEntry> outdated;
  for (const auto& [sender, user, kind] : entries) {
    const std::vector<std::string> names = names_in_lists(user, settings, owners);
    require_plain_user(names.front());
    latest[{sender, names.front()}] = kind;
    if (names.size() > 1) outdated.push_back({sender, names.back()});
  }
  std::vector<ListEntry> wanted;
  wanted.reserve(latest.size());
  for (const auto& [key, kind] : latest) wanted.push_back({key.first, key.second, kind});

  ListChanges changes{.notes = notes_on(wanted, transaction, settings, owners)};
  for (const ListEntry& stored : find_list_entries(transaction, wanted))
    ++(std::ranges::binary_search(wanted, stored) ? changes.known : changes.replaced);
  changes.added = wanted.size() - changes.known - changes.replaced;
  change_list_entries(transaction, outdated, wanted);
  transaction.commit();
  return changes;
}

ListedSender list_sender_of(Store& store, const Settings& settings, const std::string& id, ListKind kind,
                            const std::string& user) {
  ListEntry entry{.user = user, .kind = kind};
  std::vector<std::string> notes;
  {
    auto transaction = store.read();
    const ScanRecord scan = require_scan(transaction, id);
    if (!has_listable_sender(scan))
      throw Error(Fault::bad_data, "the message has no address in From that could be listed");
    entry.sender = parse_listed_sender(scan.sender);
    notes = notes_on_scan(transaction, scan, entry);
  }
  ListChanges changes = add_to_lists(store, settings, {&entry, 1});
  changes.notes.insert(changes.notes.begin(), notes.begin(), notes.end());
  return {entry, changes};
}

std::size_t remove_from_lists(Store& store, const Settings& settings, std::span<const std::string> senders,
                              const std::string& user) {
  auto transaction = store.write();
  const std::vector<std::string> names = names_in_lists(user, settings, stored_owners(transaction));
  std::vector<ListEntry> unwanted;
  for (const std::string& sender : std::set(senders.begin(), senders.end())) {
    for (const std::string& name : names) unwanted.push_back({sender, name});
  }
  const std::vector<ListEntry> found = find_list_entries(transaction, unwanted);
  for (const std::string& sender : senders) {
    if (std::ranges::binary_search(found, sender, {}, &ListEntry::sender)) continue;
    throw Error(Fault::no_input, fmt::format("{} has no entry {}, so nothing was removed",
                                             owner_in_words(names.front()), written_sender(sender)));
  }
  change_list_entries(transaction, found, {});
  transaction.commit();
  return found.size();
}

std::vector<ListEntry> show_lists(Store& store, const Settings& settings, const ListQuery& query) {
  auto transaction = store.read();
  std::vector<ListEntry> entries;
  if (query.user) {
    for (const std::string& name : names_in_lists(*query.user, settings, stored_owners(transaction)))
      std::ranges::move(list_entries_of(transaction, name), std::back_inserter(entries));
  } else {
    entries = all_list_entries(transaction);
  }
  if (query.sender) {
    const std::vector<std::string> patterns = patterns_covering(*query.sender);
    std::erase_if(entries, [&](const ListEntry& entry) {
      return std::ranges::find(patterns, entry.sender) == patterns.end();
    });
  }
  if (!query.text.empty()) keep_entries_with(entries, query.text);
  return entries;
}

void hand_over_lists(Store& store, const std::string& from, const std::string& to) {
  auto transaction = store.write();
  const std::vector<ListEntry> old = list_entries_of(transaction, from);
  std::vector<ListEntry> renamed = old;
  for (ListEntry& entry : renamed) entry.user = to;
  std::ranges::move(find_list_entries(transaction, renamed), std::back_inserter(renamed));
  change_list_entries(transaction, old, renamed);
  transaction.commit();
}

Json json_of(const ListEntry& entry) {
  return {{"list", name_of(entry.kind)},
          {"sender", written_sender(entry.sender)},
          {"user", text_or_null(entry.user)}};
}

Json json_of(const ListChanges& changes) {
  return {{"added", changes.added},
          {"replaced", changes.replaced},
          {"known", changes.known},
          {"notes", changes.notes}};
}

}  // namespace thresher
