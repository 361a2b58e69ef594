#include "core/feedback/rules.hpp"

#include <algorithm>

#include "core/text/ascii.hpp"

namespace thresher {
namespace {

using Kind = FolderEvent::Kind;

// Keeps a renamed or migrated archive from flooding the model with the mail of years ago.
constexpr std::chrono::days kOldestKeptMail{365};
// A rule files mail as it is delivered. Older mail that turns up in Junk was brought there.
constexpr std::chrono::hours kLongestDelivery{1};

unsigned bit_of_role(FolderRole folder) {
  return 1U << static_cast<unsigned>(folder);
}

// Where the message came from, which is not always where we last saw it.
FolderRole origin_of(const MessageState& state, const FolderEvent& event) {
  if (event.folder == FolderRole::ordinary && state.last == FolderRole::neutral &&
      event.passed_through_junk) {
    return FolderRole::junk;
  }
  // It came into both at once: a rule made a copy, or the other folder only shows what is in Junk.
  if (event.folder == FolderRole::junk && state.last == FolderRole::ordinary && event.is_newcomer) {
    return FolderRole::neutral;
  }
  return state.last;
}

// What was delivered while we were away may have been filed by a rule, and not been seen by its user yet.
bool is_migrated(const FolderEvent& event) {
  return event.age >= kLongestDelivery + (event.is_old ? Duration::zero() : event.since_last_sync);
}

// What an earlier filter left in Junk is worth learning: its users have had time to take out its mistakes.
bool is_earlier_filters_junk(const MessageState& state, const FolderEvent& event) {
  return event.folder == FolderRole::junk && state.last == FolderRole::neutral &&
         event.marked_by == MarkedBy::another_filter && !event.flags.discarded &&
         (event.kind == Kind::imported || is_migrated(event));
}

// What it teaches if a user has put the message there.
std::optional<Label> lesson_of_arrival(const MessageState& state, const FolderEvent& event) {
  if (event.folder == state.last || event.kind == Kind::carried) return std::nullopt;
  if (event.folder == FolderRole::junk) {
    // MarkedBy mail that shows up in Junk before anywhere else was filed by a rule.
    const bool by_rule = state.last == FolderRole::neutral && event.marked_by != MarkedBy::nobody;
    return by_rule && !is_earlier_filters_junk(state, event) ? std::nullopt : std::optional(Label::spam);
  }
  const bool is_rescue = state.last == FolderRole::junk && !event.flags.discarded;
  return is_rescue || event.folder == FolderRole::not_junk ? std::optional(Label::ham) : std::nullopt;
}

// Whether a restore, or a folder that shows the mail of others, could have put the message there.
bool may_be_nobodys_doing(const MessageState& state, const FolderEvent& event) {
  if (event.is_restored && state.last != FolderRole::neutral) return true;
  if (event.left_its_source) return false;
  return state.has_been_in(event.folder) || (event.folder == FolderRole::ordinary && event.lies_in_junk);
}

// A restore puts mail only where it has been, and a rule makes its copies at the time of delivery.
bool is_users_copy_out_of_junk(const MessageState& state, const FolderEvent& event) {
  return event.folder == FolderRole::ordinary && event.age >= kLongestMove &&
         (!state.has_been_in(FolderRole::ordinary) || event.is_linked_from_junk);
}

// Spam that no rule files, or that one files under a name that we do not know, is read and left lying.
bool counts_as_kept(const MessageState& state, const FolderEvent& event) {
  return !state.taught && state.last != FolderRole::junk && event.marked_by == MarkedBy::nobody &&
         event.kept_long && is_being_kept(event.folder, event.flags);
}

// Mail clients set these keywords by themselves, on new mail. A keyword is a person's when it overturns
// something: the folder, the opposite keyword, or our verdict on mail that they had already read.
std::optional<Label> lesson_of_keywords(const MessageState& state, const FolderEvent& event) {
  const MessageFlags& before = event.flags_before;
  const MessageFlags& after = event.flags;
  if (event.folder == FolderRole::neutral || after.discarded || event.is_restored) return std::nullopt;
  const bool in_junk = event.folder == FolderRole::junk;
  if (after.not_junk && !before.not_junk &&
      (in_junk || before.junk || (before.read && event.marked_by == MarkedBy::us))) {
    return Label::ham;
  }
  if (after.junk && before.not_junk && in_junk && state.taught == Label::ham) return Label::spam;
  return std::nullopt;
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
  }
  if (flags.junk && flags.not_junk) flags.junk = flags.not_junk = false;
  return flags;
}

bool is_being_kept(FolderRole folder, MessageFlags flags) {
  return folder == FolderRole::ordinary && flags.read && !flags.discarded && !flags.junk &&
         !flags.may_be_junk;
}

bool MessageState::has_been_in(FolderRole folder) const {
  return (past_roles & bit_of_role(folder)) != 0;
}

RuleOutcome apply_rules(MessageState state, const FolderEvent& event) {
  if (event.folder == FolderRole::neutral) return {state};
  state.last = origin_of(state, event);
  const bool stayed = event.kind == Kind::stayed;
  RuleOutcome outcome{state, stayed ? lesson_of_keywords(state, event) : lesson_of_arrival(state, event)};
  outcome.presumed =
      event.kind == Kind::imported || event.is_restored || (!stayed && is_earlier_filters_junk(state, event));
  if (outcome.lesson && !stayed && may_be_nobodys_doing(state, event)) {
    outcome.lesson.reset();
    outcome.awaits_departure = event.kind == Kind::arrived && !event.is_restored;
    outcome.state.is_copied_out |= outcome.awaits_departure && is_users_copy_out_of_junk(state, event);
  }
  if (state.last == FolderRole::neutral || (outcome.lesson && !stayed)) outcome.state.last = event.folder;
  // Moving a whole folder is no judgement of each message in it, and is easily done by accident.
  if (state.last == FolderRole::neutral && event.kind == Kind::carried)
    outcome.state.last = FolderRole::ordinary;
  if (!outcome.lesson && counts_as_kept(state, event)) {
    outcome.lesson = Label::ham;
    outcome.presumed = true;
  }
  if (outcome.lesson) {
    outcome.state.taught = outcome.lesson;
    outcome.state.is_copied_out = false;
  }
  outcome.state.past_roles |= bit_of_role(event.folder) | bit_of_role(state.last);
  // What a user has junked came from an ordinary folder, even if we never opened it there.
  if (outcome.lesson == Label::spam) outcome.state.past_roles |= bit_of_role(FolderRole::ordinary);
  outcome.state.past_roles &= ~bit_of_role(FolderRole::neutral);
  return outcome;
}

RuleOutcome apply_rules_to_hooked_move(std::optional<FolderRole> from, FolderRole to, MarkedBy marked_by) {
  if (from)
    return apply_rules({.last = from == FolderRole::junk ? *from : FolderRole::ordinary}, {.folder = to});
  const bool is_migration = to == FolderRole::junk && marked_by == MarkedBy::another_filter;
  RuleOutcome outcome = apply_rules(
      {}, {.kind = is_migration ? Kind::imported : Kind::arrived, .folder = to, .marked_by = marked_by});
  outcome.may_be_restored = true;
  return outcome;
}

bool prevails(Label lesson, bool gives_way, const EarlierLessons& earlier) {
  return gives_way ? !earlier.users && !earlier.has_admins : earlier.users != lesson;
}

// The wait starts when we see the mail read, so that spam which is opened after a holiday is not
// ham at once. Only mail that we have never seen unread counts from its delivery.
std::optional<Time> start_of_keeping(const MessageState& state, const Keeping& copy, Time time) {
  if (!is_being_kept(copy.folder, copy.flags) || state.taught) return std::nullopt;
  if (copy.flags_before) return is_being_kept(copy.folder, *copy.flags_before) ? copy.since : time;
  if (!copy.is_imported && copy.delivered + kOldestKeptMail < time) return std::nullopt;
  return state.last == FolderRole::neutral ? std::min(copy.delivered, time) : time;
}

bool is_worth_importing(FolderRole folder, MessageFlags flags, bool kept_long, bool has_category) {
  // A client that moves by COPY leaves rescued mail in Junk, flagged as deleted.
  if (flags.discarded || folder == FolderRole::neutral) return false;
  return folder != FolderRole::ordinary || has_category || (is_being_kept(folder, flags) && kept_long);
}

}  // namespace thresher
