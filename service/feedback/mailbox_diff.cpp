#include "service/feedback/mailbox_diff.hpp"

#include <xxhash.h>

#include <algorithm>

#include "service/feedback/recognise.hpp"
#include "storage/tables/owners.hpp"

namespace thresher {
namespace {

using Treatment = Change::Treatment;

constexpr std::size_t kMostJunkRemembered = 10'000;
// A user can make a folder and move this many messages into it before we have looked.
constexpr std::size_t kMostInFreshFolder = 10;
// Sync are daily at the least, and a record that is not renewed for a month is swept away.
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

  MailboxDiff diff(const Identify& identify, std::size_t import_share) {
    match_folders();
    for (const FolderDiff& folder : diff_.folders) {
      if (folder.record.role == FolderRole::junk) junk_folders_.push_back(&folder.folder);
    }
    compare_folders(true);
    find_lost_originals();
    compare_folders(false);
    recognise_renames();
    recognise_renumbered(diff_, identify);
    for (const FolderRecord& record : missing_) add_missing(record);
    for (const DeliveryId delivery : left_listed_junk_) diff_.renamed.erase(delivery);
    spare_folders_dragged_into_junk();
    recognise_passed_over(store_, diff_, settings_, time_);
    choose_import(Label::spam, import_share / 2);
    choose_import(Label::ham, import_share - import_share / 2);
    look_up_origins();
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
    const bool passes_for_view = folder.may_be_view && role == FolderRole::ordinary &&
                                 category_of_folder(folder.path, settings_.folders).empty();
    return passes_for_view ? FolderRole::neutral : role;
  }

  void match_folders() {
    auto stored = stored_folders();
    // A mailbox that could not be read yet has a record of its inbox alone.
    const bool is_first_sync =
        std::ranges::all_of(stored, [](const auto& pair) { return pair.second.importing; });
    Time last_sync = stored.empty() ? time_ : Time();
    for (const auto& [id, record] : stored) last_sync = std::max(last_sync, record.synced);
    std::vector<FolderRecord> added;
    std::set<FolderId> listed;
    for (Folder& folder : mailbox_.folders()) {
      const FolderRole role = role_of(folder);
      const auto id = hashed_id<FolderId>(folder.id, static_cast<std::int64_t>(id_of(name_)));
      if (!listed.insert(id).second) continue;
      auto known = stored.extract(id);
      if (!known)
        added.push_back(
            {.id = id, .role = role, .importing = is_first_sync, .synced = last_sync, .owner = name_.user});
      FolderDiff diff{
          .category = role == FolderRole::ordinary ? category_of_folder(folder.path, settings_.folders) : "",
          .record = known ? known.mapped() : added.back()};
      diff.last_sync = diff.record.synced;
      diff.is_listed =
          role != FolderRole::neutral || is_like_trash(folder.path, folder.special_use, settings_.folders);
      diff.is_new = diff.is_listed && !diff.record.importing && diff.record.stamp.empty();
      diff.needs_saving = !known || diff.record.owner != name_.user || diff.record.role != role ||
                          diff.record.synced + kRenewRecordsAfter < time_;
      diff.record.role = role;
      diff.record.owner = name_.user;
      diff.record.synced = time_;
      diff.folder = std::move(folder);
      diff_.folders.push_back(std::move(diff));
    }
    if (!added.empty()) record_folders(added);
    keeps_missing_ = !mailbox_.problems().empty();  // What is missing may only be out of sight.
    for (const auto& [id, record] : stored) missing_.push_back(record);
  }

