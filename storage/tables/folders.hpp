#pragma once

#include <map>
#include <optional>

#include "core/feedback/rules.hpp"
#include "storage/store.hpp"

namespace thresher {

// Our record of users' mailboxes. The table `folders` holds FolderRecords, `folder_messages` holds
// MessageCopies, and `trails` holds MessageRecords.

// The ids of mailboxes, folders and copies hash their names. A DeliveryId hashes a message's headers and its
// mailbox.
enum class MailboxId : std::int64_t {};
enum class FolderId : std::int64_t {};
enum class CopyId : std::int64_t {};
enum class DeliveryId : std::int64_t { none = 0 };

struct FolderRecord {
  FolderId id{};
  FolderRole role = FolderRole::ordinary;
  bool importing = false;          ///< It was there at the mailbox's first sync, and is not yet read whole.
  std::string stamp;               ///< From its last `Listing`.
  std::optional<Time> kept_since;  ///< No later than that of any of its messages.
  Time synced;
  std::int64_t identity = 0;  ///< As `Mailbox::identity` gave it.
  std::string owner;
  MailboxId mailbox{};
};

std::vector<FolderRecord> folders_of_mailbox(Transaction& transaction, MailboxId mailbox);
/// Those that have this identity.
std::vector<FolderRecord> folders_in_other_mailboxes(Transaction& transaction, MailboxId mailbox,
                                                     std::int64_t identity);
/// Whether more than `most` owners have a folder with this identity.
bool is_widely_shared(Transaction& transaction, std::int64_t identity, std::int64_t most);
/// Counts them in all mailboxes.
std::int64_t count_folders(Transaction& transaction, FolderRole role);
/// `kept_since` is not taken from `folder`. With `recount`, it is worked out from the folder's messages.
void save_folder(Transaction& transaction, const FolderRecord& folder, bool recount);
/// Its messages must be gone.
void delete_folder(Transaction& transaction, FolderId folder);
/// Deletes them with the records of their messages.
void delete_folders_of(Transaction& transaction, const std::string& owner);

/// One copy of a message, in one folder.
struct MessageCopy {
  CopyId id{};
  MessageFlags flags;
  DeliveryId delivery = DeliveryId::none;  ///< None while it is unopened: its headers have not been read.
  std::optional<Time> kept_since;          ///< Set while it waits to count as kept mail.
  std::optional<Time> arrival;             ///< When it was delivered. Only this tells unopened mail apart.
  std::optional<Time> copied_at;  ///< When it appeared here. Set while it may be the first half of a move.

  bool operator==(const MessageCopy&) const = default;
};

/// Both return the copies in the order of their ids.
std::vector<MessageCopy> copies_in_folder(Transaction& transaction, FolderId folder);
std::vector<MessageCopy> copies_in_folder(Transaction& transaction, FolderId folder, std::vector<CopyId> ids);

/// The unopened copies that were delivered from `first` to `last`.
std::vector<MessageCopy> unopened_in_folder(Transaction& transaction, FolderId folder, Time first, Time last);

/// Adds or replaces them. The caller adds new ones to `MessageRecord::copies`.
void save_copies(Transaction& transaction, FolderId folder, std::span<const MessageCopy> copies);
/// Removes the old rows of copies that are saved under new ids. Their MessageRecords do not change.
void delete_replaced(Transaction& transaction, FolderId folder, std::span<const CopyId> ids);
/// Removes those that are stored, and notes in their MessageRecords that they departed at `time`.
void delete_copies(Transaction& transaction, FolderId folder, std::span<const CopyId> ids, Time time);

/// One delivered message, however many copies of it a mailbox has.
struct MessageRecord {
  MessageState state;
  std::int64_t copies = 0;
  Time departed;  ///< When a copy was last removed.
  /// The role of the last folder, other than Trash, in which a copy was removed or flagged as deleted.
  std::optional<FolderRole> removed_from;

  bool operator==(const MessageRecord&) const = default;
};

using MessageRecords = std::map<DeliveryId, MessageRecord>;

/// Returns a blank record for each message that is not stored.
MessageRecords find_messages(Transaction& transaction, std::span<const DeliveryId> ids);
void save_messages(Transaction& transaction, const MessageRecords& messages);
/// Sets `removed_from`, unless the role is neutral.
void note_removals(Transaction& transaction, FolderRole role, std::span<const DeliveryId> ids);

/// Deletes some of the messages whose last copy went before `time`, and of the folders that no node has
/// synced since then. Returns false once none is left.
bool prune_folders(Transaction& transaction, Time time);

/// About how much of the database all this takes.
std::int64_t folder_state_bytes(Transaction& transaction);

/// What one kind of source has done.
struct SourceTotals {
  std::optional<Time> last_event;
  std::int64_t spam = 0;
  std::int64_t ham = 0;
};

SourceTotals source_totals(Transaction& transaction, const std::string& kind);
/// Returns the new totals.
SourceTotals add_source_totals(Transaction& transaction, const std::string& kind, const SourceTotals& more);

}  // namespace thresher
