#pragma once

#include <set>

#include "config/feedback_settings.hpp"
#include "core/feedback/delivery.hpp"
#include "core/feedback/identity.hpp"
#include "mailbox/mailbox.hpp"
#include "service/feedback/removals.hpp"
#include "storage/tables/folders.hpp"

namespace thresher {

struct MailboxName {
  std::string location;  ///< A path or a URL, which never changes.
  std::string user;
};

MailboxId id_of(const MailboxName& name);
FolderId folder_id(const Folder& folder, MailboxId mailbox);
DeliveryId delivery_id(const Delivery& delivery, MailboxId mailbox);
/// The reverse: the `Delivery::fingerprint` from which the id was made.
std::uint64_t fingerprint_of(DeliveryId delivery, MailboxId mailbox);

/// What a sync does with a change. It handles them in this order, so that an import which is cut short
/// resumes with the same messages.
enum class Treatment {
  record_only,    ///< Its flags are recorded, and it is not opened.
  identify_only,  ///< It is old Junk beyond the import. Its headers are read, so that a later rescue shows.
  import,
  may_teach,
};

/// A message that has arrived in a folder, has new flags, or is due to be put to the rules again.
struct Change {
  ListedMessage message;
  CopyId id{};
  Treatment treatment = Treatment::may_teach;
  bool is_new = false;              ///< It has arrived. If so, `message.arrival` is set.
  std::optional<CopyId> replaces;   ///< It only has a new UID or file name, and this was its old one.
  bool is_newly_discarded = false;  ///< It has just been flagged as deleted.
  bool is_undeleted = false;        ///< It has just lost that flag outside Junk, and so arrives again.
  bool has_lost_original = false;   ///< It was copied out of Junk, and the original has now been removed.

  // These are as in `FolderEvent`.
  bool is_restored = false;
  bool passed_through_junk = false;
  bool may_be_from_unopened = false;
  bool may_be_beyond_import = false;
  bool may_be_unmoved = false;
};

using Phase = std::pair<Treatment, int>;
/// A sync handles the changes of all folders in the order of their phases.
Phase phase_of(const Change& change, FolderRole role);

/// How one folder differs from our record of it.
struct FolderDiff {
  Folder folder;
  std::string category;
  FolderRecord record;       ///< As it should be stored once the sync is done.
  Time last_sync;            ///< Of this folder, or of its mailbox if the folder is new.
  bool is_followed = true;   ///< Its messages are recorded. Of neutral folders, only Trash and its like are.
  bool is_gone = false;      ///< It is on record, but no longer in the mailbox.
  bool is_new = false;       ///< It has appeared since the import, and no sync has finished with it yet.
  bool is_replaced = false;  ///< Another folder has taken its name.
  bool is_renamed = false;   ///< We knew it by another name.
  std::size_t new_folder_size = 0;  ///< How many messages it holds, if it is new.
  /// Set for a Sent folder, which is listed apart from the diff. It is from the last such listing.
  std::optional<std::string> sent_stamp;
  bool was_listed_whole = false;
  bool needs_saving = false;
  std::vector<Change> changes;  ///< By phase, and newest first within one.
  std::vector<MessageCopy> departures;
  std::vector<MessageCopy> returns;  ///< They have left and come back, so they are among the changes too.
};

/// Whether the folder is new and already holds much mail, as when it has been renamed.
bool appeared_full(const FolderDiff& folder);

/// How a mailbox differs from our record of it.
struct MailboxDiff {
  std::vector<FolderDiff> folders;
  Removals removals;
  /// The messages of folders that are gone or replaced. In a new folder, they show that it was renamed.
  std::set<DeliveryId> in_vanished_folders;
  /// If the mailbox has been moved or renamed, this has a folder from each of our earlier records of it.
  std::vector<FolderRecord> former_mailboxes;
};

/// Reads the messages' headers. One that cannot be read gets `DeliveryId::none`.
using ReadDeliveryIds =
    std::function<std::vector<DeliveryId>(const Folder&, std::span<const ListedMessage* const>)>;

/// Compares a mailbox with our record of it. It opens only messages that may be known ones under new names,
/// and writes only the records of new folders. In a new mailbox, it picks up to `import_share` messages to
/// import, half of each label and newest first. `present` is the users who have a mailbox now.
MailboxDiff diff_mailbox(Store& store, Mailbox& mailbox, const MailboxName& name, const Owners& present,
                         const ReadDeliveryIds& read_ids, const FeedbackSettings& settings,
                         std::size_t import_share, Time time);

/// Stored as a folder's stamp, this makes the next sync list all of it.
inline constexpr std::string_view kListAgain = "again";

/// Comes before a `sent_stamp` in the folder's record, so that it is not taken for that of a followed folder.
inline constexpr std::string_view kSentStampPrefix = "sent ";

/// When to list a folder for its kept mail. That is up to a few hours late, so that one listing serves many.
std::optional<Time> due_time(const FolderRecord& folder, Duration kept_for);

/// Returns them sorted.
std::vector<CopyId> ids_of(std::span<const MessageCopy> copies);

}  // namespace thresher
