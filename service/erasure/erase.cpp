#include "service/erasure/erase.hpp"

#include <unistd.h>

#include <cerrno>

#include "core/error.hpp"
#include "service/feedback/queue.hpp"
#include "service/feedback/report_desk.hpp"
#include "service/learning/forget.hpp"
#include "service/learning/retrain.hpp"
#include "service/sent/records.hpp"
#include "service/users.hpp"
#include "storage/tables/corrections.hpp"
#include "storage/tables/erasures.hpp"
#include "storage/tables/folders.hpp"
#include "storage/tables/lessons.hpp"
#include "storage/tables/lists.hpp"
#include "storage/tables/model_heads.hpp"
#include "storage/tables/owners.hpp"
#include "storage/tables/users.hpp"

namespace thresher {
namespace {

std::string user_to_erase(Store& store, const Identities& identities, std::string_view given, Time time) {
  try {
    return require_user(store, identities, given);
  } catch (const Error& error) {
    if (error.fault() != Fault::no_input) throw;
    auto transaction = store.read();
    if (auto user = erased_users(transaction, time, identities).user_behind(given)) return *user;
    for (std::string user : {identities.user_of(given, stored_owners(transaction)), owner_named(given)}) {
      if (!list_entries_of(transaction, user).empty() || is_in_history(transaction, user)) return user;
    }
    throw;
  }
}

// The other names can be found only while the records of outgoing mail exist. So they are noted in the
// transaction that deletes those.
Owners erase_names(Store& store, const Identities& identities, const std::string& user, Time time) {
  auto transaction = store.write();
  Owners names = names_only_of(transaction, user);
  Owners noted = names;
  if (stored_owners(transaction).contains(user)) noted.insert(any_address_of(user));
  note_erasure(transaction, noted, time);
  for (const std::string& name : names) {
    delete_owner(transaction, name);
    delete_folders_of(transaction, name);
  }
  erase_from_sent_mail(transaction, erased_users(transaction, time, identities));
  transaction.commit();
  return names;
}

// An entry that somebody else has made goes only if it is surely about them: a bare name does not claim every
// domain here.
std::size_t erase_from_lists(Store& store, const ErasedUsers& erased) {
  auto transaction = store.write();
  std::vector<ListEntry> entries = all_list_entries(transaction);
  std::erase_if(entries, [&](const ListEntry& entry) {
    return !erased.user_behind(entry.user) && !erased.contains(entry.sender) &&
           !erased.contains(erased.identities->user_of(entry.sender, {}));
  });
  change_list_entries(transaction, entries, {});
  transaction.commit();
  return entries.size();
}

void erase_corrections(Store& store) {
  auto transaction = store.write();
  delete_forgotten_corrections(transaction);
  transaction.commit();
}

// They include the addresses under which lessons were given before the user's mailbox was known.
Owners teachers_among(Store& store, const ErasedUsers& erased) {
  auto transaction = store.read();
  Owners users = users_with_lessons(transaction);
  for (std::string& user : users_changed_since(transaction, -1)) users.insert(std::move(user));
  std::erase_if(users, [&](const std::string& user) { return !erased.user_behind(user); });
  return users;
}

// A move belongs to its login or to the owner of its home, whose Maildir may be gone by now.
bool is_erased_users(const QueuedMove& move, const ErasedUsers& erased) {
  const std::string login = owner_named(move.login);
  return erased.contains(login) ||
         (!erased.owners.contains(login) && erased.contains(owner_named(login_in_path(move.home))));
}

void erase_from_queue(const std::string& queue, const ErasedUsers& erased) {
  const auto is_missing = [](const std::string& path) {
    return access(path.c_str(), F_OK) != 0 && errno == ENOENT;
  };
  if (is_missing(queue)) return;
  for (const std::string& path : queued_moves(queue)) {
    try {
      const auto move = read_move(path);
      if (move && is_erased_users(*move, erased) && unlink(path.c_str()) != 0)
        throw system_failure("cannot remove a queued message", errno);
    } catch (const Error&) {
      if (!is_missing(path)) throw;  // Otherwise the daemon has just taken it.
    }
  }
}

}  // namespace

Erasure erase_user(const Settings& settings, std::string_view given, Time time,
                   const ProgressReport& report) {
  Store store(settings.database, Access::existing);
  Erasure erasure{.user = user_to_erase(store, settings.identities, given, time)};
  erasure.other_names = erase_names(store, settings.identities, erasure.user, time);
  erasure.other_names.erase(erasure.user);
  const ErasedUsers erased = [&] {
    auto transaction = store.read();
    return erased_users(transaction, time, settings.identities);
  }();
  erasure.list_entries = erase_from_lists(store, erased);
  erasure.history = erase_from_history(store, erased);
  for (const std::string& user : teachers_among(store, erased)) {
    const ForgottenLessons forgotten = forget(store, erased.key, {.user = user}, report);
    erasure.lessons += forgotten.of_labels + forgotten.of_categories;
  }
  // The model names a user until it is rebuilt, even if their lessons have long been pruned.
  if (!teachers_among(store, erased).empty()) rebuild_when_free(settings.database, report);
  erase_corrections(store);
  store.wipe_deleted();
  erase_from_queue(settings.feedback.hook_queue, erased);
  erase_from_queue(report_queue(settings), erased);
  return erasure;
}

}  // namespace thresher
