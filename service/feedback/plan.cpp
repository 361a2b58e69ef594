#include "service/feedback/plan.hpp"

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
// Visits are daily at the least, and a record that is not renewed for a month is swept away.
constexpr std::chrono::hours kRenewRecordsAfter{12};

template <class Id>
Id hashed_id(std::string_view name, std::int64_t seed = 0) {
  return Id{static_cast<std::int64_t>(XXH3_64bits_withSeed(name.data(), name.size(), seed))};
}

bool keywords_differ(Marks one, Marks other) {
  return one.junk != other.junk || one.not_junk != other.not_junk;
}

class Planner {
 public:
  Planner(Store& store, Mailbox& mailbox, const MailboxName& name, const FeedbackSettings& settings,
          Time time)
      : store_(store), mailbox_(mailbox), name_(name), settings_(settings), time_(time) {}

  MailboxPlan plan(const Identify& identify, std::size_t import_share) {
    match_folders();
    for (const FolderPlan& folder : plan_.folders) {
      if (folder.record.role == FolderRole::junk) junk_folders_.push_back(&folder.folder);
    }
    compare_folders(true);
    find_lost_originals();
    compare_folders(false);
    recognise_renames();
    recognise_renumbered(plan_, identify);
    for (const FolderRecord& record : missing_) plan_missing(record);
    for (const TrailId trail : left_listed_junk_) plan_.renamed.erase(trail);
    spare_folders_dragged_into_junk();
    recognise_passed_over(store_, plan_, settings_, time_);
    choose_import(Label::spam, import_share / 2);
    choose_import(Label::ham, import_share - import_share / 2);
    look_up_origins();
    return std::move(plan_);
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
    const bool is_first_visit =
        std::ranges::all_of(stored, [](const auto& pair) { return pair.second.importing; });
    Time last_look = stored.empty() ? time_ : Time();
    for (const auto& [id, record] : stored) last_look = std::max(last_look, record.visited);
    std::vector<FolderRecord> added;
    std::set<FolderId> listed;
    for (Folder& folder : mailbox_.folders()) {
      const FolderRole role = role_of(folder);
      const auto id = hashed_id<FolderId>(folder.id, static_cast<std::int64_t>(id_of(name_)));
      if (!listed.insert(id).second) continue;
      auto known = stored.extract(id);
      if (!known)
        added.push_back(
            {.id = id, .role = role, .importing = is_first_visit, .visited = last_look, .owner = name_.user});
      FolderPlan plan{
          .category = role == FolderRole::ordinary ? category_of_folder(folder.path, settings_.folders) : "",
          .record = known ? known.mapped() : added.back()};
      plan.last_look = plan.record.visited;
      plan.is_listed =
          role != FolderRole::neutral || is_like_trash(folder.path, folder.special_use, settings_.folders);
      plan.is_new = plan.is_listed && !plan.record.importing && plan.record.stamp.empty();
      plan.needs_saving = !known || plan.record.owner != name_.user || plan.record.role != role ||
                          plan.record.visited + kRenewRecordsAfter < time_;
      plan.record.role = role;
      plan.record.owner = name_.user;
      plan.record.visited = time_;
      plan.folder = std::move(folder);
      plan_.folders.push_back(std::move(plan));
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
    for (FolderPlan& folder : plan_.folders) {
      if ((folder.record.role == FolderRole::junk) == of_junk) compare(folder);
    }
  }

  void find_lost_originals() {
    const std::vector<TrailId> lost = plan_.losses.of_junk();
    if (lost.empty()) return;
    auto transaction = store_.read();
    for (const auto& [id, record] : find_trails(transaction, lost)) {
      if (record.trail.is_copied_out) lost_originals_.insert(id);
    }
  }

  void look_up_origins() {
    for (FolderPlan& plan : plan_.folders) {
      for (Change& change : plan.changes) {
        if (change.treatment == Treatment::observe)
          change.origin = mailbox_.origin(plan.folder, change.message);
      }
    }
  }

  std::optional<Listing> list(const FolderPlan& plan) {
    // An empty listing clears what is recorded of a folder that the site has come to ignore.
    if (!plan.is_listed) return plan.record.stamp.empty() ? Listing() : Listing{.whole = true, .stamp = ""};
    const auto due = due_time(plan.record, settings_);
    const bool needs_all = plan.record.importing || plan.record.stamp == kListAgain ||
                           (due && *due <= time_) || !lost_originals_.empty();
    return mailbox_.changes(plan.folder, needs_all ? std::string_view() : plan.record.stamp);
  }

  std::vector<SeenMessage> recorded(FolderId folder, const Listing& listing) {
    std::vector<SeenId> ids;
    if (!listing.whole) {
      for (const ListedMessage& message : listing.messages) ids.push_back(hashed_id<SeenId>(message.name));
      for (const std::string& name : listing.removed) ids.push_back(hashed_id<SeenId>(name));
      if (ids.empty()) return {};
    }
    auto transaction = store_.read();
    return listing.whole ? seen_in_folder(transaction, folder)
                         : seen_in_folder(transaction, folder, std::move(ids));
  }

  bool has_passed_through_junk(const ListedMessage& message) const {
    return std::ranges::any_of(
        junk_folders_, [&](const Folder* junk) { return mailbox_.has_passed_through(*junk, message.name); });
  }

  void compare(FolderPlan& plan) {
    std::optional<Listing> listing = list(plan);
    if (!listing) {
      keeps_missing_ |= plan.is_new;  // It may be a missing folder under a new name.
      return;
    }
    if (listing->whole || plan.needs_saving) check_identity(plan);
    const std::vector<SeenMessage> seen = recorded(plan.record.id, *listing);
    std::set<SeenId> removed;
    for (const std::string& name : listing->removed) removed.insert(hashed_id<SeenId>(name));
    std::vector<bool> stays(seen.size());
    for (ListedMessage& message : listing->messages) {
      const auto id = hashed_id<SeenId>(message.name);
      const auto known = std::ranges::lower_bound(seen, id, {}, &SeenMessage::id);
      const bool is_new = known == seen.end() || known->id != id || removed.contains(id);
      // A keyword that came with the message is no decision, however late its name is listed.
      if (message.has_unknown_keyword && !message.marks.junk && (is_new || known->marks.not_junk)) {
        message.marks.not_junk = true;
      }
      if (known != seen.end() && known->id == id) {
        if (is_new && !stays[known - seen.begin()]) plan.returns.push_back(*known);
        stays[known - seen.begin()] = true;
      }
      is_new ? plan_arrival(plan, std::move(message), id) : plan_stay(plan, std::move(message), *known);
    }
    for (std::size_t i = 0; i < seen.size(); ++i) {
      if (!stays[i]) plan_departure(plan, seen[i], seen.size());
    }
    if (plan.is_new) plan.new_folder_size = listing->messages.size();
    plan.was_listed_whole = listing->whole;
    plan.needs_saving |= listing->whole || listing->stamp;
    if (listing->stamp) plan.record.stamp = *listing->stamp;
  }

  void check_identity(FolderPlan& plan) {
    const std::int64_t identity = mailbox_.identity(plan.folder);
    if (identity == 0 || identity == plan.record.identity) return;
    plan.is_replaced = plan.record.identity != 0;
    if (plan.is_replaced) vacated_.insert(plan.record.identity);
    plan.record.identity = identity;
    plan.needs_saving = true;
    newly_identified_.push_back(&plan);
  }

  void plan_arrival(FolderPlan& plan, ListedMessage message, SeenId id) {
    message.arrival = mailbox_.arrival(plan.folder, message);
    const bool is_trash = plan.record.role == FolderRole::neutral;
    const bool was_in_junk = has_passed_through_junk(message);
    plan.changes.push_back({std::move(message), id,
                            plan.record.importing || is_trash ? Treatment::note : Treatment::observe, true,
                            was_in_junk});
  }

  void plan_stay(FolderPlan& plan, ListedMessage message, const SeenMessage& known) {
    const bool has_lost_original = lost_originals_.contains(known.trail);
    const bool may_teach = keywords_differ(known.marks, message.marks) || known.copied || has_lost_original ||
                           is_kept_long(known.kept_since, settings_, time_);
    if (!may_teach && known.marks == message.marks) return;
    const bool discards = message.marks.discarded && !known.marks.discarded;
    if (discards) plan_.losses.lose(plan.record.role, known);
    const bool is_opened = may_teach && plan.record.role != FolderRole::neutral;
    plan.changes.push_back({.message = std::move(message),
                            .id = known.id,
                            .treatment = is_opened ? Treatment::observe : Treatment::note,
                            .discards = discards,
                            .has_lost_original = has_lost_original});
  }

  // Mail that goes along with its folder is not given up.
  void plan_departure(FolderPlan& plan, const SeenMessage& message, std::size_t folder_size) {
    plan.departures.push_back(message);
    if (plan.is_replaced) return note_possible_rename(plan.record.role, message, folder_size);
    if (plan.is_listed) plan_.losses.lose(plan.record.role, message);
    if (plan.record.role == FolderRole::junk) left_listed_junk_.insert(message.trail);
  }

  // For servers on which a folder's identity does not outlast a rename.
  void note_possible_rename(FolderRole role, const SeenMessage& message, std::size_t folder_size) {
    if (role != FolderRole::junk || folder_size > kMostInFreshFolder) plan_.renamed.insert(message.trail);
  }

  void recognise_renames() {
    if (newly_identified_.empty()) return;
    for (FolderPlan& plan : plan_.folders) {
      if (!plan.is_listed) check_identity(plan);  // A client makes Sent anew as soon as it is gone.
    }
    for (const FolderRecord& record : missing_) vacated_.insert(record.identity);
    for (FolderPlan* plan : newly_identified_) plan->is_renamed = vacated_.contains(plan->record.identity);
  }

  void plan_missing(const FolderRecord& record) {
    const std::vector<SeenMessage> seen = recorded(record.id, {.whole = true});
    for (const SeenMessage& message : seen) note_possible_rename(record.role, message, seen.size());
    if (keeps_missing_) return;
    plan_.folders.push_back({.record = record, .is_gone = true, .needs_saving = true, .departures = seen});
  }

  // For the same servers. We may never have seen or opened the messages of a folder that was dragged into
  // Junk, so they are not matched one by one.
  void spare_folders_dragged_into_junk() {
    const auto is_junk = [](const FolderRecord& record) { return record.role == FolderRole::junk; };
    if (std::ranges::all_of(missing_, is_junk)) return;
    std::size_t dragged = 0;  // Subfolders come along, however small.
    for (const FolderPlan& plan : plan_.folders) dragged += is_junk(plan.record) ? plan.new_folder_size : 0;
    if (dragged <= kMostInFreshFolder) return;
    for (FolderPlan& plan : plan_.folders) {
      plan.is_renamed |= plan.is_new && is_junk(plan.record);
    }
  }

  void choose_import(Label label, std::size_t most) {
    std::vector<Change*> candidates;
    for (FolderPlan& plan : plan_.folders) {
      if (!plan.record.importing || (plan.record.role == FolderRole::junk) != (label == Label::spam))
        continue;
      for (Change& change : plan.changes) {
        if (change.is_new && is_worth_importing(plan.record.role, change.message.marks,
                                                is_kept_long(change.message.arrival, settings_, time_),
                                                !plan.category.empty())) {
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
  MailboxPlan plan_;
  std::vector<const Folder*> junk_folders_;
  std::vector<FolderRecord> missing_;  ///< Stored, and not listed.
  bool keeps_missing_ = false;
  std::set<std::int64_t> vacated_;  ///< The identities of folders that have lost their names.
  std::vector<FolderPlan*> newly_identified_;
  std::set<TrailId> left_listed_junk_;
  std::set<TrailId> lost_originals_;  ///< Their copies can be in any folder, so all are listed whole.
};

}  // namespace

bool came_full(const FolderPlan& folder) {
  return folder.new_folder_size > kMostInFreshFolder;
}

std::vector<SeenId> ids_of(std::span<const SeenMessage> messages) {
  std::vector<SeenId> ids(messages.size());
  std::ranges::transform(messages, ids.begin(), &SeenMessage::id);
  std::ranges::sort(ids);
  return ids;
}

MailboxId id_of(const MailboxName& name) {
  return hashed_id<MailboxId>(name.location);
}

TrailId trail_of(const Delivery& delivery, MailboxId mailbox) {
  return TrailId{static_cast<std::int64_t>(delivery.fingerprint) ^ static_cast<std::int64_t>(mailbox)};
}

std::uint64_t fingerprint_of(TrailId trail, MailboxId mailbox) {
  return static_cast<std::uint64_t>(trail) ^ static_cast<std::uint64_t>(mailbox);
}

MailboxPlan plan_visit(Store& store, Mailbox& mailbox, const MailboxName& name, const Identify& identify,
                       const FeedbackSettings& settings, std::size_t import_share, Time time) {
  return Planner(store, mailbox, name, settings, time).plan(identify, import_share);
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
