#include <gtest/gtest.h>

#include "core/feedback/rules.hpp"

namespace thresher {
namespace {

using enum FolderRole;
using namespace std::chrono_literals;
constexpr std::optional<Label> kNoLesson;

// The trail of a message that was delivered to the first folder and moved through the others.
Trail trail_through(std::initializer_list<FolderRole> folders, Flagged flagged = Flagged::by_nobody) {
  Trail trail;
  for (const FolderRole folder : folders) {
    trail = next_step(trail, {.folder = folder, .flagged = flagged, .left_its_source = true}).trail;
  }
  return trail;
}

TEST(RuleTables, OnlyADecisionTeaches) {
  using enum Sighting::Event;
  const Trail delivered = trail_through({ordinary});
  const Trail filed = trail_through({junk}, Flagged::by_us);
  const Trail junked = trail_through({ordinary, junk});
  const Trail rescued = trail_through({junk, ordinary}, Flagged::by_us);
  const Marks read{.read = true};
  struct Case {
    const char* what;
    Trail trail;
    Sighting sighting;
    std::optional<Label> lesson;
    bool presumed = false;
    bool awaits_departure = false;
  };
  const std::vector<Case> cases{
      {"copied into Junk", delivered, {.folder = junk}, Label::spam},
      {"moved back out", junked, {.left_its_source = true}, Label::ham},
      {"junked again", rescued, {.folder = junk, .left_its_source = true}, Label::spam},
      {"out of Junk by an unseen way", filed, {}, Label::ham},
      {"rescued before we looked", {}, {.flagged = Flagged::by_us, .passed_through_junk = true}, Label::ham},
      {"restored to the inbox", junked, {.lies_in_junk = true}, kNoLesson, false, true},
      {"restored after Junk was emptied", junked, {}, kNoLesson, false, true},
      {"restored to Junk", rescued, {.folder = junk}, kNoLesson, false, true},
      {"restored to Not junk", trail_through({not_junk, junk}), {.folder = not_junk}, kNoLesson, false, true},
      {"restored as its copy is deleted",
       junked,
       {.left_its_source = true, .is_restored = true},
       kNoLesson,
       true},
      {"restored to Junk, and new to us", {}, {.folder = junk, .is_restored = true}, Label::spam, true},
      {"shown by a view", filed, {.lies_in_junk = true}, kNoLesson, false, true},
      {"given a new UID", rescued, {.event = stayed, .folder = junk}, kNoLesson},
      {"Junk renamed", filed, {.event = carried}, kNoLesson},
      {"a folder dragged into Junk", delivered, {.event = carried, .folder = junk}, kNoLesson},
      {"Sent dragged into Junk", {}, {.event = carried, .folder = junk}, kNoLesson},
      {"copied by a rule",
       delivered,
       {.folder = junk, .flagged = Flagged::by_us, .is_newcomer = true},
       kNoLesson},
      {"filed by another filter",
       {},
       {.folder = junk, .flagged = Flagged::by_another, .age = 1min},
       kNoLesson},
      {"its Junk migrated",
       {},
       {.folder = junk, .flagged = Flagged::by_another, .age = 48h},
       Label::spam,
       true},
      {"our Junk migrated", {}, {.folder = junk, .flagged = Flagged::by_us, .age = 48h}, kNoLesson},
      {"kept", {}, {.marks = read, .kept_long = true}, Label::ham, true},
      {"kept, but flagged",
       {},
       {.flagged = Flagged::by_another, .marks = read, .kept_long = true},
       kNoLesson},
  };
  for (const auto& [what, trail, sighting, lesson, presumed, awaits_departure] : cases) {
    const Step step = next_step(trail, sighting);
    EXPECT_EQ(step.lesson, lesson) << what;
    EXPECT_EQ(step.presumed, presumed) << what;
    EXPECT_EQ(step.awaits_departure, awaits_departure) << what;
    EXPECT_EQ(step.trail.taught, lesson ? lesson : trail.taught) << what;
  }
}

TEST(RuleTables, TheHookTakesAnUploadForAPossibleRestore) {
  struct Case {
    std::optional<FolderRole> from;
    FolderRole to = ordinary;
    Flagged flagged = Flagged::by_nobody;
    std::optional<Label> lesson;
    bool presumed = false;
  };
  const std::vector<Case> cases{
      {ordinary, junk, Flagged::by_us, Label::spam}, {neutral, junk, Flagged::by_nobody, Label::spam},
      {junk, ordinary, Flagged::by_us, Label::ham},  {junk, neutral, Flagged::by_us, kNoLesson},
      {junk, junk, Flagged::by_nobody, kNoLesson},   {{}, not_junk, Flagged::by_us, Label::ham},
      {{}, junk, Flagged::by_nobody, Label::spam},   {{}, junk, Flagged::by_another, Label::spam, true},
      {{}, junk, Flagged::by_us, kNoLesson}};
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const Step step = step_of_hooked_move(cases[i].from, cases[i].to, cases[i].flagged);
    EXPECT_EQ(step.lesson, cases[i].lesson) << i;
    EXPECT_EQ(step.presumed, cases[i].presumed) << i;
    EXPECT_EQ(step.may_be_restored, !cases[i].from) << i;
  }
}

TEST(RuleTables, APresumedLessonGivesWayToAnyOther) {
  EXPECT_TRUE(prevails(Label::spam, true, {}));
  EXPECT_FALSE(prevails(Label::spam, true, {.users = Label::ham}));
  EXPECT_FALSE(prevails(Label::ham, true, {.has_admins = true}));
  EXPECT_TRUE(prevails(Label::spam, false, {Label::ham, true}));
  EXPECT_FALSE(prevails(Label::spam, false, {.users = Label::spam}));
}

TEST(RuleTables, TheWaitForKeptMailStartsWhenItIsSeenRead) {
  const Time today{std::chrono::days(1000)};
  const Time earlier = today - 48h;
  const Time long_ago = today - std::chrono::days(400);
  const Marks read{.read = true};
  const std::vector<std::tuple<Trail, Keeping, std::optional<Time>>> cases{
      {{}, {.delivered = earlier}, {}},
      {{}, {.marks = read, .delivered = earlier}, earlier},
      {{}, {.marks = read, .marks_before = Marks(), .delivered = earlier}, today},
      {{}, {.marks = read, .marks_before = read, .since = earlier}, earlier},
      {trail_through({ordinary}), {.marks = read, .delivered = earlier}, today},
      {trail_through({not_junk}), {.marks = read, .delivered = earlier}, {}},
      {{}, {.marks = read, .delivered = long_ago}, {}},
      {{}, {.marks = read, .delivered = long_ago, .is_imported = true}, long_ago}};
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const auto& [trail, copy, start] = cases[i];
    EXPECT_EQ(start_of_keeping(trail, copy, today), start) << i;
  }
}

}  // namespace
}  // namespace thresher
