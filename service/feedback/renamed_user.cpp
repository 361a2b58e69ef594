#include "service/feedback/renamed_user.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/classify/tuning.hpp"
#include "platform/log.hpp"
#include "service/learning/learn.hpp"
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
};

// Compares the messages that have the same name in both folders.
void compare_folders(Store& store, const FolderDiff& folder, MailboxId mailbox,
                     const std::pair<MailboxId, FolderRecord>& other, const ReadDeliveryIds& read_ids,
                     Comparison& comparison) {
  std::map<CopyId, const ListedMessage*> listed;
  for (const Change& change : folder.changes) listed[change.id] = &change.message;
  std::vector<MessageCopy> known = [&] {
    auto transaction = store.read();
    return copies_in_folder(transaction, other.second.id);
  }();
  std::erase_if(known, [&](const MessageCopy& copy) {
    return copy.delivery == DeliveryId::none || !listed.contains(copy.id);
  });
  known.resize(std::min(known.size(), kMostCompared));
  if (known.empty()) return;
  std::vector<const ListedMessage*> messages(known.size());
  std::ranges::transform(known, messages.begin(),
                         [&](const MessageCopy& copy) { return listed.at(copy.id); });
  const std::vector<DeliveryId> deliveries = read_ids(folder.folder, messages);
  for (std::size_t i = 0; i < known.size(); ++i) {
    if (deliveries[i] == DeliveryId::none) continue;
    const bool is_same =
        fingerprint_of(deliveries[i], mailbox) == fingerprint_of(known[i].delivery, other.first);
    ++(is_same ? comparison.same : comparison.different);
  }
}

// The present user who has most of the mailbox's messages under the same names, if there is exactly one.
std::optional<std::string> owner_of_copy(Store& store, const std::string& departed, MailboxId mailbox,
                                         const Owners& present) {
  auto transaction = store.read();
  if (lessons_of_user(transaction, departed, Time()).empty()) return std::nullopt;
  // Ids are hashes, so the lowest ones are a fair sample.
  std::map<CopyId, std::pair<FolderRole, MessageCopy>> sample;
  for (const FolderRecord& folder : folders_of_mailbox(transaction, mailbox)) {
    for (const MessageCopy& message : copies_in_folder(transaction, folder.id)) {
      if (folder.role != FolderRole::neutral) sample.try_emplace(message.id, folder.role, message);
      if (sample.size() > kMostCompared) sample.erase(std::prev(sample.end()));
    }
  }
  std::map<std::string, std::size_t> shared;
  for (const auto& [id, copy] : sample) {
    for (const std::string& owner : owners_of_message(transaction, copy.first, copy.second)) ++shared[owner];
  }
  const std::size_t fewest = std::max(kFewestShared, sample.size() * 3 / 4);
  std::erase_if(shared,
                [&](const auto& pair) { return !present.contains(pair.first) || pair.second < fewest; });
  return shared.size() == 1 ? std::optional(shared.begin()->first) : std::nullopt;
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

Owners former_names(Store& store, const MailboxDiff& diff, const MailboxName& name, const Owners& present,
                    const ReadDeliveryIds& read_ids) {
  std::map<std::string, Comparison> candidates;
  for (const FolderDiff& folder : diff.folders) {
    if (!folder.record.importing || folder.record.identity == 0 || folder.changes.empty()) continue;
    const auto others = [&]() -> std::vector<std::pair<MailboxId, FolderRecord>> {
      auto transaction = store.read();
      if (is_widely_shared(transaction, folder.record.identity, kMostOwnersOfIdentity)) return {};
      return folders_of_others(transaction, name.user, folder.record.identity);
    }();
    for (const auto& other : others) {
      if (present.contains(other.second.owner)) continue;
      compare_folders(store, folder, id_of(name), other, read_ids, candidates[other.second.owner]);
    }
  }
  Owners names;
  for (const auto& [owner, comparison] : candidates) {
    if (!owner.empty() && comparison.same >= kFewestShared && comparison.different == 0) names.insert(owner);
  }
  return names;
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
  if (singles.empty() && others.empty() && categories.empty()) return;
  log(Level::info,
      fmt::format("feedback: the mailbox of {} is now that of {}, and so are its lessons", from, to));
}

void DepartedUsers::hand_over(SourceContext& source, const Owners& present) {
  if (present == present_) return;
  const auto mailboxes = [&] {
    auto transaction = source.store.read();
    return mailboxes_of_owners(transaction);
  }();
  std::erase_if(checked_, [&](const std::string& owner) { return present.contains(owner); });
  for (const auto& [owner, mailbox] : mailboxes) {
    if (present.contains(owner) || checked_.contains(owner)) continue;
    source.check_stop();
    if (const auto new_owner = owner_of_copy(source.store, owner, mailbox, present))
      hand_over_lessons(source, owner, *new_owner);
    checked_.insert(owner);
  }
  present_ = present;
}

}  // namespace thresher
