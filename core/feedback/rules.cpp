#include "core/feedback/rules.hpp"

#include "core/text/ascii.hpp"

namespace thresher {
namespace {

using Event = Sighting::Event;

std::optional<Label> lesson_of_arrival(const Trail& trail, const Sighting& sighting) {
  if (sighting.folder == trail.last) return std::nullopt;
  switch (sighting.folder) {
    case FolderRole::junk: {
      // Flagged mail that shows up in Junk before anywhere else was filed by a rule. What an earlier
      // filter left there is still worth an import: its users have had time to take out its mistakes.
      const bool by_rule = sighting.flagged == Flagged::by_us ||
                           (sighting.flagged == Flagged::by_another && sighting.event != Event::imported);
      return by_rule && trail.last == FolderRole::neutral ? std::nullopt : std::optional(Label::spam);
    }
    case FolderRole::not_junk:
      return Label::ham;
    case FolderRole::ordinary:
      // After a COPY to Junk, the original can go on moving among ordinary folders.
      if (trail.last == FolderRole::junk && sighting.event == Event::arrived && !sighting.marks.discarded) {
        return Label::ham;
      }
      break;
    case FolderRole::neutral:
      break;
  }
  return std::nullopt;
}

// Mail clients set these keywords by themselves, on new mail. A keyword is a person's when it overturns
// something: the folder, the opposite keyword, or our verdict on mail that they had already read.
std::optional<Label> lesson_of_keywords(const Trail& trail, const Sighting& sighting) {
  const Marks& before = sighting.marks_before;
  const Marks& after = sighting.marks;
  if (sighting.folder == FolderRole::neutral || after.discarded) return std::nullopt;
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

Step next_step(Trail trail, const Sighting& sighting) {
  if (sighting.folder == FolderRole::neutral) return {trail};
  const bool stayed = sighting.event == Event::stayed;
  Step step{trail, stayed ? lesson_of_keywords(trail, sighting) : lesson_of_arrival(trail, sighting)};
  step.presumed = sighting.event == Event::imported;

  const bool has_junk_copy = trail.last == FolderRole::junk;
  // Where no rule files our spam, or files it under a name that we do not know, it is read and left lying.
  const bool is_our_spam = sighting.flagged == Flagged::by_us;
  if (!step.lesson && !trail.taught && !has_junk_copy && !is_our_spam && sighting.kept_long &&
      is_being_kept(sighting.folder, sighting.marks)) {
    step.lesson = Label::ham;
    step.presumed = true;
  }
  const bool leaves_junk_copy = has_junk_copy && !step.lesson;
  if ((!stayed && !leaves_junk_copy) || trail.last == FolderRole::neutral) step.trail.last = sighting.folder;
  if (step.lesson) step.trail.taught = step.lesson;
  return step;
}

}  // namespace thresher
