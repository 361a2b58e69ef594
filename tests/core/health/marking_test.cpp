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
      {"the weights are spoilt", with_recall(0.4, site_after({{30, kUsualDay}})), "collapsed"},
      {"no ham for weeks", site_after({{14, {300, 0, 60}}}, {0, 800}, 0), "never_started"},
      {"nobody teaches", without_feedback(site_after({{4, {300, 0, 0}}}, {}, 0)), "never_started"},
      {"young for weeks", site_after({{14, {300, 0, 0}}}, {15, 480}, 0), "never_started"},
      {"always missed", site_after({{14, kDayOfMisses}}), "never_started"},
      {"useless from the start", site_after({}, {400, 400}, 0.01), "never_started"},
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
  const std::map<Time, Totals> mishap{{kToday - days(3), {900, 400}},
                                      {kToday - 2h - 5s, {30, 0}},
                                      {kToday - 2h, {70, 0}},
                                      {kToday - 1h, {0, 1}}};
  const Case cases[] = {
      {without_feedback(lacking({})), {}, "no_feedback", "feedback.maildirs"},
      {lacking({500, 0}), {.lacks_junk_folder = true}, "no_junk_folder", "feedback.junk_folders"},
      {lacking({500, 4}), {}, "few_lessons", "thresher train --spam"},
      {lacking({0, 500}), {.kept_for = days(0)}, "no_kept_mail", "feedback.kept_for: 7d"},
      {lacking({0, 500}), {.kept_for = days(60)}, "no_kept_mail", "feedback.kept_for: 7d"},
      {lacking({0, 500}), {.kept_for = days(7)}, "few_lessons", "--ham HAM_PATH"},
      {with_high_threshold(site_after({{30, kUsualDay}})),
       {.admins_lessons = mishap},
       "threshold",
       "thresholds.bad: 150"},
      {collapsed,
       {.admins_lessons = mishap},
       "admin",
       "thresher forget --admin --since 2027-01-30T21:59:55Z"},
      {site_after({{30, kUsualDay}}, {1000, 0}, 0), {.admins_lessons = mishap}, "admin", "--admin"},
      {collapsed,
       {.records = {{{"pat", Act::junked}, careless}}, .admins_lessons = mishap},
       "admin",
       "--admin"},
      {collapsed, {.records = {{{"o'b; rm", Act::kept}, careless}}}, "user", R"(forget --user 'o'\''b; rm')"},
      {collapsed, {.records = {{{"-x", Act::rescued}, {.lessons = 300}}}}, "user", "forget --user=-x"},
      {collapsed, {.records = {{{"pat", Act::rescued}, discounted}}}, "unknown", "thresher retrain"},
      {collapsed, {.records = {{{"pat", Act::kept}, {.lessons = 900}}}}, "unknown", "thresher retrain"},
      {collapsed, {.admins_lessons = {{kToday - 1h, {2, 1}}}}, "unknown", "thresher retrain"},
  };
  for (const auto& [signs, circumstances, cause, fix] : cases) {
    const MarkingProblem problem = diagnose(find_symptom(signs).value(), signs, circumstances);
    EXPECT_EQ(name_of(problem.cause), cause) << problem.text;
    EXPECT_THAT(problem.fix.at(0), testing::HasSubstr(fix));
  }
}

}  // namespace
}  // namespace thresher
