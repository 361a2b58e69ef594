#include "service/sent/records.hpp"

#include <algorithm>

#include "core/parts.hpp"
#include "service/lists/sources.hpp"
#include "storage/row_checksums.hpp"
#include "storage/tables/erasures.hpp"
#include "storage/tables/lessons.hpp"
#include "storage/tables/model_heads.hpp"
#include "storage/tables/owners.hpp"
#include "storage/tables/sent.hpp"

namespace thresher {
namespace {

constexpr std::size_t kSentRecordsPerTransaction = 200;

// Returns whether the record has changed.
bool change_sent_record(Transaction& transaction, const std::string& writer, const auto& change) {
  const SentRecord before = read_sent_record(transaction, writer);
  SentRecord after = before;
  change(after);
  if (after == before) return false;
  save_sent_record(transaction, after);
  return true;
}

std::vector<std::string> all_writers(Transaction& transaction) {
  std::vector<std::string> writers;
  for (const auto& [writer, checksum] : checksums_by_owner(transaction, kSentTable))
    writers.push_back(writer);
  return writers;
}

std::vector<std::string> all_writers(Store& store) {
  auto transaction = store.read();
  return all_writers(transaction);
}

bool change_sent_records(Store& store, std::span<const std::string> writers, const auto& change) {
  bool has_changed = false;
  for (const auto part : in_parts(writers, kSentRecordsPerTransaction)) {
    auto transaction = store.write();
    for (const std::string& writer : part) has_changed |= change_sent_record(transaction, writer, change);
    transaction.commit();
  }
  return has_changed;
}

// A user can write any address in From, so one that is known to be another user's gains nothing.
void add_names(Transaction& transaction, SentRecord& record, const SentMail& mail,
               const Identities& identities, const Owners& owners) {
  record.add_name(domain_name_of(record.writer), mail.time);
  const auto add_unless_foreign = [&](const std::string& name, const std::string& user) {
    const bool is_anothers =
        user != record.writer && (owners.contains(user) || has_sent_record(transaction, user));
    if (!is_anothers && !name.starts_with('@')) record.add_name(name, mail.time);
  };
  for (const std::string& address : mail.sent_as) {
    const std::string user = identities.user_of(address, owners);
    add_unless_foreign(user, user);
    add_unless_foreign(owner_named(address), user);
  }
  // With the owners, pat@elsewhere.example would stand for a local user called pat.
  const std::string answered = identities.user_of(mail.reply_to, {});
  if (!answered.empty()) add_unless_foreign(answered, answered);
}

SentMail without_own_recipients(SentMail mail, const std::set<std::string>& site_domains) {
  if (mail.recipients.size() > kMostPersonalRecipients) return mail;  // It must stay a circular.
  std::set<std::string> own{domain_name_of(mail.writer)};
  for (const std::string& address : mail.sent_as) own.insert(domain_name_of(address));
  std::erase_if(mail.recipients, [&](const std::string& address) {
    const std::string domain = domain_name_of(address);
    return own.contains(domain) || site_domains.contains(domain);
  });
  return mail;
}

void drop_erased(SentRecord& record, const ErasedUsers& erased) {
  if (erased.empty()) return;
  if (erased.user_behind(record.writer)) record = {.writer = record.writer};
  std::erase_if(record.names, [&](const auto& name) { return erased.user_behind(name.first).has_value(); });
}

}  // namespace

void remember_sent_mail(Transaction& transaction, std::span<const SentMail> mail, const Settings& settings,
                        Time time) {
  std::map<std::string, std::vector<const SentMail*>> by_writer;
  for (const SentMail& message : mail) {
    if (message.time + settings.keep_sent > time) by_writer[message.writer].push_back(&message);
  }
  if (by_writer.empty()) return;
  const HashKey key = hash_key(transaction);
  const Owners owners = stored_owners(transaction);
  const std::set<std::string> site_domains = domains_of_site(transaction, owners);
  const ErasedUsers erased = erased_users(transaction, time, settings.identities);
  for (const auto& entry : by_writer) {
    change_sent_record(transaction, entry.first, [&](SentRecord& record) {
      for (const SentMail* message : entry.second) {
        add_names(transaction, record, *message, settings.identities, owners);
        record.add(without_own_recipients(*message, site_domains), key);
      }
      record.expire(settings.keep_sent, time);
      drop_erased(record, erased);
    });
  }
}

void note_own_address(Transaction& transaction, const std::string& address, Time time) {
  for (const std::string& writer : writers_for(transaction, address)) {
    change_sent_record(transaction, writer,
                       [&](SentRecord& record) { record.add_name(domain_name_of(address), time); });
  }
}

Correspondence correspondence_of(const std::string& database, std::span<const std::string> users) {
  if (users.empty()) return {};
  Store store(database, Access::existing);
  auto transaction = store.read();
  Correspondence correspondence{.key = hash_key(transaction), .own_domains = stored_own_domains(transaction)};
  for (const std::string& user : users) {
    for (const std::string& writer : writers_for(transaction, user))
      correspondence.add(std::make_shared<const SentRecord>(read_sent_record(transaction, writer)));
  }
  return correspondence;
}

void expire_sent_mail(Store& store, const Settings& settings, Time time) {
  const bool is_off = settings.keep_sent == Duration::zero();
  const bool has_deleted = change_sent_records(store, all_writers(store), [&](SentRecord& record) {
    is_off ? record.forget_since(Time()) : record.expire(settings.keep_sent, time);
  });
  if (is_off && has_deleted) store.release_space();
}

void shrink_sent_mail(Store& store, std::int64_t bytes) {
  if (auto transaction = store.read(); sent_bytes(transaction) <= bytes) return;
  const std::vector<std::string> writers = all_writers(store);
  change_sent_records(store, writers, [&](SentRecord& record) { record.shrink_to(bytes / writers.size()); });
}

bool forget_sent_mail(Store& store, const std::string& user, Time since) {
  const std::set<std::string> writers = [&] {
    auto transaction = store.read();
    return writers_for(transaction, user);
  }();
  return change_sent_records(store, std::vector(writers.begin(), writers.end()),
                             [&](SentRecord& record) { record.forget_since(since); });
}

void forget_mail_to_junked_senders(Transaction& transaction, std::span<const Lesson> lessons) {
  std::map<std::string, std::map<FeatureId, Time>> junked_by;
  for (const Lesson& lesson : lessons) {
    if (lesson.label != Label::spam) continue;
    Time& last = junked_by[lesson.user][lesson.features.sender];
    last = std::max(last, lesson.time);
  }
  for (const auto& entry : junked_by) {
    const auto forget_in = [&](const auto& writers) {
      for (const std::string& writer : writers)
        change_sent_record(transaction, writer,
                           [&](SentRecord& record) { record.forget_recipients(entry.second); });
    };
    const bool is_admin = entry.first.empty();
    is_admin ? forget_in(all_writers(transaction)) : forget_in(writers_for(transaction, entry.first));
  }
}

void hand_over_sent_mail(Store& store, const std::string& from, const std::string& to) {
  auto transaction = store.write();
  SentRecord record = read_sent_record(transaction, from);
  if (record.is_empty() || has_sent_record(transaction, to)) return;
  record.writer = to;
  save_sent_record(transaction, record);
  save_sent_record(transaction, {.writer = from});
  transaction.commit();
}

Owners names_only_of(Transaction& transaction, const std::string& user) {
  Owners owners = stored_owners(transaction);
  owners.merge(users_with_lessons(transaction));  // Such a name is a user of its own.
  Owners names{user};
  for (const std::string& writer : writers_for(transaction, user)) {
    const auto is_users = [&](const auto& name) {
      return name.first == user || name.first == writer || name.first.starts_with('@');
    };
    if (!owners.contains(writer) &&
        std::ranges::all_of(read_sent_record(transaction, writer).names, is_users))
      names.insert(writer);
  }
  for (const auto& [name, used] : read_sent_record(transaction, user).names) {
    if (!name.starts_with('@') && !owners.contains(name) && writers_for(transaction, name).size() == 1)
      names.insert(name);
  }
  return names;
}

void erase_from_sent_mail(Transaction& transaction, const ErasedUsers& erased) {
  for (const std::string& writer : all_writers(transaction))
    change_sent_record(transaction, writer, [&](SentRecord& record) { drop_erased(record, erased); });
}

}  // namespace thresher
