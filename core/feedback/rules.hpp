#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "core/classify/verdict.hpp"
#include "core/feedback/folders.hpp"
#include "core/time.hpp"

namespace thresher {

// What users' actions teach. Maildirs, IMAP and the hook all end here.
//
// Only a decision teaches. Restores, renames and new UIDs make mail appear too, but they take it from
// nowhere, or move the folder along with it. So a message that comes back to where it has been, or that
// comes out of Junk, teaches only if the place that it came from has given it up.

/// Where a restore could be the first half of a move, the second half must be seen within this time.
inline constexpr Duration kLongestMove{60};

/// The flags of one message in one folder, as far as they matter.
struct MessageFlags {
  bool read = false;
  bool discarded = false;  ///< MarkedBy as deleted, or a draft.
  bool junk = false;       ///< At most one of the two keywords is set.
  bool not_junk = false;
  bool may_be_junk = false;  ///< It has a keyword whose name cannot be read.

  bool operator==(const MessageFlags&) const = default;
};

/// From IMAP flags and keywords, such as "\Seen" and "$NotJunk".
MessageFlags parse_flags(std::span<const std::string> names);

/// Whether a message becomes ham if it stays like this.
bool is_being_kept(FolderRole folder, MessageFlags flags);

/// Which filter's spam header a message has.
enum class MarkedBy { nobody, us, another_filter };

/// What is remembered of one delivered message as it goes from folder to folder.
struct MessageState {
  FolderRole last = FolderRole::neutral;  ///< Where it was last put. Neutral until it has been seen.
  std::optional<Label> taught;            ///< It stays if the lesson is forgotten, which keeps that away.
  unsigned past_roles = 0;                ///< A bit for each role of folder that it has been in.
  /// A user has copied it out of Junk, which is a rescue once the original goes.
  bool is_copied_out = false;

  bool has_been_in(FolderRole folder) const;
  bool operator==(const MessageState&) const = default;
};

/// Something that happened to a message.
struct FolderEvent {
  enum class Kind {
    imported,  ///< It was in `folder` when the mailbox was first read.
    arrived,   ///< By delivery, MOVE, COPY, APPEND or a restore.
    carried,   ///< It came along with its whole folder.
    stayed,    ///< It is where it was, if under another name. Its flags may have changed.
  };

  Kind kind = Kind::arrived;
  FolderRole folder = FolderRole::ordinary;
  MarkedBy marked_by = MarkedBy::nobody;
  MessageFlags flags;
  MessageFlags flags_before;   ///< If it stayed.
  bool kept_long = false;      ///< It has been kept, read, for as long as the site asks.
  Duration age{};              ///< Since it was delivered.
  bool is_old = false;         ///< It was delivered at least as long ago as kept mail has to wait.
  Duration since_last_sync{};  ///< At the folder, or at the mailbox if the folder is new.
  /// Trash, or a folder on the other side of Junk's border, has just lost a copy or flagged one as deleted.
  bool left_its_source = false;
  bool lies_in_junk = false;         ///< A copy that is not flagged as deleted.
  bool passed_through_junk = false;  ///< It left Junk before we had seen it there.
  bool is_newcomer = false;          ///< It first showed up in this same look at the mailbox.
  bool is_restored = false;          ///< Its file shows that no mail client put it there.
  bool is_linked_from_junk = false;  ///< Its file shows that it was copied from Junk and from nowhere else.
};

struct RuleOutcome {
  MessageState state;
  std::optional<Label> lesson;
  /// The lesson is nobody's express decision, and gives way to any that is already stored.
  bool presumed = false;
  /// It may be the first half of a move. Ask again if its source gives it up within `kLongestMove`.
  bool awaits_departure = false;
  /// A user may have decided it, but so may a restore. It gives way to the user's own stored lesson.
  bool may_be_restored = false;
};

RuleOutcome apply_rules(MessageState state, const FolderEvent& event);

/// The same for the hook, which sees only what mail clients do and remembers nothing. `from` is empty for
/// an APPEND, which is also how mail is migrated and restored.
RuleOutcome apply_rules_to_hooked_move(std::optional<FolderRole> from, FolderRole to, MarkedBy marked_by);

/// What is already stored about a message.
struct EarlierLessons {
  std::optional<Label> users;
  bool has_admins = false;
};

/// Whether a lesson is to be stored.
bool prevails(Label lesson, bool gives_way, const EarlierLessons& earlier);

/// One copy of a message, for `start_of_keeping`.
struct Keeping {
  FolderRole folder = FolderRole::ordinary;
  MessageFlags flags;
  std::optional<MessageFlags> flags_before;  ///< Empty if it has just arrived.
  std::optional<Time> since;                 ///< What `start_of_keeping` said the last time.
  Time delivered;
  bool is_imported = false;
};

/// When the wait began that makes the copy kept mail. Empty if it is not waiting for that.
std::optional<Time> start_of_keeping(const MessageState& state, const Keeping& copy, Time time);

/// Whether the first reading of a mailbox may learn the message, if its share has room.
bool is_worth_importing(FolderRole folder, MessageFlags flags, bool kept_long, bool has_category);

}  // namespace thresher
