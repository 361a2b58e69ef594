#include <gtest/gtest.h>

#include "core/feedback/rules.hpp"

namespace thresher {
namespace {

using enum FolderRole;
using namespace std::chrono_literals;
constexpr std::optional<Label> kNoLesson;

// The state of a message that was delivered to the first folder and moved through the others.
MessageState state_after(std::initializer_list<FolderRole> folders, MarkedBy marked_by = MarkedBy::nobody) {
  MessageState state;
  for (const FolderRole folder : folders) {
    state = apply_rules(state, {.folder = folder, .marked_by = marked_by, .left_its_source = true}).state;
  }
  return state;
}

TEST(RuleTables, OnlyADecisionTeaches) {
  using enum FolderEvent::Kind;
  const MessageState delivered = state_after({ordinary});
  const MessageState filed = state_after({junk}, MarkedBy::us);
  const MessageState junked = state_after({ordinary, junk});
  const MessageState rescued = state_after({junk, ordinary}, MarkedBy::us);
  const MessageFlags read{.read = true};
  struct Case {
    const char* what;
    MessageState state;
    FolderEvent event;
    std::optional<Label> lesson;
    bool presumed = false;
    bool awaits_departure = false;
  };
  const std::vector<Case> cases{
      {"copied into Junk", delivered, {.folder = junk}, Label::spam},
      {"moved back out", junked, {.left_its_source = true}, Label::ham},
      {"junked again", rescued, {.folder = junk, .left_its_source = true}, Label::spam},
      {"out of Junk by an unseen way", filed, {}, Label::ham},
      {"rescued before we looked", {}, {.marked_by = MarkedBy::us, .passed_through_junk = true}, Label::ham},
      {"restored to the inbox", junked, {.lies_in_junk = true}, kNoLesson, false, true},
      {"restored after Junk was emptied", junked, {}, kNoLesson, false, true},
      {"restored to Junk", rescued, {.folder = junk}, kNoLesson, false, true},
      {"restored to Not junk", state_after({not_junk, junk}), {.folder = not_junk}, kNoLesson, false, true},
      {"restored as its copy is deleted",
       junked,
       {.left_its_source = true, .is_restored = true},
       kNoLesson,
       true},
      {"restored to Junk, and new to us", {}, {.folder = junk, .is_restored = true}, Label::spam, true},
      {"shown by a view", filed, {.lies_in_junk = true}, kNoLesson, false, true},
      {"given a new UID", rescued, {.kind = stayed, .folder = junk}, kNoLesson},
      {"Junk renamed", filed, {.kind = carried}, kNoLesson},
      {"a folder dragged into Junk", delivered, {.kind = carried, .folder = junk}, kNoLesson},
      {"Sent dragged into Junk", {}, {.kind = carried, .folder = junk}, kNoLesson},
      {"copied by a rule",
       delivered,
       {.folder = junk, .marked_by = MarkedBy::us, .is_newcomer = true},
       kNoLesson},
      {"filed by another filter",
       {},
       {.folder = junk, .marked_by = MarkedBy::another_filter, .age = 1min},
       kNoLesson},
      {"its Junk migrated",
       {},
       {.folder = junk, .marked_by = MarkedBy::another_filter, .age = 48h},
       Label::spam,
       true},
      {"our Junk migrated", {}, {.folder = junk, .marked_by = MarkedBy::us, .age = 48h}, kNoLesson},
      {"kept", {}, {.flags = read, .kept_long = true}, Label::ham, true},
      {"kept, but flagged",
       {},
       {.marked_by = MarkedBy::another_filter, .flags = read, .kept_long = true},
       kNoLesson},
  };
  for (const auto& [what, state, event, lesson, presumed, awaits_departure] : cases) {
    const RuleOutcome outcome = apply_rules(state, event);
    EXPECT_EQ(outcome.lesson, lesson) << what;
    EXPECT_EQ(outcome.presumed, presumed) << what;
    EXPECT_EQ(outcome.awaits_departure, awaits_departure) << what;
    EXPECT_EQ(outcome.state.taught, lesson ? lesson : state.taught) << what;
  }
}

TEST(RuleTables, TheHookTakesAnUploadForAPossibleRestore) {
  struct Case {
    std::optional<FolderRole> from;
    FolderRole to = ordinary;
    MarkedBy marked_by = MarkedBy::nobody;
    std::optional<Label> lesson;
    bool presumed = false;
  };
  const std::vector<Case> cases{
      {ordinary, junk, MarkedBy::us, Label::spam}, {neutral, junk, MarkedBy::nobody, Label::spam},
      {junk, ordinary, MarkedBy::us, Label::ham},  {junk, neutral, MarkedBy::us, kNoLesson},
      {junk, junk, MarkedBy::nobody, kNoLesson},   {{}, not_junk, MarkedBy::us, Label::ham},
      {{}, junk, MarkedBy::nobody, Label::spam},   {{}, junk, MarkedBy::another_filter, Label::spam, true},
      {{}, junk, MarkedBy::us, kNoLesson}};
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const RuleOutcome outcome = apply_rules_to_hooked_move(cases[i].from, cases[i].to, cases[i].marked_by);
    EXPECT_EQ(outcome.lesson, cases[i].lesson) << i;
    EXPECT_EQ(outcome.presumed, cases[i].presumed) << i;
    EXPECT_EQ(outcome.may_be_restored, !cases[i].from) << i;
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
  const MessageFlags read{.read = true};
  const std::vector<std::tuple<MessageState, Keeping, std::optional<Time>>> cases{
      {{}, {.delivered = earlier}, {}},
      {{}, {.flags = read, .delivered = earlier}, earlier},
      {{}, {.flags = read, .flags_before = MessageFlags(), .delivered = earlier}, today},
      {{}, {.flags = read, .flags_before = read, .since = earlier}, earlier},
      {state_after({ordinary}), {.flags = read, .delivered = earlier}, today},
      {state_after({not_junk}), {.flags = read, .delivered = earlier}, {}},
      {{}, {.flags = read, .delivered = long_ago}, {}},
      {{}, {.flags = read, .delivered = long_ago, .is_imported = true}, long_ago}};
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const auto& [state, copy, start] = cases[i];
    EXPECT_EQ(start_of_keeping(state, copy, today), start) << i;
  }
}

}  // namespace
}  // namespace thresher
