#include "service/feedback/mailbox_diff.hpp"

#include <xxhash.h>

#include <algorithm>

#include "service/feedback/recognise.hpp"
#include "service/feedback/renamed_user.hpp"
#include "storage/tables/erasures.hpp"
#include "storage/tables/owners.hpp"

namespace thresher {
namespace {

constexpr std::size_t kMostJunkIdentified = 10'000;
// A user can make a folder and move this many messages into it before we have looked.
constexpr std::size_t kMostInFreshFolder = 10;
// A mailbox is synced at least daily, and a record that is not renewed for a month is pruned.
constexpr std::chrono::hours kRenewRecordsAfter{12};

template <class Id>
Id hashed_id(std::string_view name, std::int64_t seed = 0) {
  return Id{static_cast<std::int64_t>(XXH3_64bits_withSeed(name.data(), name.size(), seed))};
}

bool keywords_differ(MessageFlags one, MessageFlags other) {
  return one.junk != other.junk || one.not_junk != other.not_junk;
}

class Differ {
 public:
  Differ(Store& store, Mailbox& mailbox, const MailboxName& name, const FeedbackSettings& settings, Time time)
      : store_(store), mailbox_(mailbox), name_(name), settings_(settings), time_(time) {}

  MailboxDiff run(const Owners& present, const ReadDeliveryIds& read_ids, std::size_t import_share) {
    match_folders();
    for (const FolderDiff& folder : diff_.folders) {
      if (folder.record.role == FolderRole::junk) junk_folders_.push_back(&folder.folder);
    }
    // What has left Junk decides how much of the other folders must be listed.
    compare_folders(true);
    find_lost_originals();
    compare_folders(false);
    recognise_renames();
    recognise_renumbered(diff_, read_ids);
    for (const FolderRecord& record : missing_) add_missing(record);
    // What has left a Junk folder that is still there was rescued, whichever folders have vanished.
    for (const DeliveryId delivery : left_remaining_junk_) diff_.in_vanished_folders.erase(delivery);
    recognise_folders_dragged_into_junk();
    recognise_beyond_import(store_, diff_, settings_.kept_for, time_);
    recognise_moved_mailbox(store_, diff_, name_, present, read_ids);
    choose_import(Label::spam, import_share / 2);
    choose_import(Label::ham, import_share - import_share / 2);
    for (FolderDiff& folder : diff_.folders) finish(folder);
    return std::move(diff_);
  }

 private:
  std::map<FolderId, FolderRecord> stored_folders() {
    std::map<FolderId, FolderRecord> stored;
    auto transaction = store_.read();
    for (FolderRecord& record : folders_of_mailbox(transaction, id_of(name_)))
      stored[record.id] = std::move(record);
    return stored;
  }

  FolderRole role_of(const Folder& folder) const {
    const FolderRole role = role_of_folder(folder.path, folder.special_use, settings_.folders);
    const bool is_view = folder.may_be_view && role == FolderRole::ordinary &&
                         category_of_folder(folder.path, settings_.folders).empty();
    return is_view ? FolderRole::neutral : role;
  }

  void match_folders() {
    auto stored = stored_folders();
    // A mailbox that could not be read before has only its inbox on record, and that is still importing.
    const bool is_first_sync =
        std::ranges::all_of(stored, [](const auto& pair) { return pair.second.importing; });
    Time last_sync = stored.empty() ? time_ : Time();
    for (const auto& [id, record] : stored) last_sync = std::max(last_sync, record.synced);
    std::vector<FolderRecord> added;
    std::set<FolderId> listed;
    for (Folder& folder : mailbox_.folders()) {
      const FolderRole role = role_of(folder);
      const FolderId id = folder_id(folder, id_of(name_));
      if (!listed.insert(id).second) continue;
      auto known = stored.extract(id);
      if (!known)
        added.push_back({.id = id,
                         .role = role,
                         .importing = is_first_sync,
                         .synced = last_sync,
                         .owner = name_.user,
                         .mailbox = id_of(name_)});
      FolderDiff diff{
          .category = role == FolderRole::ordinary ? category_of_folder(folder.path, settings_.folders) : "",
          .record = known ? known.mapped() : added.back()};
      diff.last_sync = diff.record.synced;
      diff.is_followed =
          role != FolderRole::neutral || is_like_trash(folder.path, folder.special_use, settings_.folders);
      take_sent_stamp(diff, folder);
      diff.is_new = diff.is_followed && !diff.record.importing && diff.record.stamp.empty();
      diff.needs_saving = !known || diff.record.owner != name_.user || diff.record.role != role ||
                          diff.record.synced + kRenewRecordsAfter < time_;
      diff.record.role = role;
      diff.record.owner = name_.user;
      diff.record.synced = time_;
      diff.folder = std::move(folder);
      diff_.folders.push_back(std::move(diff));
    }
    if (!added.empty()) record_folders(added);
    keeps_missing_ = !mailbox_.problems().empty();  // A missing folder may only be unreadable.
    for (const auto& [id, record] : stored) missing_.push_back(record);
  }