  void record_folders(std::span<const FolderRecord> added) {
    auto transaction = store_.write();
    const auto stored = folders_of_mailbox(transaction, id_of(name_));
    for (const FolderRecord& record : added) {
      // Another node may have come first.
      if (std::ranges::count(stored, record.id, &FolderRecord::id) == 0) {
        save_folder(transaction, id_of(name_), record, false);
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
    const std::vector<DeliveryId> lost = diff_.losses.of_junk();
    if (lost.empty()) return;
    auto transaction = store_.read();
    for (const auto& [id, record] : find_messages(transaction, lost)) {
      if (record.state.is_copied_out) lost_originals_.insert(id);
    }
  }

  void look_up_origins() {
    for (FolderDiff& diff : diff_.folders) {
      for (Change& change : diff.changes) {
        if (change.treatment == Treatment::observe)
          change.origin = mailbox_.origin(diff.folder, change.message);
      }
    }
  }

  std::optional<Listing> list(const FolderDiff& diff) {
    // An empty listing clears what is recorded of a folder that the site has come to ignore.
    if (!diff.is_listed) return diff.record.stamp.empty() ? Listing() : Listing{.whole = true, .stamp = ""};
    const auto due = due_time(diff.record, settings_);
    const bool needs_all = diff.record.importing || diff.record.stamp == kListAgain ||
                           (due && *due <= time_) || !lost_originals_.empty();
    return mailbox_.changes(diff.folder, needs_all ? std::string_view() : diff.record.stamp);
  }

  std::vector<MessageCopy> recorded(FolderId folder, const Listing& listing) {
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

  bool has_passed_through_junk(const ListedMessage& message) const {
    return std::ranges::any_of(
        junk_folders_, [&](const Folder* junk) { return mailbox_.has_passed_through(*junk, message.name); });
  }

  void compare(FolderDiff& diff) {
    std::optional<Listing> listing = list(diff);
    if (!listing) {
      keeps_missing_ |= diff.is_new;  // It may be a missing folder under a new name.
      return;
    }
    if (listing->whole || diff.needs_saving) check_identity(diff);
    const std::vector<MessageCopy> seen = recorded(diff.record.id, *listing);
    std::set<CopyId> removed;
    for (const std::string& name : listing->removed) removed.insert(hashed_id<CopyId>(name));
    std::vector<bool> stays(seen.size());
    for (ListedMessage& message : listing->messages) {
      const auto id = hashed_id<CopyId>(message.name);
      const auto known = std::ranges::lower_bound(seen, id, {}, &MessageCopy::id);
      const bool is_new = known == seen.end() || known->id != id || removed.contains(id);
      // A keyword that came with the message is no decision, however late its name is listed.
      if (message.has_unknown_keyword && !message.flags.junk && (is_new || known->flags.not_junk)) {
        message.flags.not_junk = true;
      }
      if (known != seen.end() && known->id == id) {
        if (is_new && !stays[known - seen.begin()]) diff.returns.push_back(*known);
        stays[known - seen.begin()] = true;
      }
      is_new ? add_arrival(diff, std::move(message), id) : add_stay(diff, std::move(message), *known);
    }
    for (std::size_t i = 0; i < seen.size(); ++i) {
      if (!stays[i]) add_departure(diff, seen[i], seen.size());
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
    if (diff.is_replaced) vacated_.insert(diff.record.identity);
    diff.record.identity = identity;
    diff.needs_saving = true;
    newly_identified_.push_back(&diff);
  }

  void add_arrival(FolderDiff& diff, ListedMessage message, CopyId id) {
    message.arrival = mailbox_.arrival(diff.folder, message);
    const bool is_trash = diff.record.role == FolderRole::neutral;
    const bool was_in_junk = has_passed_through_junk(message);
    diff.changes.push_back({std::move(message), id,
                            diff.record.importing || is_trash ? Treatment::note : Treatment::observe, true,
                            was_in_junk});
  }

  void add_stay(FolderDiff& diff, ListedMessage message, const MessageCopy& known) {
    const bool has_lost_original = lost_originals_.contains(known.delivery);
    const bool may_teach = keywords_differ(known.flags, message.flags) || known.copied || has_lost_original ||
                           is_kept_long(known.kept_since, settings_, time_);
    if (!may_teach && known.flags == message.flags) return;
    const bool discards = message.flags.discarded && !known.flags.discarded;
    if (discards) diff_.losses.lose(diff.record.role, known);
    const bool is_opened = may_teach && diff.record.role != FolderRole::neutral;
    diff.changes.push_back({.message = std::move(message),
                            .id = known.id,
                            .treatment = is_opened ? Treatment::observe : Treatment::note,
                            .discards = discards,
                            .has_lost_original = has_lost_original});
  }

  // Mail that goes along with its folder is not given up.
  void add_departure(FolderDiff& diff, const MessageCopy& message, std::size_t folder_size) {
    diff.departures.push_back(message);
    if (diff.is_replaced) return note_possible_rename(diff.record.role, message, folder_size);
    if (diff.is_listed) diff_.losses.lose(diff.record.role, message);
    if (diff.record.role == FolderRole::junk) left_listed_junk_.insert(message.delivery);
  }

  // For servers on which a folder's identity does not outlast a rename.
  void note_possible_rename(FolderRole role, const MessageCopy& message, std::size_t folder_size) {
    if (role != FolderRole::junk || folder_size > kMostInFreshFolder) diff_.renamed.insert(message.delivery);
  }

  void recognise_renames() {
    if (newly_identified_.empty()) return;
    for (FolderDiff& diff : diff_.folders) {
      if (!diff.is_listed) check_identity(diff);  // A client makes Sent anew as soon as it is gone.
    }
    for (const FolderRecord& record : missing_) vacated_.insert(record.identity);
    for (FolderDiff* diff : newly_identified_) diff->is_renamed = vacated_.contains(diff->record.identity);
  }

  void add_missing(const FolderRecord& record) {
    const std::vector<MessageCopy> seen = recorded(record.id, {.whole = true});
    for (const MessageCopy& message : seen) note_possible_rename(record.role, message, seen.size());
    if (keeps_missing_) return;
    diff_.folders.push_back({.record = record, .is_gone = true, .needs_saving = true, .departures = seen});
  }

  // For the same servers. We may never have seen or opened the messages of a folder that was dragged into
  // Junk, so they are not matched one by one.
  void spare_folders_dragged_into_junk() {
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
        if (change.is_new && is_worth_importing(diff.record.role, change.message.flags,
                                                is_kept_long(change.message.arrival, settings_, time_),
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
      } else if (label == Label::spam && rank < kMostJunkRemembered) {
        candidates[rank]->treatment = Treatment::remember;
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
  std::vector<FolderRecord> missing_;  ///< Stored, and not listed.
  bool keeps_missing_ = false;
  std::set<std::int64_t> vacated_;  ///< The identities of folders that have lost their names.
  std::vector<FolderDiff*> newly_identified_;
  std::set<DeliveryId> left_listed_junk_;
  std::set<DeliveryId> lost_originals_;  ///< Their copies can be in any folder, so all are listed whole.
};

}  // namespace

bool came_full(const FolderDiff& folder) {
  return folder.new_folder_size > kMostInFreshFolder;
}

std::vector<CopyId> ids_of(std::span<const MessageCopy> messages) {
  std::vector<CopyId> ids(messages.size());
  std::ranges::transform(messages, ids.begin(), &MessageCopy::id);
  std::ranges::sort(ids);
  return ids;
}

MailboxId id_of(const MailboxName& name) {
  return hashed_id<MailboxId>(name.location);
}

DeliveryId delivery_id(const Delivery& delivery, MailboxId mailbox) {
  return DeliveryId{static_cast<std::int64_t>(delivery.fingerprint) ^ static_cast<std::int64_t>(mailbox)};
}

std::uint64_t fingerprint_of(DeliveryId delivery, MailboxId mailbox) {
  return static_cast<std::uint64_t>(delivery) ^ static_cast<std::uint64_t>(mailbox);
}

MailboxDiff diff_mailbox(Store& store, Mailbox& mailbox, const MailboxName& name, const Identify& identify,
                         const FeedbackSettings& settings, std::size_t import_share, Time time) {
  return Differ(store, mailbox, name, settings, time).diff(identify, import_share);
}

bool is_kept_long(std::optional<Time> kept_since, const FeedbackSettings& settings, Time time) {
  return kept_since && settings.kept_for > Duration::zero() && *kept_since + settings.kept_for <= time;
}

std::optional<Time> due_time(const FolderRecord& folder, const FeedbackSettings& settings) {
  constexpr int kListingsPerPeriod = 28;
  if (!folder.kept_since || settings.kept_for == Duration::zero()) return std::nullopt;
  return *folder.kept_since + settings.kept_for + settings.kept_for / kListingsPerPeriod;
}

}  // namespace thresher
