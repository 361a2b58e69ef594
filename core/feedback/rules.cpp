#include "core/feedback/rules.hpp"

#include <algorithm>

#include "core/text/ascii.hpp"

namespace thresher {
namespace {

using Event = Sighting::Event;

// Keeps a renamed or migrated archive from flooding the model with the mail of years ago.
constexpr std::chrono::days kOldestKeptMail{365};
// A rule files mail as it is delivered. Older mail that turns up in Junk was brought there.
constexpr std::chrono::hours kLongestDelivery{1};

unsigned bit_of_role(FolderRole folder) {
  return 1U << static_cast<unsigned>(folder);
}

// Where the message came from, which is not always where we last saw it.
FolderRole origin_of(const Trail& trail, const Sighting& sighting) {
  if (sighting.folder == FolderRole::ordinary && trail.last == FolderRole::neutral &&
      sighting.passed_through_junk) {
    return FolderRole::junk;
  }
  // It came into both at once: a rule made a copy, or the other folder only shows what is in Junk.
  if (sighting.folder == FolderRole::junk && trail.last == FolderRole::ordinary && sighting.is_newcomer) {
    return FolderRole::neutral;
  }
  return trail.last;
}

// What was delivered while we were away may have been filed by a rule, and not been seen by its user yet.
bool is_migrated(const Sighting& sighting) {
  return sighting.age >= kLongestDelivery + (sighting.is_old ? Duration::zero() : sighting.since_last_look);
}

// What an earlier filter left in Junk is worth learning: its users have had time to take out its mistakes.
bool is_earlier_filters_junk(const Trail& trail, const Sighting& sighting) {
  return sighting.folder == FolderRole::junk && trail.last == FolderRole::neutral &&
         sighting.flagged == Flagged::by_another && !sighting.marks.discarded &&
         (sighting.event == Event::imported || is_migrated(sighting));
}

// What it teaches if a user has put the message there.
std::optional<Label> lesson_of_arrival(const Trail& trail, const Sighting& sighting) {
  if (sighting.folder == trail.last || sighting.event == Event::carried) return std::nullopt;
  if (sighting.folder == FolderRole::junk) {
    // Flagged mail that shows up in Junk before anywhere else was filed by a rule.
    const bool by_rule = trail.last == FolderRole::neutral && sighting.flagged != Flagged::by_nobody;
    return by_rule && !is_earlier_filters_junk(trail, sighting) ? std::nullopt : std::optional(Label::spam);
  }
  const bool is_rescue = trail.last == FolderRole::junk && !sighting.marks.discarded;
  return is_rescue || sighting.folder == FolderRole::not_junk ? std::optional(Label::ham) : std::nullopt;
}

// Whether a restore, or a folder that shows the mail of others, could have put the message there.
bool may_be_nobodys_doing(const Trail& trail, const Sighting& sighting) {
  if (sighting.is_restored && trail.last != FolderRole::neutral) return true;
  if (sighting.left_its_source) return false;
  return trail.has_been_in(sighting.folder) ||
         (sighting.folder == FolderRole::ordinary && sighting.lies_in_junk);
}

// A restore puts mail only where it has been, and a rule makes its copies at the time of delivery.
bool is_users_copy_out_of_junk(const Trail& trail, const Sighting& sighting) {
  return sighting.folder == FolderRole::ordinary && sighting.age >= kLongestMove &&
         (!trail.has_been_in(FolderRole::ordinary) || sighting.is_linked_from_junk);
}

// Spam that no rule files, or that one files under a name that we do not know, is read and left lying.
bool counts_as_kept(const Trail& trail, const Sighting& sighting) {
  return !trail.taught && trail.last != FolderRole::junk && sighting.flagged == Flagged::by_nobody &&
         sighting.kept_long && is_being_kept(sighting.folder, sighting.marks);
}

// Mail clients set these keywords by themselves, on new mail. A keyword is a person's when it overturns
// something: the folder, the opposite keyword, or our verdict on mail that they had already read.
std::optional<Label> lesson_of_keywords(const Trail& trail, const Sighting& sighting) {
  const Marks& before = sighting.marks_before;
  const Marks& after = sighting.marks;
  if (sighting.folder == FolderRole::neutral || after.discarded || sighting.is_restored) return std::nullopt;
  const bool in_junk = sighting.folder == FolderRole::junk;
  if (after.not_junk && !before.not_junk &&
      (in_junk || before.junk || (before.read && sighting.flagged == Flagged::by_us))) {
    return Label::ham;
  }
  if (after.junk && before.not_junk && in_junk && trail.taught == Label::ham) return Label::spam;
  return std::nullopt;
}

}  // namespace

Marks marks_of(std::span<const std::string> flags) {
  Marks marks;
  for (const std::string& flag : flags) {
    const std::string name = ascii::lower(std::string_view(flag).substr(flag.starts_with('$') ? 1 : 0));
    marks.read |= name == "\\seen";
    marks.discarded |= name == "\\deleted" || name == "\\draft";
    marks.junk |= name == "junk";
    marks.not_junk |= name == "notjunk" || name == "nonjunk";
  }
  if (marks.junk && marks.not_junk) marks.junk = marks.not_junk = false;
  return marks;
}

bool is_being_kept(FolderRole folder, Marks marks) {
  return folder == FolderRole::ordinary && marks.read && !marks.discarded && !marks.junk &&
         !marks.may_be_junk;
}

bool Trail::has_been_in(FolderRole folder) const {
  return (visited & bit_of_role(folder)) != 0;
}

Step next_step(Trail trail, const Sighting& sighting) {
  if (sighting.folder == FolderRole::neutral) return {trail};
  trail.last = origin_of(trail, sighting);
  const bool stayed = sighting.event == Event::stayed;
  Step step{trail, stayed ? lesson_of_keywords(trail, sighting) : lesson_of_arrival(trail, sighting)};
  step.presumed = sighting.event == Event::imported || sighting.is_restored ||
                  (!stayed && is_earlier_filters_junk(trail, sighting));
  if (step.lesson && !stayed && may_be_nobodys_doing(trail, sighting)) {
    step.lesson.reset();
    step.awaits_departure = sighting.event == Event::arrived && !sighting.is_restored;
    step.trail.is_copied_out |= step.awaits_departure && is_users_copy_out_of_junk(trail, sighting);
  }
  if (trail.last == FolderRole::neutral || (step.lesson && !stayed)) step.trail.last = sighting.folder;
  // Moving a whole folder is no judgement of each message in it, and is easily done by accident.
  if (trail.last == FolderRole::neutral && sighting.event == Event::carried)
    step.trail.last = FolderRole::ordinary;
  if (!step.lesson && counts_as_kept(trail, sighting)) {
    step.lesson = Label::ham;
    step.presumed = true;
  }
  if (step.lesson) {
    step.trail.taught = step.lesson;
    step.trail.is_copied_out = false;
  }
  step.trail.visited |= bit_of_role(sighting.folder) | bit_of_role(trail.last);
  // What a user has junked came from an ordinary folder, even if we never opened it there.
  if (step.lesson == Label::spam) step.trail.visited |= bit_of_role(FolderRole::ordinary);
  step.trail.visited &= ~bit_of_role(FolderRole::neutral);
  return step;
}

Step step_of_hooked_move(std::optional<FolderRole> from, FolderRole to, Flagged flagged) {
  if (from)
    return next_step({.last = from == FolderRole::junk ? *from : FolderRole::ordinary}, {.folder = to});
  const bool is_migration = to == FolderRole::junk && flagged == Flagged::by_another;
  Step step = next_step(
      {}, {.event = is_migration ? Event::imported : Event::arrived, .folder = to, .flagged = flagged});
  step.may_be_restored = true;
  return step;
}

bool prevails(Label lesson, bool gives_way, const EarlierLessons& earlier) {
  return gives_way ? !earlier.users && !earlier.has_admins : earlier.users != lesson;
}

// The wait starts when we see the mail read, so that spam which is opened after a holiday is not
// ham at once. Only mail that we have never seen unread counts from its delivery.
std::optional<Time> start_of_keeping(const Trail& trail, const Keeping& copy, Time time) {
  if (!is_being_kept(copy.folder, copy.marks) || trail.taught) return std::nullopt;
  if (copy.marks_before) return is_being_kept(copy.folder, *copy.marks_before) ? copy.since : time;
  if (!copy.is_imported && copy.delivered + kOldestKeptMail < time) return std::nullopt;
  return trail.last == FolderRole::neutral ? std::min(copy.delivered, time) : time;
}

bool is_worth_importing(FolderRole folder, Marks marks, bool kept_long, bool has_category) {
  // A client that moves by COPY leaves rescued mail in Junk, flagged as deleted.
  if (marks.discarded || folder == FolderRole::neutral) return false;
  return folder != FolderRole::ordinary || has_category || (is_being_kept(folder, marks) && kept_long);
}

}  // namespace thresher