  void take_sent_stamp(FolderDiff& diff, const Folder& folder) const {
    std::string stamp;
    if (diff.record.stamp.starts_with(kSentStampPrefix))
      stamp = std::exchange(diff.record.stamp, {}).substr(kSentStampPrefix.size());
    if (!diff.is_followed && is_sent_folder(folder.path, folder.special_use, settings_.folders))
      diff.sent_stamp = std::move(stamp);
  }

  void record_folders(std::span<const FolderRecord> added) {
    auto transaction = store_.write();
    require_not_erased(transaction, name_.user, time_);
    const auto stored = folders_of_mailbox(transaction, id_of(name_));
    for (const FolderRecord& record : added) {
      // Another node may have added it meanwhile.
      if (std::ranges::count(stored, record.id, &FolderRecord::id) == 0) {
        save_folder(transaction, record, false);
      }
    }
    note_owner(transaction, name_.user, time_);
    transaction.commit();
  }

  void compare_folders(bool of_junk) {
    for (FolderDiff& folder : diff_.folders) {
      if ((folder.record.role == FolderRole::junk) == of_junk) compare(folder);
    }
  }

  void find_lost_originals() {
    const std::vector<DeliveryId> lost = diff_.removals.from_junk();
    if (lost.empty()) return;
    auto transaction = store_.read();
    for (const auto& [id, record] : find_messages(transaction, lost)) {
      if (record.state.is_copied_out) lost_originals_.insert(id);
    }
  }

  void finish(FolderDiff& diff) {
    for (Change& change : diff.changes) {
      if (change.treatment == Treatment::may_teach)
        change.is_restored = mailbox_.is_restored(diff.folder, change.message);
    }
    std::ranges::sort(diff.changes, {}, [&](const Change& change) {
      return std::pair(phase_of(change, diff.record.role),
                       -seconds_of(change.message.arrival.value_or(Time())));
    });
  }

  std::optional<Listing> list(const FolderDiff& diff) {
    // An empty listing clears the record of a folder that was followed until the settings changed.
    if (!diff.is_followed) return diff.record.stamp.empty() ? Listing() : Listing{.whole = true, .stamp = ""};
    const auto due = due_time(diff.record, settings_.kept_for);
    // The copy of a lost original can be in any folder.
    const bool needs_all = diff.record.importing || diff.record.stamp == kListAgain ||
                           (due && *due <= time_) || !lost_originals_.empty();
    return mailbox_.changes(diff.folder, needs_all ? std::string_view() : diff.record.stamp);
  }

  std::vector<MessageCopy> stored_copies(FolderId folder, const Listing& listing) {
    std::vector<CopyId> ids;
    if (!listing.whole) {
      for (const ListedMessage& message : listing.messages) ids.push_back(hashed_id<CopyId>(message.name));
      for (const std::string& name : listing.removed) ids.push_back(hashed_id<CopyId>(name));
      if (ids.empty()) return {};
    }
    auto transaction = store_.read();
    return listing.whole ? copies_in_folder(transaction, folder)
                         : copies_in_folder(transaction, folder, std::move(ids));
  }

  void compare(FolderDiff& diff) {
    std::optional<Listing> listing = list(diff);
    if (!listing) {
      keeps_missing_ |= diff.is_new;  // It may be a missing folder under a new name.
      return;
    }
    if (listing->whole || diff.needs_saving) check_identity(diff);
    const std::vector<MessageCopy> copies = stored_copies(diff.record.id, *listing);
    std::set<CopyId> removed;
    for (const std::string& name : listing->removed) removed.insert(hashed_id<CopyId>(name));
    std::vector<bool> stays(copies.size());
    for (ListedMessage& message : listing->messages) {
      const auto id = hashed_id<CopyId>(message.name);
      const auto known = std::ranges::lower_bound(copies, id, {}, &MessageCopy::id);
      const bool is_new = known == copies.end() || known->id != id || removed.contains(id);
      // The unknown keyword may turn out to be NotJunk. Assuming so now keeps it from looking newly set then.
      if (message.flags.has_unknown_keyword && !message.flags.junk && (is_new || known->flags.not_junk)) {
        message.flags.not_junk = true;
      }
      if (known != copies.end() && known->id == id) {
        if (is_new && !stays[known - copies.begin()]) diff.returns.push_back(*known);
        stays[known - copies.begin()] = true;
      }
      is_new ? add_arrival(diff, std::move(message), id) : add_if_changed(diff, std::move(message), *known);
    }
    for (std::size_t i = 0; i < copies.size(); ++i) {
      if (!stays[i]) add_departure(diff, copies[i], copies.size());
    }
    if (diff.is_new) diff.new_folder_size = listing->messages.size();
    diff.was_listed_whole = listing->whole;
    diff.needs_saving |= listing->whole || listing->stamp;
    if (listing->stamp) diff.record.stamp = *listing->stamp;
  }

