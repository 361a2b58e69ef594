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
      {"rescued with cp and rm", filed, {.left_its_source = true, .is_restored = true}, Label::ham},
      {"restored, then deleted and undeleted",
       junked,
       {.left_its_source = true, .source = ordinary},
       kNoLesson},
      {"restored, then junked again",
       junked,
       {.folder = junk, .left_its_source = true, .source = ordinary},
       Label::spam},
      {"restored to Junk, then deleted and undeleted",
       rescued,
       {.folder = junk, .left_its_source = true, .source = junk},
       kNoLesson},
      {"imported as not junk",
       {},
       {.kind = imported, .folder = junk, .flags = {.not_junk = true}},
       kNoLesson,
       true},
      {"imported with a hidden keyword",
       {},
       {.kind = imported, .folder = junk, .flags = {.not_junk = true, .has_unknown_keyword = true}},
       Label::spam,
       true},
      {"shown by a view", filed, {.lies_in_junk = true}, kNoLesson, false, true},
      {"given a new UID", rescued, {.kind = stayed, .folder = junk}, kNoLesson},
      {"Junk renamed", filed, {.kind = moved_with_folder}, kNoLesson},
      {"a folder dragged into Junk", delivered, {.kind = moved_with_folder, .folder = junk}, kNoLesson},
      {"Sent dragged into Junk", {}, {.kind = moved_with_folder, .folder = junk}, kNoLesson},
      {"copied by a rule",
       delivered,
       {.folder = junk, .marked_by = MarkedBy::us, .is_new_marked_spam = true},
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

TEST(RuleTables, MailThatAnotherFilterFiledIsSpamOnlyIfItIsLeftAlone) {
  const MessageState filed = state_after({junk}, MarkedBy::another_filter);
  const auto after_the_wait = [](const MessageState& state, MessageFlags flags) {
    return apply_rules(state, {.kind = FolderEvent::Kind::stayed,
                               .folder = junk,
                               .marked_by = MarkedBy::another_filter,
                               .flags = flags,
                               .flags_before = flags,
                               .kept_long = true});
  };
  const RuleOutcome left = after_the_wait(filed, {});
  EXPECT_EQ(left.lesson, Label::spam);
  EXPECT_EQ(manner_of(left), Manner::left);
  EXPECT_FALSE(should_label_scan(left, false));
  EXPECT_EQ(after_the_wait(filed, {.not_junk = true}).lesson, kNoLesson);
  EXPECT_EQ(after_the_wait(filed, {.discarded = true}).lesson, kNoLesson);
  const FolderEvent copied_out{.marked_by = MarkedBy::another_filter, .age = 1h, .lies_in_junk = true};
  EXPECT_EQ(after_the_wait(apply_rules(filed, copied_out).state, {}).lesson, kNoLesson);
  EXPECT_TRUE(apply_rules(left.state, copied_out).state.is_copied_out);
}

TEST(RuleTables, APresumedLessonGivesWayToAnyOther) {
  const RuleOutcome presumed_spam{.lesson = Label::spam, .presumed = true};
  const RuleOutcome presumed_ham{.lesson = Label::ham, .presumed = true};
  const RuleOutcome junked{.lesson = Label::spam};
  const RuleOutcome uploaded{.lesson = Label::spam, .may_be_restored = true};
  EXPECT_TRUE(should_store(presumed_spam, {}));
  EXPECT_FALSE(should_store(presumed_spam, {.users_label = Label::ham}));
  EXPECT_FALSE(should_store(presumed_ham, {.admin_has_one = true}));
  EXPECT_TRUE(should_store(junked, {Label::ham, true}));
  EXPECT_FALSE(should_store(junked, {.users_label = Label::spam}));
  EXPECT_TRUE(should_store(uploaded, {.admin_has_one = true}));
  EXPECT_FALSE(should_store(uploaded, {.users_label = Label::ham}));
}

TEST(RuleTables, OnlyAnExpressDecisionCountsAsACorrection) {
  struct Case {
    RuleOutcome outcome;
    Manner manner = Manner::singly;
    bool labels_scan = false;
    bool relabels_scan = false;
  };
  const std::vector<Case> cases{{{.lesson = Label::ham}, Manner::singly, true, true},
                                {{.lesson = Label::spam, .may_be_restored = true}, Manner::singly, true},
                                {{.lesson = Label::ham, .presumed = true}, Manner::kept},
                                {{.lesson = Label::spam, .presumed = true}, Manner::in_bulk}};
  for (std::size_t i = 0; i < cases.size(); ++i) {
    EXPECT_EQ(manner_of(cases[i].outcome), cases[i].manner) << i;
    EXPECT_EQ(should_label_scan(cases[i].outcome, false), cases[i].labels_scan) << i;
    EXPECT_EQ(should_label_scan(cases[i].outcome, true), cases[i].relabels_scan) << i;
  }
}

TEST(RuleTables, FilingByAUserTeachesACategoryEvenBeyondTheImport) {
  const MessageState delivered = state_after({ordinary});
  struct Case {
    const char* what;
    MessageState state;
    FolderEvent event;
    bool teaches_category = false;
    std::optional<Label> lesson;
  };
  const std::vector<Case> cases{
      {"filed", delivered, {.enters_category_folder = true}, true},
      {"filed by our header", {}, {.enters_category_folder = true, .has_folders_category = true}},
      {"filed by hand, as our header says",
       delivered,
       {.enters_category_folder = true, .has_folders_category = true},
       true},
      {"old mail filed",
       {},
       {.flags = {.read = true},
        .kept_long = true,
        .enters_category_folder = true,
        .may_be_beyond_import = true},
       true},
      {"old mail renumbered",
       {},
       {.enters_category_folder = true, .may_be_beyond_import = true, .may_be_unmoved = true}},
      {"old Junk", {}, {.kind = FolderEvent::Kind::imported, .folder = junk, .is_beyond_import = true}},
      {"known mail of the same second junked",
       delivered,
       {.folder = junk, .may_be_beyond_import = true},
       false,
       Label::spam}};
  for (const auto& [what, state, event, teaches_category, lesson] : cases) {
    const RuleOutcome outcome = apply_rules(state, event);
    EXPECT_EQ(outcome.teaches_category, teaches_category) << what;
    EXPECT_EQ(outcome.lesson, lesson) << what;
    EXPECT_EQ(outcome.state.taught, lesson) << what;
  }
}

TEST(RuleTables, TheWaitForKeptMailStartsWhenItIsSeenRead) {
  const Time today{std::chrono::days(1000)};
  const Time earlier = today - 48h;
  const Time long_ago = today - std::chrono::days(400);
  const MessageFlags read{.read = true};
  const std::vector<std::tuple<MessageState, KeptMailFacts, std::optional<Time>>> cases{
      {{}, {.delivered = earlier}, {}},
      {{}, {.flags = read, .delivered = earlier}, earlier},
      {{}, {.flags = read, .flags_before = MessageFlags(), .delivered = earlier}, today},
      {{}, {.flags = read, .flags_before = read, .since = earlier}, earlier},
      {state_after({ordinary}), {.flags = read, .delivered = earlier}, today},
      {state_after({not_junk}), {.flags = read, .delivered = earlier}, {}},
      {{}, {.flags = read, .delivered = long_ago}, {}},
      {{}, {.flags = read, .delivered = earlier, .is_sent_by_user = true}, {}},
      {{}, {.flags = read, .delivered = long_ago, .is_imported = true}, long_ago}};
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const auto& [state, copy, start] = cases[i];
    EXPECT_EQ(start_of_keeping(state, copy, today), start) << i;
  }
}

}  // namespace
}  // namespace thresher
