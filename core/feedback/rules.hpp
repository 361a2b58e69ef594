#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "core/classify/lesson.hpp"
#include "core/feedback/folders.hpp"
#include "core/time.hpp"

namespace thresher {

// Every rule about what a user's action teaches, for Maildirs, IMAP and the hook alike.
//
// Only a user's decision teaches. Restores, renamed folders and new UIDs also make mail appear in a folder,
// but they do not remove it from another one. So a message that comes out of Junk, or returns to a kind of
// folder where it has been, teaches only once the copy that it came from is gone.
//
// To add a rule, write a function in rules.cpp, call it from `outcome_for_label`, and add a row to
// tests/core/feedback/rules_table_test.cpp. If it needs a new fact, add that to `FolderEvent`, which
// `event_for` in service/feedback/decide.cpp fills in. For a new flag, see `MessageFlags`.

/// A move is a copy and then a removal. If they are further apart than this, the copy may be a restore.
inline constexpr Duration kLongestMove{60};

/// The commands of `campaigns --pull` give this keyword, after a "$", to the copies that they have moved.
inline constexpr std::string_view kPulledKeyword = "ThresherPulled";

/// The IMAP flags and keywords of a message, as far as they matter. A new one is read in `parse_flags` and
/// mailbox/maildir/file_name.cpp, and stored in storage/tables/folders.cpp. A change to it reaches the rules
/// only if `keywords_differ` in service/feedback/mailbox_diff.cpp compares it.
struct MessageFlags {
  bool read = false;
  bool discarded = false;  ///< It is flagged as deleted, or as a draft.
  bool junk = false;       ///< At most one of `junk` and `not_junk` is set.
  bool not_junk = false;
  bool has_unknown_keyword = false;  ///< A keyword's name cannot be read, so it could be Junk.
  bool pulled = false;               ///< It has `kPulledKeyword`.

  bool operator==(const MessageFlags&) const = default;
};

/// Takes names such as "\Seen" and "$NotJunk".
MessageFlags parse_flags(std::span<const std::string> names);

/// Which filter has marked a message as spam in its headers.
enum class MarkedBy { nobody, us, another_filter };

/// What the rules remember about one delivered message, across all its copies in a mailbox.
struct MessageState {
  FolderRole last_role = FolderRole::neutral;  ///< Where it was last put. Neutral until we have seen it.
  std::optional<Label> taught;  ///< This outlasts a forgotten lesson, so that it is not learnt again.
  unsigned past_roles = 0;      ///< Has a bit for each role of folder that it has been in.
  bool is_copied_out = false;   ///< A user has copied it out of Junk, which teaches once the original goes.

  bool has_been_in(FolderRole folder) const;
  bool operator==(const MessageState&) const = default;
};

/// Something that has happened to a copy of a message in one folder, with the facts that the rules need.
struct FolderEvent {
  enum class Kind {
    imported,           ///< It was in the folder when the mailbox was first read.
    arrived,            ///< It came by delivery, MOVE, COPY, APPEND or a restore.
    moved_with_folder,  ///< Its whole folder was renamed or moved.
    stayed,             ///< It is where it was, perhaps with a new UID or new flags.
  };

  Kind kind = Kind::arrived;
  FolderRole folder = FolderRole::ordinary;
  MarkedBy marked_by = MarkedBy::nobody;
  MessageFlags flags;
  MessageFlags flags_before;   ///< Set only if it stayed.
  bool kept_long = false;      ///< The wait that `start_of_keeping` began is over.
  Duration age{};              ///< The time since it was delivered.
  bool is_old = false;         ///< Its age is at least `feedback.kept_for`.
  Duration since_last_sync{};  ///< Of the folder, or of the mailbox if the folder is new.

  /// It has been moved: a copy has just been removed, or flagged as deleted, in another kind of folder.
  bool left_its_source = false;
  std::optional<FolderRole> source;  ///< The role of that folder, or of the one before if that was Trash.

