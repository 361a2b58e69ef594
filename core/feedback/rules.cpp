#include "core/feedback/rules.hpp"

#include <algorithm>

#include "core/text/ascii.hpp"

namespace thresher {
namespace {

using EventKind = FolderEvent::Kind;

// Keeps a renamed or migrated archive from flooding the model with the mail of years ago.
constexpr std::chrono::days kOldestKeptMail{365};
// A delivery rule files mail at once. Mail that is older when it appears in Junk came in some other way.
constexpr std::chrono::hours kLongestDelivery{1};

unsigned bit_of_role(FolderRole folder) {
  return folder == FolderRole::neutral ? 0 : 1U << static_cast<unsigned>(folder);
}

// Where the message came from, which is not always where we last saw it.
FolderRole source_role(const MessageState& state, const FolderEvent& event) {
  if (event.folder == FolderRole::ordinary && state.last_role == FolderRole::neutral &&
      event.passed_through_junk) {
    return FolderRole::junk;
  }
  // It came into both folders at once: a delivery rule made a copy, or the other folder is a view of Junk.
  if (event.folder == FolderRole::junk && state.last_role == FolderRole::ordinary &&
      event.is_new_marked_spam) {
    return FolderRole::neutral;
  }
  // After a restore, the copy that the user handles need not be where they last put the message.
  const bool has_source =
      event.kind == EventKind::arrived && event.source && state.last_role != FolderRole::neutral;
  if (has_source && (event.source == FolderRole::junk) != (state.last_role == FolderRole::junk))
    return *event.source;
  return state.last_role;
}

// Recent mail that was delivered since the last sync is not migrated: a delivery rule may have filed it.
bool is_migrated(const FolderEvent& event) {
  return event.age >= kLongestDelivery + (event.is_old ? Duration::zero() : event.since_last_sync);
}

// What an earlier filter left in Junk is worth learning: its users have had time to take out its mistakes.
bool is_earlier_filters_junk(const MessageState& state, const FolderEvent& event) {
  return event.folder == FolderRole::junk && state.last_role == FolderRole::neutral &&
         event.marked_by == MarkedBy::another_filter && !event.flags.discarded &&
         (event.kind == EventKind::imported || is_migrated(event));
}

// Mail that a user puts into Junk is spam. Mail that they take out of it, or put into Not junk, is ham.
std::optional<Label> lesson_of_arrival(const MessageState& state, const FolderEvent& event) {
  if (event.folder == state.last_role || event.kind == EventKind::moved_with_folder) return std::nullopt;
  if (event.folder == FolderRole::junk) {
    // The import must not contradict a user who has marked the message as not junk and left it in Junk.
    if (event.kind == EventKind::imported && event.flags.not_junk && !event.flags.has_unknown_keyword)
      return std::nullopt;
    // Marked mail that appears in Junk before anywhere else was filed by a delivery rule.
    const bool is_filed = state.last_role == FolderRole::neutral && event.marked_by != MarkedBy::nobody;
    return is_filed && !is_earlier_filters_junk(state, event) ? std::nullopt : std::optional(Label::spam);
  }
  const bool is_rescue = state.last_role == FolderRole::junk && !event.flags.discarded;
  return is_rescue || event.folder == FolderRole::not_junk ? std::optional(Label::ham) : std::nullopt;
}

// A restore puts mail only where it has been. Elsewhere, such a file was moved with a tool like cp or rsync.
bool is_restore(const MessageState& state, const FolderEvent& event) {
  return event.is_restored && (state.last_role == FolderRole::neutral || state.has_been_in(event.folder));
}

// Whether a restore, or a view of other folders, could explain the arrival as well as a user's move does.
bool may_be_restore_or_view(const MessageState& state, const FolderEvent& event) {
  if (is_restore(state, event) && state.last_role != FolderRole::neutral) return true;
  if (event.left_its_source) return false;
  return state.has_been_in(event.folder) || (event.folder == FolderRole::ordinary && event.lies_in_junk);
}

// No restore explains a first copy outside Junk, and a delivery rule makes its copies at once.
bool is_users_copy_out_of_junk(const MessageState& state, const FolderEvent& event) {
  return event.folder == FolderRole::ordinary && event.age >= kLongestMove &&
         !state.has_been_in(FolderRole::ordinary);
}

// A user who puts the message into Junk again, or gives it a Junk keyword, has not rescued it.
bool cancels_copy_out_of_junk(const FolderEvent& event) {
  if (event.kind == EventKind::stayed) return event.flags.junk && !event.flags_before.junk;
  return event.folder == FolderRole::junk;
}

// The admin's commands move only unread copies, and set their keyword a moment later. They leave a copy alone
// once its user has rescued it.
bool is_pulled_by_admin(const MessageState& state, const FolderEvent& event) {
  return event.folder == FolderRole::junk && state.taught != Label::ham &&
         (event.flags.pulled || (event.is_in_pulled_wave && !event.flags.read));
}

RuleOutcome outcome_of_arrival(const MessageState& state, const FolderEvent& event) {
  if (is_pulled_by_admin(state, event)) {
    RuleOutcome pulled{state};
    pulled.state.last_role = FolderRole::junk;
    return pulled;
  }
  RuleOutcome outcome{.state = state,
                      .lesson = lesson_of_arrival(state, event),
                      .presumed = event.kind == EventKind::imported || is_restore(state, event) ||
                                  is_earlier_filters_junk(state, event),
                      .is_left_in_junk = is_earlier_filters_junk(state, event)};
  if (outcome.lesson && may_be_restore_or_view(state, event)) {
    outcome.lesson.reset();
    outcome.awaits_departure = event.kind == EventKind::arrived && !is_restore(state, event);
    outcome.state.is_copied_out |= outcome.awaits_departure && is_users_copy_out_of_junk(state, event);
  }
  if (outcome.lesson) outcome.state.last_role = event.folder;
  return outcome;
}

// Mail clients set the Junk and NotJunk keywords on new mail by themselves. So a keyword teaches only if it
// contradicts something: the folder, the opposite keyword, or our verdict on mail that was already read.
std::optional<Label> lesson_of_keywords(const MessageState& state, const FolderEvent& event) {
  const MessageFlags& before = event.flags_before;
  const MessageFlags& after = event.flags;
  if (after.discarded || event.is_restored) return std::nullopt;
  const bool in_junk = event.folder == FolderRole::junk;
  if (after.not_junk && !before.not_junk &&
      (in_junk || before.junk || (before.read && event.marked_by == MarkedBy::us))) {
    return Label::ham;
  }
  if (after.junk && before.not_junk && in_junk && state.taught == Label::ham) return Label::spam;
  return std::nullopt;
}

bool is_being_kept(FolderRole folder, MessageFlags flags) {
  return folder == FolderRole::ordinary && flags.read && !flags.discarded && !flags.junk &&
         !flags.has_unknown_keyword;
}

// Mail that is read and kept is ham. Marked mail is not: where nothing files it into Junk, users often read
// it and leave it lying.
bool counts_as_kept(const MessageState& state, const FolderEvent& event) {
  return !state.taught && state.last_role != FolderRole::junk && event.marked_by == MarkedBy::nobody &&
         event.kept_long && is_being_kept(event.folder, event.flags);
}

bool is_being_left_in_junk(const MessageState& state, MessageFlags flags) {
  return !state.taught && !state.has_been_in(FolderRole::ordinary) && !flags.discarded && !flags.not_junk;
}

// The user has had time to take it out, if it was the other filter's mistake.
bool counts_as_left_in_junk(const MessageState& state, const FolderEvent& event) {
  return event.folder == FolderRole::junk && event.marked_by == MarkedBy::another_filter && event.kept_long &&
         is_being_left_in_junk(state, event.flags);
}

std::optional<Time> start_of_leaving_in_junk(const MessageState& state, const KeptMailFacts& copy,
                                             Time time) {
  if (!is_being_left_in_junk(state, copy.flags)) return std::nullopt;
  if (copy.flags_before) return copy.since;
  return copy.is_marked_in_trial ? std::optional(time) : std::nullopt;
}

RuleOutcome outcome_for_label(MessageState state, const FolderEvent& event) {
  state.last_role = source_role(state, event);
  RuleOutcome outcome = event.kind == EventKind::stayed ? RuleOutcome{state, lesson_of_keywords(state, event)}
                                                        : outcome_of_arrival(state, event);
  if (!outcome.lesson && counts_as_kept(state, event)) {
    outcome.lesson = Label::ham;
    outcome.presumed = true;
  }
  if (!outcome.lesson && counts_as_left_in_junk(state, event)) {
    outcome.lesson = Label::spam;
    outcome.presumed = outcome.is_left_in_junk = true;
  }

  MessageState& after = outcome.state;
  if (state.last_role == FolderRole::neutral) {
    // A whole folder is easily dragged into Junk by accident, and dragging it back must not teach either.
    after.last_role = event.kind == EventKind::moved_with_folder ? FolderRole::ordinary : event.folder;
  }
  if (outcome.lesson) after.taught = outcome.lesson;
  if (outcome.lesson || cancels_copy_out_of_junk(event)) after.is_copied_out = false;
  after.past_roles |= bit_of_role(event.folder) | bit_of_role(state.last_role);
  // What a user has junked came from an ordinary folder, even if we never opened it there.
  if ((outcome.lesson == Label::spam && !outcome.is_left_in_junk) || event.may_be_from_unopened)
    after.past_roles |= bit_of_role(FolderRole::ordinary);
  return outcome;
}

}  // namespace

MessageFlags parse_flags(std::span<const std::string> names) {
  MessageFlags flags;
  for (const std::string& flag : names) {
    const std::string name = ascii::lower(std::string_view(flag).substr(flag.starts_with('$') ? 1 : 0));
    flags.read |= name == "\\seen";
    flags.discarded |= name == "\\deleted" || name == "\\draft";
    flags.junk |= name == "junk";
    flags.not_junk |= name == "notjunk" || name == "nonjunk";
    flags.pulled |= name == ascii::lower(kPulledKeyword);
  }
  if (flags.junk && flags.not_junk) flags.junk = flags.not_junk = false;
  return flags;
}

bool MessageState::has_been_in(FolderRole folder) const {
  return (past_roles & bit_of_role(folder)) != 0;
}

RuleOutcome apply_rules(const MessageState& state, const FolderEvent& event) {
  if (event.folder == FolderRole::neutral) return {state};
  RuleOutcome outcome = outcome_for_label(state, event);
  const bool is_first_sight = state.last_role == FolderRole::neutral && !event.passed_through_junk;
  // Filing teaches a category, unless a delivery rule did it by our own header.
  outcome.teaches_category = event.enters_category_folder && !(is_first_sight && event.has_folders_category);

  if (event.is_beyond_import || (event.may_be_beyond_import && is_first_sight)) {
    // Old mail that the import left out teaches no label when it gets a new UID or is filed elsewhere.
    outcome.lesson.reset();
    outcome.state.taught = state.taught;
    outcome.state.is_copied_out = false;
    outcome.teaches_category &= !event.may_be_unmoved;
  } else {
    outcome.is_new_marked_spam = is_first_sight && outcome.state.last_role == FolderRole::ordinary &&
                                 event.marked_by != MarkedBy::nobody;
  }
  return outcome;
}

RuleOutcome apply_rules_to_hooked_move(std::optional<FolderRole> from, FolderRole to, MarkedBy marked_by) {
  if (from) {
    return apply_rules({.last_role = from == FolderRole::junk ? *from : FolderRole::ordinary},
                       {.folder = to});
  }
  const bool is_migration = to == FolderRole::junk && marked_by == MarkedBy::another_filter;
  const EventKind kind = is_migration ? EventKind::imported : EventKind::arrived;
  RuleOutcome outcome = apply_rules({}, {.kind = kind, .folder = to, .marked_by = marked_by});
  outcome.may_be_restored = true;
  return outcome;
}

bool should_store(const RuleOutcome& outcome, const EarlierLessons& earlier) {
  if (outcome.presumed) return !earlier.users_label && !earlier.admin_has_one;
  return outcome.may_be_restored ? !earlier.users_label : earlier.users_label != outcome.lesson;
}

Manner manner_of(const RuleOutcome& outcome) {
  if (!outcome.presumed) return Manner::singly;
  if (outcome.lesson == Label::ham) return Manner::kept;
  return outcome.is_left_in_junk ? Manner::left : Manner::in_bulk;
}

bool should_label_scan(const RuleOutcome& outcome, bool scan_has_label) {
  return !outcome.presumed && !(outcome.may_be_restored && scan_has_label);
}

// The wait starts when we see that the mail has been read, so that spam which is opened after a holiday is
// not ham at once. It starts at delivery only for mail that was already read when we first saw it.
std::optional<Time> start_of_keeping(const MessageState& state, const KeptMailFacts& copy, Time time) {
  if (copy.folder == FolderRole::junk) return start_of_leaving_in_junk(state, copy, time);
  if (!is_being_kept(copy.folder, copy.flags) || state.taught || copy.is_sent_by_user) return std::nullopt;
  if (copy.flags_before) return is_being_kept(copy.folder, *copy.flags_before) ? copy.since : time;
  if (!copy.is_imported && copy.delivered + kOldestKeptMail < time) return std::nullopt;
  return state.last_role == FolderRole::neutral ? std::min(copy.delivered, time) : time;
}

bool is_kept_long(std::optional<Time> kept_since, Duration kept_for, Time time) {
  return kept_since && kept_for > Duration::zero() && *kept_since + kept_for <= time;
}

bool is_worth_importing(FolderRole folder, MessageFlags flags, bool kept_long, bool has_category) {
  // A client that moves by COPY leaves rescued mail in Junk, flagged as deleted.
  if (flags.discarded || folder == FolderRole::neutral) return false;
  return folder != FolderRole::ordinary || has_category || (is_being_kept(folder, flags) && kept_long);
}

}  // namespace thresher
