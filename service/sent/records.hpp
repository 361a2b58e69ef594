#pragma once

#include <span>

#include "config/settings.hpp"
#include "core/classify/lesson.hpp"
#include "core/erasure/erased_users.hpp"
#include "core/sent/trust.hpp"
#include "storage/store.hpp"

// Keeps the records of what users have sent.
namespace thresher {

/// Remembers the mail, except for recipients in the site's own domains. Repeating a call changes nothing.
/// The caller commits.
void remember_sent_mail(Transaction& transaction, std::span<const SentMail> mail, const Settings& settings,
                        Time time);

/// Mail has come in for this address. If a user also sends from it, its domain is the site's own.
void note_own_address(Transaction& transaction, const std::string& address, Time time);

/// As much as it takes to judge mail for these users, for a command that has no `LiveModel`.
Correspondence correspondence_of(const std::string& database, std::span<const std::string> users);

/// Deletes what is older than `sent.keep`.
void expire_sent_mail(Store& store, const Settings& settings, Time time);
/// If the records take more than `bytes`, cuts each down to an equal share of that.
void shrink_sent_mail(Store& store, std::int64_t bytes);
/// Forgets what was sent by the user, or under their name, since then. Returns whether there was any.
bool forget_sent_mail(Store& store, const std::string& user, Time since);
/// For lessons that are being pruned. A junking ends trust only while its lesson is stored, so this forgets
/// the earlier mail to its sender. The caller commits.
void forget_mail_to_junked_senders(Transaction& transaction, std::span<const Lesson> lessons);
/// For a user who has been renamed. It replaces no record of `to`.
void hand_over_sent_mail(Store& store, const std::string& from, const std::string& to);

/// The user, the addresses that nobody else sends from, and the logins that send only as the user.
Owners names_only_of(Transaction& transaction, const std::string& user);
/// Deletes their records, and their addresses from those of others. The caller commits.
void erase_from_sent_mail(Transaction& transaction, const ErasedUsers& erased);

}  // namespace thresher
