#pragma once

#include <map>
#include <optional>

#include "core/feedback/rules.hpp"
#include "storage/store.hpp"

namespace thresher {

// Where users' mail was last seen. Mailboxes, folders and messages go by hashes of their names.
enum class MailboxId : std::int64_t {};
enum class FolderId : std::int64_t {};
enum class CopyId : std::int64_t {};
enum class DeliveryId : std::int64_t { none = 0 };

struct FolderRecord {
  FolderId id{};
  FolderRole role = FolderRole::ordinary;
  bool importing = false;  ///< What it holds was there before we came.
  std::string stamp;
  std::optional<Time> kept_since;  ///< The earliest among its messages, or earlier.
  Time synced;
  std::int64_t identity = 0;  ///< As `Mailbox::identity` gave it.
  std::string owner;
};

std::vector<FolderRecord> folders_of_mailbox(Transaction& transaction, MailboxId mailbox);
/// The folders of other owners than `owner` that have this identity, each with its mailbox.
std::vector<std::pair<MailboxId, FolderRecord>> folders_of_others(Transaction& transaction,
                                                                  const std::string& owner,
                                                                  std::int64_t identity);
/// Whether more than `most` owners have a folder with this identity.
bool is_widely_shared(Transaction& transaction, std::int64_t identity, std::int64_t most);
/// In all mailboxes.
std::int64_t count_folders(Transaction& transaction, FolderRole role);
/// Works out `kept_since` anew if `recount`, and otherwise leaves the stored one.
void save_folder(Transaction& transaction, MailboxId mailbox, const FolderRecord& folder, bool recount);
/// Its messages must be gone.
void delete_folder(Transaction& transaction, FolderId folder);

/// One message in one folder.
struct MessageCopy {
  CopyId id{};
  MessageFlags flags;
  DeliveryId delivery = DeliveryId::none;  ///< None until its headers have been read.
  std::optional<Time> kept_since;          ///< While it waits to count as kept.
  std::optional<Time> arrival;  ///< When it was delivered, which is all that tells unopened mail apart.
  std::optional<Time> copied;   ///< When it was first seen here, while it may be the first half of a move.
};

/// Both in the order of their ids.
std::vector<MessageCopy> copies_in_folder(Transaction& transaction, FolderId folder);
std::vector<MessageCopy> copies_in_folder(Transaction& transaction, FolderId folder, std::vector<CopyId> ids);

/// Those whose headers have not been read, and that were delivered from `first` to `last`.
std::vector<MessageCopy> unopened_in_folder(Transaction& transaction, FolderId folder, Time first, Time last);

/// Adds or replaces them. The caller counts new copies in their deliveries.
void save_copies(Transaction& transaction, FolderId folder, std::span<const MessageCopy> messages);
/// Removes the old records of messages that are saved under new ids. Their deliveries stay as they are.
void delete_replaced(Transaction& transaction, FolderId folder, std::span<const CopyId> ids);
/// Removes those that are there, and counts their deliveries down.
void delete_copies(Transaction& transaction, FolderId folder, std::span<const CopyId> ids, Time time);

struct MessageRecord {
  MessageState state;
  std::int64_t copies = 0;  ///< How many seen messages refer to it.
  Time departed;            ///< When one of them last went.
};

using MessageRecords = std::map<DeliveryId, MessageRecord>;

/// Has a blank record for each that is not stored.
MessageRecords find_messages(Transaction& transaction, std::span<const DeliveryId> ids);
void save_messages(Transaction& transaction, const MessageRecords& deliveries);

/// One mailbox for each owner.
std::map<std::string, MailboxId> mailboxes_of_owners(Transaction& transaction);
/// Who has a message of this name and time of delivery in a folder of this role. It asks every such folder.
std::vector<std::string> owners_of_message(Transaction& transaction, FolderRole role,
                                           const MessageCopy& message);

/// Deletes a share of the deliveries whose last copy went before `time`, and of the folders that nobody has
/// synced since. Returns false once none is left.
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