  bool lies_in_junk = false;         ///< Junk still has a copy that is not flagged as deleted.
  bool passed_through_junk = false;  ///< It came into Junk and left again between two syncs.
  bool is_new_marked_spam = false;   ///< An earlier `RuleOutcome` of this same sync has said so.
  bool is_restored = false;          ///< Its file shows that the mail server did not put it there.
  bool is_in_pulled_wave = false;    ///< `campaigns --pull` has printed commands to move it into Junk.

  /// It has come into Junk, and an ordinary folder had unopened mail with the same time of delivery.
  bool may_be_from_unopened = false;

  bool enters_category_folder = false;  ///< It is new in a folder that `feedback.categories` maps.
  bool has_folders_category = false;    ///< Our X-Thresher-Category header names that folder's category.

  bool is_beyond_import = false;      ///< The import had no room for it.
  bool may_be_beyond_import = false;  ///< It was delivered at the same time as mail that the import left out.
  bool may_be_unmoved = false;        ///< Such mail is in this very folder, or the folder was renamed.
};

/// What the rules make of one event.
struct RuleOutcome {
  MessageState state;  ///< After the event.
  std::optional<Label> lesson;
  /// The lesson is not a user's express decision, so it does not replace the user's or the admin's.
  bool presumed = false;
  /// The lesson is only another filter's verdict, which the user has let stand. It is also `presumed`.
  bool is_left_in_junk = false;
  /// The lesson may come from a restore, so it does not replace the user's own.
  bool may_be_restored = false;
  /// The message teaches its folder's category.
  bool teaches_category = false;
  /// This may be the first half of a move. Apply the rules again if the source goes within `kLongestMove`.
  bool awaits_departure = false;
  /// It is marked as spam and first seen outside Junk, so a delivery rule may have put a copy in Junk too.
  bool is_new_marked_spam = false;
};

RuleOutcome apply_rules(const MessageState& state, const FolderEvent& event);

/// The same for the hook, which sees only what mail clients do and remembers nothing. `from` is empty for
/// an APPEND, which is also how mail is migrated and restored.
RuleOutcome apply_rules_to_hooked_move(std::optional<FolderRole> from, FolderRole to, MarkedBy marked_by);

/// The lessons that are already stored about a message.
struct EarlierLessons {
  std::optional<Label> users_label;
  bool admin_has_one = false;
};

/// Whether to store the outcome's lesson, which it must have.
bool should_store(const RuleOutcome& outcome, const EarlierLessons& earlier);
/// How the model is told that the outcome's lesson was given.
Manner manner_of(const RuleOutcome& outcome);
/// Whether the outcome's lesson also labels the message's scan in history.
bool should_label_scan(const RuleOutcome& outcome, bool scan_has_label);

/// What `start_of_keeping` needs to know about a copy of a message.
struct KeptMailFacts {
  FolderRole folder = FolderRole::ordinary;
  MessageFlags flags;
  std::optional<MessageFlags> flags_before;  ///< Empty if it has just arrived.
  std::optional<Time> since;                 ///< What `start_of_keeping` returned the last time.
  Time delivered;
  bool is_imported = false;
  bool is_sent_by_user = false;
  bool is_marked_in_trial = false;  ///< By the other filter.
};

/// Mail that is read and then kept for `feedback.kept_for` is ham. In a trial, mail that the other filter has
/// put into Junk is spam once it has lain there for as long. This returns when that wait began, or nothing if
/// the copy will not teach as it is.
std::optional<Time> start_of_keeping(const MessageState& state, const KeptMailFacts& copy, Time time);
/// Whether that wait is over. It never is if `kept_for` is zero.
bool is_kept_long(std::optional<Time> kept_since, Duration kept_for, Time time);

/// Whether the first sync of a mailbox may learn the message, if the import has room.
bool is_worth_importing(FolderRole folder, MessageFlags flags, bool kept_long, bool has_category);

}  // namespace thresher
