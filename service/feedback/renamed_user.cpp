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
  std::vector<Change*> known;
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
  std::erase_if(known, [&](const MessageCopy& copy) { return !listed.contains(copy.id); });
  for (const MessageCopy& copy : known) {
    if (!copy.kept_since) comparison.known.push_back(listed.at(copy.id));
  }
  std::erase_if(known, [](const MessageCopy& copy) { return copy.delivery == DeliveryId::none; });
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
  std::map<std::string, Comparison> candidates;
  for (FolderDiff& folder : diff.folders) {
    if (!folder.record.importing || folder.record.identity == 0 || folder.changes.empty()) continue;
    const auto others = [&]() -> std::vector<FolderRecord> {
      auto transaction = store.read();
      if (is_widely_shared(transaction, folder.record.identity, kMostOwnersOfIdentity)) return {};
      return folders_in_other_mailboxes(transaction, id_of(name), folder.record.identity);
    }();
    for (const FolderRecord& other : others) {
      if (other.owner != name.user && present.contains(other.owner)) continue;
      compare_folders(store, folder, id_of(name), other, read_ids, candidates[other.owner]);
    }
  }
  for (const auto& [owner, comparison] : candidates) {
    if (owner.empty() || comparison.same < kFewestShared || comparison.different > 0) continue;
    if (owner != name.user) diff.former_owners.insert(owner);
    for (Change* change : comparison.known) change->was_known = true;
  }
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

}  // namespace thresher