  void check_identity(FolderDiff& diff) {
    const std::int64_t identity = mailbox_.identity(diff.folder);
    if (identity == 0 || identity == diff.record.identity) return;
    diff.is_replaced = diff.record.identity != 0;
    if (diff.is_replaced) lost_names_.insert(diff.record.identity);
    diff.record.identity = identity;
    diff.needs_saving = true;
    newly_identified_.push_back(&diff);
  }

  void add_arrival(FolderDiff& diff, ListedMessage message, CopyId id) {
    message.arrival = mailbox_.arrival(diff.folder, message);
    const bool may_teach = !diff.record.importing && diff.record.role != FolderRole::neutral;
    const bool passed_through_junk = std::ranges::any_of(
        junk_folders_, [&](const Folder* junk) { return mailbox_.has_passed_through(*junk, message.name); });
    diff.changes.push_back({.message = std::move(message),
                            .id = id,
                            .treatment = may_teach ? Treatment::may_teach : Treatment::record_only,
                            .is_new = true,
                            .passed_through_junk = passed_through_junk});
  }

  void add_if_changed(FolderDiff& diff, ListedMessage message, const MessageCopy& known) {
    const bool has_lost_original = lost_originals_.contains(known.delivery);
    const bool is_undeleted = known.flags.discarded && !message.flags.discarded &&
                              known.delivery != DeliveryId::none && diff.record.role != FolderRole::junk;
    const bool may_teach = keywords_differ(known.flags, message.flags) || known.copied_at || is_undeleted ||
                           has_lost_original || is_kept_long(known.kept_since, settings_.kept_for, time_);
    if (!may_teach && known.flags == message.flags) return;
    const bool is_newly_discarded = message.flags.discarded && !known.flags.discarded;
    if (is_newly_discarded) diff_.removals.remove(diff.record.role, known);
    const bool is_opened = may_teach && diff.record.role != FolderRole::neutral;
    diff.changes.push_back({.message = std::move(message),
                            .id = known.id,
                            .treatment = is_opened ? Treatment::may_teach : Treatment::record_only,
                            .is_newly_discarded = is_newly_discarded,
                            .is_undeleted = is_undeleted,
                            .has_lost_original = has_lost_original});
  }

  // Mail that goes along with its whole folder does not count as removed.
  void add_departure(FolderDiff& diff, const MessageCopy& message, std::size_t folder_size) {
    diff.departures.push_back(message);
    if (diff.is_replaced) return note_vanished(diff.record.role, message, folder_size);
    if (diff.is_followed) diff_.removals.remove(diff.record.role, message);
    if (diff.record.role == FolderRole::junk) left_remaining_junk_.insert(message.delivery);
  }

  // On some servers a renamed folder gets a new identity, so only its messages show the rename.
  void note_vanished(FolderRole role, const MessageCopy& message, std::size_t folder_size) {
    if (role != FolderRole::junk || folder_size > kMostInFreshFolder)
      diff_.in_vanished_folders.insert(message.delivery);
  }

  void recognise_renames() {
    if (newly_identified_.empty()) return;
    for (FolderDiff& diff : diff_.folders) {
      if (!diff.is_followed) check_identity(diff);  // When Sent is renamed, a client makes a new one at once.
    }
    for (const FolderRecord& record : missing_) lost_names_.insert(record.identity);
    for (FolderDiff* diff : newly_identified_) diff->is_renamed = lost_names_.contains(diff->record.identity);
  }

  void add_missing(const FolderRecord& record) {
    const std::vector<MessageCopy> copies = stored_copies(record.id, {.whole = true});
    for (const MessageCopy& message : copies) note_vanished(record.role, message, copies.size());
    if (keeps_missing_) return;
    diff_.folders.push_back({.record = record, .is_gone = true, .needs_saving = true, .departures = copies});
  }

  // On those servers, a folder that is dragged into Junk may hold only mail that we have never opened. So if
  // a folder is missing while new ones under Junk hold much mail, they count as renamed.
  void recognise_folders_dragged_into_junk() {
    const auto is_junk = [](const FolderRecord& record) { return record.role == FolderRole::junk; };
    if (std::ranges::all_of(missing_, is_junk)) return;
    std::size_t dragged = 0;  // Subfolders come along, however small.
    for (const FolderDiff& diff : diff_.folders) dragged += is_junk(diff.record) ? diff.new_folder_size : 0;
    if (dragged <= kMostInFreshFolder) return;
    for (FolderDiff& diff : diff_.folders) {
      diff.is_renamed |= diff.is_new && is_junk(diff.record);
    }
  }

