#include "service/feedback/renamed_user.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/classify/tuning.hpp"
#include "platform/log.hpp"
#include "service/learning/learn.hpp"
#include "service/lists/edit.hpp"
#include "service/sent/records.hpp"
#include "storage/tables/model_heads.hpp"

namespace thresher {
namespace {

// Two accounts can have the same UIDVALIDITY, and the same welcome message under the same UID.
constexpr std::size_t kFewestShared = 3;
constexpr std::size_t kMostCompared = 16;
// Some servers give all users one UIDVALIDITY, and comparing each with every other would take too long.
constexpr std::int64_t kMostOwnersOfIdentity = 8;

struct Comparison {
  std::size_t same = 0;
  std::size_t different = 0;
  FolderRecord latest;  ///< Of the compared folders, the one that was synced last.
};

// Compares the messages that have the same name in both folders.
void compare_folders(Store& store, FolderDiff& folder, MailboxId mailbox, const FolderRecord& other,
                     const ReadDeliveryIds& read_ids, Comparison& comparison) {
  std::map<CopyId, Change*> listed;
  for (Change& change : folder.changes) listed[change.id] = &change;
  std::vector<MessageCopy> known = [&] {
    auto transaction = store.read();
    return copies_in_folder(transaction, other.id);
  }();
  if (other.synced >= comparison.latest.synced) comparison.latest = other;
  std::erase_if(known, [&](const MessageCopy& copy) {
    return !listed.contains(copy.id) || copy.delivery == DeliveryId::none;
  });
  known.resize(std::min(known.size(), kMostCompared));
  if (known.empty()) return;
  std::vector<const ListedMessage*> messages(known.size());
  std::ranges::transform(known, messages.begin(),
                         [&](const MessageCopy& copy) { return &listed.at(copy.id)->message; });
  const std::vector<DeliveryId> deliveries = read_ids(folder.folder, messages);
  for (std::size_t i = 0; i < known.size(); ++i) {
    if (deliveries[i] == DeliveryId::none) continue;
    const bool is_same =
        fingerprint_of(deliveries[i], mailbox) == fingerprint_of(known[i].delivery, other.mailbox);
    ++(is_same ? comparison.same : comparison.different);
  }
}

void copy_records(Transaction& transaction, const FolderRecord& from, const FolderRecord& to) {
  const auto new_id = [&](DeliveryId id) {
    return delivery_id({.fingerprint = fingerprint_of(id, from.mailbox)}, to.mailbox);
  };
  std::vector<MessageCopy> copies = copies_in_folder(transaction, from.id);
  std::vector<DeliveryId> old_ids;
  for (MessageCopy& copy : copies) {
    if (copy.delivery == DeliveryId::none) continue;
    old_ids.push_back(copy.delivery);
    copy.delivery = new_id(copy.delivery);
  }
  MessageRecords messages;
  for (const auto& [id, message] : find_messages(transaction, old_ids)) messages[new_id(id)] = message;
  save_messages(transaction, messages);
  save_copies(transaction, to.id, copies);
  save_folder(transaction, to, true);
}

void delete_records(Transaction& transaction, MailboxId mailbox) {
  for (const FolderRecord& folder : folders_of_mailbox(transaction, mailbox)) {
    delete_copies(transaction, folder.id, ids_of(copies_in_folder(transaction, folder.id)), Time());
    delete_folder(transaction, folder.id);
  }
}

template <class Find, class Apply>
void hand_over_part(Store& store, std::span<const LessonKey> keys, const std::string& to, Find find,
                    Apply apply) {
  auto transaction = store.write();
  std::vector<LessonKey> new_keys;
  for (const LessonKey& key : keys) new_keys.push_back({key.digest, to});
  std::set<Digest> taken;
  for (const auto& lesson : find(transaction, new_keys)) taken.insert(lesson.digest);
  auto lessons = find(transaction, keys);
  std::erase_if(lessons, [&](const auto& lesson) { return taken.contains(lesson.digest); });
  for (auto& lesson : lessons) lesson.user = to;
  apply(transaction, hash_key(transaction), std::move(lessons), keys);
  transaction.commit();
}

}  // namespace

void recognise_moved_mailbox(Store& store, MailboxDiff& diff, const MailboxName& name, const Owners& present,
                             const ReadDeliveryIds& read_ids) {
  std::map<MailboxId, Comparison> candidates;
  for (FolderDiff& folder : diff.folders) {
    if (!folder.record.importing || folder.record.identity == 0 || folder.changes.empty()) continue;
    const auto others = [&]() -> std::vector<FolderRecord> {
      auto transaction = store.read();
      if (is_widely_shared(transaction, folder.record.identity, kMostOwnersOfIdentity)) return {};
      return folders_in_other_mailboxes(transaction, id_of(name), folder.record.identity);
    }();
    for (const FolderRecord& other : others) {
      if (other.owner != name.user && present.contains(other.owner)) continue;
      compare_folders(store, folder, id_of(name), other, read_ids, candidates[other.mailbox]);
    }
  }
  for (const auto& [mailbox, comparison] : candidates) {
    if (!comparison.latest.owner.empty() && comparison.same >= kFewestShared && comparison.different == 0)
      diff.former_mailboxes.push_back(comparison.latest);
  }
}

bool take_over_records(Store& store, const MailboxDiff& diff, const MailboxName& name) {
  if (diff.former_mailboxes.empty()) return false;
  const MailboxId from = std::ranges::max(diff.former_mailboxes, {}, &FolderRecord::synced).mailbox;
  const MailboxId to = id_of(name);
  std::map<FolderId, FolderId> new_ids;
  for (const FolderDiff& folder : diff.folders) new_ids[folder_id(folder.folder, from)] = folder.record.id;
  auto transaction = store.write();
  // Another node may have done this meanwhile.
  if (!std::ranges::all_of(folders_of_mailbox(transaction, to), &FolderRecord::importing)) return false;
  delete_records(transaction, to);
  for (const FolderRecord& old : folders_of_mailbox(transaction, from)) {
    FolderRecord record = old;
    // A folder that has gone is needed to recognise a rename, and any unused id will do for it.
    record.id = new_ids.contains(old.id)
                    ? new_ids.at(old.id)
                    : folder_id({.id = std::to_string(static_cast<std::int64_t>(old.id))}, to);
    record.mailbox = to;
    record.owner = name.user;
    if (!record.stamp.empty()) record.stamp = kListAgain;
    copy_records(transaction, old, record);
  }
  // The same user's records stay, since another node may still reach the mailbox at that location.
  for (const FolderRecord& former : diff.former_mailboxes) {
    if (former.owner != name.user) delete_records(transaction, former.mailbox);
  }
  transaction.commit();
  return true;
}

void hand_over_lessons(SourceContext& source, const std::string& from, const std::string& to) {
  Store& store = source.store;
  std::vector<LessonKey> singles;
  std::vector<LessonKey> others;
  std::vector<LessonKey> categories;
  {
    auto transaction = store.read();
    const std::vector<LessonKey> all = lessons_of_user(transaction, from, Time());
    for (const auto part : in_parts<const LessonKey>(all, kLessonsPerTransaction)) {
      for (const Lesson& lesson : find_lessons(transaction, part)) {
        (lesson.manner == Manner::singly ? singles : others).push_back(key_of(lesson));
      }
    }
    categories = category_lessons_of_user(transaction, from, Time());
  }
  const auto hand_over = [&](std::span<const LessonKey> keys, std::size_t most, auto find, auto apply) {
    for (const auto part : in_parts(keys, most)) {
      source.check_stop();
      hand_over_part(store, part, to, find, apply);
    }
  };
  // In a larger batch, these would count as given in bulk.
  hand_over(singles, kTuning.reliability.most_at_once, find_lessons, apply_lessons);
  hand_over(others, kLessonsPerTransaction, find_lessons, apply_lessons);
  hand_over(categories, kLessonsPerTransaction, find_category_lessons, apply_category_lessons);
  hand_over_sent_mail(store, from, to);
  hand_over_lists(store, from, to);
  if (singles.empty() && others.empty() && categories.empty()) return;
  log(Level::info,
      fmt::format("feedback: the mailbox of {} is now that of {}, and so are its lessons", from, to));
}

}  // namespace thresher
