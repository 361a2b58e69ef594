#pragma once

#include <set>

#include "config/feedback_settings.hpp"
#include "core/feedback/delivery.hpp"
#include "mailbox/mailbox.hpp"
#include "service/feedback/losses.hpp"
#include "storage/tables/folders.hpp"

namespace thresher {

/// A message that differs from our record of it.
struct Change {
  /// In the order in which they are dealt with. An import that is cut short then resumes with the
  /// same messages.
  enum class Treatment {
    note,      ///< Its flags are recorded, and it is not opened.
    remember,  ///< Old Junk beyond the import: it teaches only if it is taken out.
    import,
    observe,  ///< It may teach.
  };

  ListedMessage message;
  CopyId id{};
  Treatment treatment = Treatment::observe;
  bool is_new = false;                ///< If so, `message.arrival` is set.
  bool was_in_junk = false;           ///< It left Junk before we had seen it there.
  bool was_passed_over = false;       ///< Mail delivered at the same time lies unopened in such a folder.
  bool was_passed_over_here = false;  ///< It does in this very folder.
  std::optional<CopyId> replaces;     ///< The name that the same message had in the same folder.
  bool discards = false;              ///< It has just been flagged as deleted.
  bool has_lost_original = false;     ///< It was copied out of Junk, which has now given it up.
  FileOrigin origin = FileOrigin::unknown;  ///< Looked up only if it may teach.
};

struct FolderDiff {
  Folder folder;
  std::string category;
  FolderRecord record;       ///< As it should be once all is done.
  Time last_sync;            ///< When we are last known to have looked at it, or else at its mailbox.
  bool is_gone = false;      ///< Its records are to be deleted, once they have served to recognise a rename.
  bool is_new = false;       ///< It has appeared since the import, and no sync has finished with it yet.
  bool is_listed = true;     ///< Of neutral folders, only those like Trash are.
  bool is_replaced = false;  ///< Another folder has taken its name.
  bool is_renamed = false;   ///< It is one that we knew by another name.
  std::size_t new_folder_size = 0;
  bool was_listed_whole = false;
  bool needs_saving = false;
  std::vector<MessageCopy> returns;  ///< They have left and come back, so they are among the changes too.
  std::vector<MessageCopy> departures;
  std::vector<Change> changes;
};

/// How a mailbox differs from our record of it.
struct MailboxDiff {
  std::vector<FolderDiff> folders;
  Losses losses;
  /// Messages of folders that may have been renamed, unless they have left a Junk folder that is still there.
  std::set<DeliveryId> renamed;
  /// Marked spam that this sync has so far been the first to see, in an ordinary folder.
  std::set<DeliveryId> newcomers;
};

/// In place of a folder's stamp, this has the next sync list all of it.
inline constexpr std::string_view kListAgain = "again";

struct MailboxName {
  std::string location;  ///< Names it for good: a path or a URL.
  std::string user;
};

/// Whether the folder is new and already holds much mail, as when it has been renamed.
bool came_full(const FolderDiff& folder);

/// Sorted.
std::vector<CopyId> ids_of(std::span<const MessageCopy> messages);

MailboxId id_of(const MailboxName& name);

DeliveryId delivery_id(const Delivery& delivery, MailboxId mailbox);
std::uint64_t fingerprint_of(DeliveryId delivery, MailboxId mailbox);

/// Reads headers. A message that cannot be read has no delivery.
using Identify = std::function<std::vector<DeliveryId>(const Folder&, std::span<const ListedMessage* const>)>;

/// Lists what it must, and opens only messages that may be ones that have gone, under new names. It writes
/// only to record folders that are new. In a mailbox that is new, it picks up to `import_share` messages to
/// import, half of each label and newest first.
MailboxDiff diff_mailbox(Store& store, Mailbox& mailbox, const MailboxName& name, const Identify& identify,
                         const FeedbackSettings& settings, std::size_t import_share, Time time);

bool is_kept_long(std::optional<Time> kept_since, const FeedbackSettings& settings, Time time);
/// When to list a folder for its kept mail. That is up to a few hours late, so that one listing serves many.
std::optional<Time> due_time(const FolderRecord& folder, const FeedbackSettings& settings);

}  // namespace thresher
