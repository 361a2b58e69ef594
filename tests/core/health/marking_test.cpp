#include <gmock/gmock.h>

#include "core/health/diagnosis.hpp"

namespace thresher {
namespace {

using namespace std::chrono_literals;
using std::chrono::days;

constexpr Time kToday = std::chrono::sys_days(2027y / 1 / 31);
constexpr TrafficCounts kUsualDay{.scanned = 300, .caught = 90, .missed = 10};
constexpr TrafficCounts kDayWithoutSpam{.scanned = 200};
constexpr TrafficCounts kDayOfMisses{.scanned = 300, .caught = 2, .missed = 60};

struct Spell {
  int length;  // In days.
  TrafficCounts daily;
};

// The last spell ends today.
MarkingSigns site_after(std::vector<Spell> spells, Totals lessons = {1000, 400}, double estimate = 0.25) {
  MarkingSigns signs{.now = kToday,
                     .lessons = lessons,
                     .estimate = estimate,
                     .estimate_at_default = estimate,
                     .has_feedback = true};
  Time day = kToday;
  for (; !spells.empty(); spells.pop_back()) {
    for (int i = 0; i < spells.back().length; ++i) signs.traffic[day -= days(1)] = spells.back().daily;
  }
  return signs;
}

MarkingSigns without_feedback(MarkingSigns signs) {
  signs.has_feedback = false;
  return signs;
}

MarkingSigns with_high_threshold(MarkingSigns signs) {
  signs.estimate = 0;
  return signs;
}

MarkingSigns with_recall(double recall, MarkingSigns signs) {
  signs.recall = recall;
  return signs;
}

MarkingSigns with_doubted(std::int64_t doubted, MarkingSigns signs) {
  signs.doubted_of_admin = {.since = kToday - 2h, .totals = {.ham = 100}, .doubted = doubted};
  return signs;
}

MarkingSigns while_importing(MarkingSigns signs) {
  signs.is_importing = true;
  return signs;
}

TEST(MarkingSymptom, ShowsOnlyOnASiteThatFails) {
  struct Case {
    const char* name;
    MarkingSigns signs;
    std::string_view expected;
  };
  const Case cases[] = {
      {"new and empty", site_after({}, {}, 0), "none"},
      {"trained, before any mail", site_after({}), "none"},
      {"as usual", site_after({{30, kUsualDay}}), "none"},
      {"waiting for kept mail", site_after({{8, {300, 0, 60}}}, {0, 480}, 0), "none"},
      {"a young model", site_after({{8, {300, 0, 60}}}, {15, 480}, 0), "none"},
      {"quiet and still learning", site_after({{40, {5, 0, 0}}}, {100, 3}, 0), "none"},
      {"quiet, with a few misses", site_after({{35, {8, 2, 0}}, {8, {8, 0, 1}}}), "none"},
      {"spam dries up", site_after({{30, kUsualDay}, {6, kDayWithoutSpam}}), "none"},
      {"spam dries up but for a trickle", site_after({{30, kUsualDay}, {6, {200, 1, 1}}}), "none"},
      {"one wave is missed", site_after({{30, kUsualDay}, {1, {1300, 90, 900}}}), "none"},
      {"only just started", site_after({{9, {300, 0, 60}}, {3, kUsualDay}}), "none"},
      {"recovered", site_after({{20, kUsualDay}, {5, kDayOfMisses}, {1, kUsualDay}}), "none"},
      {"an import waits to be learnt", while_importing(site_after({}, {9000, 9000}, 0)), "none"},
      {"hard lessons", with_recall(0.8, site_after({{30, kUsualDay}})), "none"},
      {"the admin corrects a few mistakes", with_doubted(12, site_after({{30, kUsualDay}})), "none"},
      {"the admin contradicts the model", with_doubted(90, site_after({{30, kUsualDay}})), "at_risk"},
      {"spoilt before any mail", with_recall(0.4, site_after({})), "collapsed"},
      {"the weights are spoilt", with_recall(0.4, site_after({{30, kUsualDay}})), "collapsed"},
      {"no ham for weeks", site_after({{14, {300, 0, 60}}}, {0, 800}, 0), "never_started"},
      {"nobody teaches", without_feedback(site_after({{4, {300, 0, 0}}}, {}, 0)), "never_started"},
      {"young for weeks", site_after({{14, {300, 0, 0}}}, {15, 480}, 0), "never_started"},
      {"always missed", site_after({{14, kDayOfMisses}}), "never_started"},
      {"useless from the start", site_after({}, {400, 400}, 0.01), "collapsed"},
      {"held back from the start", with_high_threshold(site_after({}, {20, 20})), "never_started"},
      {"the estimate falls", site_after({{30, kUsualDay}}, {1000, 400}, 0.01), "collapsed"},
      {"a label is lost", site_after({{1, kUsualDay}}, {1000, 0}, 0), "collapsed"},
      {"misses replace catches", site_after({{30, kUsualDay}, {1, kDayOfMisses}}), "collapsed"},
      {"and go on for weeks", site_after({{20, kUsualDay}, {20, kDayOfMisses}}), "collapsed"},
      {"on a small site too", site_after({{30, {12, 4, 0}}, {7, {12, 0, 3}}}), "collapsed"},
  };
  for (const auto& [name, signs, expected] : cases) {
    const auto symptom = find_symptom(signs);
    EXPECT_EQ(symptom ? name_of(symptom->failure) : "none", expected) << name;
  }
}

TEST(MarkingDiagnosis, NamesTheLikelyCauseAndItsFix) {
  struct Case {
    MarkingSigns signs;
    Circumstances circumstances;
    std::string_view cause;
    std::string fix;
  };
  const auto lacking = [](Totals lessons) { return site_after({{14, {300, 0, 0}}}, lessons, 0); };
  const MarkingSigns collapsed = site_after({{30, kUsualDay}}, {1000, 400}, 0);
  const TrackRecord careless{.lessons = 100, .set_aside = 20, .doubt = 3000};
  const TrackRecord discounted{.lessons = 100, .set_aside = 95, .doubt = 9500};
  const TrackRecord sound{.lessons = 300, .doubt = 600};
  const auto bulk_at = [](Time time) { return LessonGroups{{"pat", Label::spam, time, 200, 200}}; };
  const Case cases[] = {
      {without_feedback(lacking({})), {}, "no_feedback", "feedback.maildirs"},
      {lacking({500, 0}), {.lacks_junk_folder = true}, "no_junk_folder", "feedback.junk_folders"},
      {lacking({500, 4}), {}, "few_lessons", "thresher train --spam"},
      {lacking({0, 500}), {.kept_for = days(0)}, "no_kept_mail", "feedback.kept_for: 7d"},
      {lacking({0, 500}), {.kept_for = days(60)}, "no_kept_mail", "feedback.kept_for: 7d"},
      {lacking({0, 500}), {.kept_for = days(7)}, "few_lessons", "--ham HAM_PATH"},
      {with_high_threshold(site_after({{30, kUsualDay}})), {}, "threshold", "thresholds.bad: 150"},
      {with_doubted(5, collapsed), {}, "admin", "thresher forget --admin --ham --since 2027-01-30T22:00:00Z"},
      {with_doubted(90, site_after({})), {}, "admin", "--admin"},
      {with_doubted(90, collapsed), {.records = {{{"pat", Act::junked}, careless}}}, "admin", "--admin"},
      {with_doubted(90, collapsed), {.in_bulk = bulk_at(kToday - 3h)}, "admin", "--admin"},
      {with_doubted(90, collapsed),
       {.in_bulk = bulk_at(kToday - 1h)},
       "user",
       "forget --user pat --spam --since 2027-01-30T23:00:00Z"},
      {collapsed, {.records = {{{"o'b; rm", Act::kept}, careless}}}, "user", R"(forget --user 'o'\''b; rm')"},
      {collapsed,
       {.records = {{{"-x", Act::kept}, careless}, {{"sam", Act::kept}, sound}}},
       "user",
       "forget --user=-x"},
      {collapsed, {.records = {{{"pat", Act::junked}, sound}}}, "user", "thresher status --user pat"},
      {collapsed, {.of_admin = {{"", Label::ham, kToday, 300, 300}}}, "admin", "If it was wrong"},
      {collapsed,
       {.of_admin = {{"", Label::ham, kToday - 1h, 700, 700}, {"", Label::ham, kToday, 300, 300}}},
       "admin",
       "If it was wrong"},
      {collapsed, {.of_admin = {{"", Label::ham, kToday, 985, 985}}}, "unknown", "thresher status"},
      {collapsed, {.fills_budget = true}, "size_budget", "a larger size_budget"},
      {collapsed,
       {.records = {{{"pat", Act::kept}, careless}, {{"sam", Act::kept}, careless}}},
       "unknown",
       "thresher status"},
      {collapsed, {.records = {{{"pat", Act::rescued}, discounted}}}, "unknown", "thresher status"},
      {collapsed, {.records = {{{"pat", Act::kept}, {.lessons = 900}}}}, "unknown", "thresher status"},
      {collapsed, {.records = {{{"pat", Act::junked}, {.lessons = 400}}}}, "unknown", "thresher status"},
      {collapsed, {.has_changed = true}, "unknown", "thresher retrain"},
  };
  for (const auto& [signs, circumstances, cause, fix] : cases) {
    const MarkingProblem problem = diagnose(find_symptom(signs).value(), signs, circumstances);
    EXPECT_EQ(name_of(problem.cause), cause) << problem.text;
    EXPECT_THAT(problem.fix.at(0), testing::HasSubstr(fix));
  }
}

LessonGroup group_of(std::string user, Label label, int hour, std::int64_t lessons,
                     std::int64_t doubted = 0) {
  return {std::move(user), label, kToday + std::chrono::hours(hour), lessons, lessons, doubted};
}

std::string advice_on(const std::optional<SuspectLessons>& suspects) {
  return suspects ? std::to_string(suspects->totals.both()) + command_to_forget(*suspects, "") : "none";
}

TEST(RecentLessons, OfTheAdminAreSuspectOnlyIfManyAreDoubted) {
  using enum Label;
  const std::pair<LessonGroups, std::string_view> cases[] = {
      {{group_of("", ham, 1, 2000, 40), group_of("", spam, 1, 900, 30)}, "none"},
      {{group_of("", ham, 1, 4, 4)}, "none"},
      {{group_of("", ham, 1, 20, 20), group_of("", ham, 2, 900)}, "none"},
      {{{"", spam, kToday, 48, 1, 1}}, "none"},
      {{group_of("", ham, 1, 900, 9), group_of("", ham, 2, 30, 20), group_of("", spam, 2, 500, 9),
        group_of("", ham, 3, 70, 60), group_of("", ham, 4, 1)},
       "101 forget --admin --ham --since 2027-01-31T02:00:00Z"},
      {{group_of("", spam, 1, 50, 45), group_of("", ham, 2, 50, 45)},
       "100 forget --admin --spam --ham --since 2027-01-31T01:00:00Z"},
  };
  for (const auto& [groups, advice] : cases) EXPECT_EQ(advice_on(doubted_lessons_of_admin(groups)), advice);
}

TEST(RecentLessons, OfAUserAreSuspectOnlyIfTheirBulkStandsOut) {
  using enum Label;
  const std::pair<LessonGroups, std::string_view> cases[] = {
      {{group_of("pat", spam, 1, 50)}, "none"},
      {{group_of("pat", spam, 1, 1000)}, "none"},
      {{group_of("pat", spam, 1, 400), group_of("sam", spam, 2, 300)}, "none"},
      {{{"pat", spam, kToday, 500, 20}}, "none"},
      {{group_of("sam", spam, 1, 50), group_of("pat", spam, 2, 150), group_of("pat", spam, 3, 150)},
       "300 forget --user pat --spam --since 2027-01-31T02:00:00Z"},
      {{group_of("sam", spam, 1, 500), group_of("pat", ham, 2, 300)},
       "300 forget --user pat --ham --since 2027-01-31T02:00:00Z"},
  };
  for (const auto& [groups, advice] : cases)
    EXPECT_EQ(advice_on(outsized_bulk(groups, {1000, 1000})), advice);
}

}  // namespace
}  // namespace thresher