  void choose_import(Label label, std::size_t most) {
    std::vector<Change*> candidates;
    for (FolderDiff& diff : diff_.folders) {
      if (!diff.record.importing || (diff.record.role == FolderRole::junk) != (label == Label::spam))
        continue;
      for (Change& change : diff.changes) {
        if (change.is_new &&
            is_worth_importing(diff.record.role, change.message.flags,
                               is_kept_long(change.message.arrival, settings_.kept_for, time_),
                               !diff.category.empty())) {
          candidates.push_back(&change);
        }
      }
    }
    std::ranges::sort(candidates, std::greater(),
                      [](const Change* change) { return std::pair(*change->message.arrival, change->id); });
    for (std::size_t rank = 0; rank < candidates.size(); ++rank) {
      if (rank < most) {
        candidates[rank]->treatment = Treatment::import;
      } else if (label == Label::spam && rank < kMostJunkIdentified) {
        candidates[rank]->treatment = Treatment::identify_only;
      }
    }
  }

  Store& store_;
  Mailbox& mailbox_;
  const MailboxName& name_;
  const FeedbackSettings& settings_;
  Time time_;
  MailboxDiff diff_;
  std::vector<const Folder*> junk_folders_;
  std::vector<FolderRecord> missing_;  ///< The folders that are on record but not in the mailbox.
  bool keeps_missing_ = false;         ///< Their records stay for now.
  std::set<std::int64_t> lost_names_;  ///< The identities of folders that have lost their names.
  std::vector<FolderDiff*> newly_identified_;
  std::set<DeliveryId> left_remaining_junk_;
  std::set<DeliveryId> lost_originals_;  ///< They were copied out of Junk, and have now left it.
};

}  // namespace

Phase phase_of(const Change& change, FolderRole role) {
  enum { kEarlyJunk, kUsual, kLateJunk, kOpenedDiscard, kUnopenedDiscard };
  // Like a departure, a new deleted flag is the evidence of a move, so it is stored after all arrivals.
  if (change.is_newly_discarded) {
    return {Treatment::may_teach,
            change.treatment == Treatment::record_only ? kUnopenedDiscard : kOpenedDiscard};
  }
  if (role != FolderRole::junk) return {change.treatment, kUsual};
  // A message that is both in Junk and elsewhere must end as spam. So Junk comes first in the import, where
  // the first lesson stays, and last afterwards, where the last one does. But a copy in Junk that is flagged
  // as deleted comes first, because a rescue by COPY leaves one behind.
  const bool is_late = change.treatment == Treatment::may_teach && !change.message.flags.discarded;
  return {change.treatment, is_late ? kLateJunk : kEarlyJunk};
}

bool appeared_full(const FolderDiff& folder) {
  return folder.new_folder_size > kMostInFreshFolder;
}

std::vector<CopyId> ids_of(std::span<const MessageCopy> copies) {
  std::vector<CopyId> ids(copies.size());
  std::ranges::transform(copies, ids.begin(), &MessageCopy::id);
  std::ranges::sort(ids);
  return ids;
}

MailboxId id_of(const MailboxName& name) {
  return hashed_id<MailboxId>(name.location);
}

FolderId folder_id(const Folder& folder, MailboxId mailbox) {
  return hashed_id<FolderId>(folder.id, static_cast<std::int64_t>(mailbox));
}

DeliveryId delivery_id(const Delivery& delivery, MailboxId mailbox) {
  return DeliveryId{static_cast<std::int64_t>(delivery.fingerprint) ^ static_cast<std::int64_t>(mailbox)};
}

std::uint64_t fingerprint_of(DeliveryId delivery, MailboxId mailbox) {
  return static_cast<std::uint64_t>(delivery) ^ static_cast<std::uint64_t>(mailbox);
}

MailboxDiff diff_mailbox(Store& store, Mailbox& mailbox, const MailboxName& name, const Owners& present,
                         const ReadDeliveryIds& read_ids, const FeedbackSettings& settings,
                         std::size_t import_share, Time time) {
  return Differ(store, mailbox, name, settings, time).run(present, read_ids, import_share);
}

std::optional<Time> due_time(const FolderRecord& folder, Duration kept_for) {
  constexpr int kListingsPerPeriod = 28;
  if (!folder.kept_since || kept_for == Duration::zero()) return std::nullopt;
  return *folder.kept_since + kept_for + kept_for / kListingsPerPeriod;
}

}  // namespace thresher
