#include "core/health/diagnosis.hpp"
#include "core/text/percent.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

namespace thresher {
namespace {

struct Explanation {
  MarkingCause cause;
  std::string text;
  std::vector<std::string> fix;
};

std::vector<std::string> change_of_setting(const Circumstances& site, std::string_view setting) {
  return {fmt::format("# In {}, set {}", site.config_file, setting), site.program + " reload"};
}

// A user's lessons, if fewer than a tenth of the rarer label's, do not turn a model.
std::int64_t fewest_to_blame(const Totals& lessons) {
  return std::max(kTuning.fewest_lessons, std::min(lessons.ham, lessons.spam) / 10);
}

// Wrong lessons make the right ones before them look wrong too, so the later suspect is the likelier.
std::optional<Explanation> blame_recent_lessons(const MarkingSigns& signs, const Circumstances& site) {
  const auto& of_admin = signs.doubted_of_admin;
  if (const auto bulk = outsized_bulk(site.in_bulk, signs.lessons);
      bulk && (!of_admin || bulk->since >= of_admin->since)) {
    return Explanation{
        MarkingCause::user,
        fmt::format("the {} messages that {} has lately called {} in bulk, far more than anybody else",
                    bulk->totals.both(), bulk->user, bulk->totals.spam > 0 ? "spam" : "good"),
        {command_to_forget(*bulk, site.program)}};
  }
  if (!of_admin) return std::nullopt;
  return Explanation{
      MarkingCause::admin,
      fmt::format("the admin's latest {} spam and {} ham lessons, of which {} contradict the model",
                  of_admin->totals.spam, of_admin->totals.ham, of_admin->doubted),
      {command_to_forget(*of_admin, site.program), "# Then train that mail again, with the right labels."}};
}

// A careless user whose lessons are already set aside does no harm, so only those that count are weighed.
// A spoilt model doubts everybody, so the user must also err far more than the others do.
std::optional<Explanation> blame_careless_user(const MarkingSigns& signs, const Circumstances& site) {
  const UserAct* worst = nullptr;
  TrackRecord of_worst;
  std::map<Act, TrackRecord> of_all;
  for (const auto& [source, record] : site.records) {
    of_all[source.act].lessons += record.lessons;
    of_all[source.act].doubt += record.doubt;
    if (source.user.empty() || record.lessons - record.set_aside < fewest_to_blame(signs.lessons)) continue;
    if (worst != nullptr && record.error_rate() <= of_worst.error_rate()) continue;
    worst = &source;
    of_worst = record;
  }
  if (worst == nullptr) return std::nullopt;
  const TrackRecord of_others{.lessons = of_all[worst->act].lessons - of_worst.lessons,
                              .doubt = of_all[worst->act].doubt - of_worst.doubt};
  if (of_worst.error_rate() < std::max(kTuning.reliability.trusted_error_rate, 3 * of_others.error_rate()))
    return std::nullopt;
  return Explanation{
      MarkingCause::user,
      fmt::format("the {} messages that {} has {}, which count for everybody but are often wrong",
                  of_worst.lessons - of_worst.set_aside, worst->user, name_of(worst->act)),
      {site.program + " forget " + user_option(worst->user)}};
}

// The admin's lessons from the first command that was given to a grown model.
LessonGroups after_first_training(LessonGroups of_admin, Totals lessons) {
  for (const LessonGroup& group : std::views::reverse(of_admin)) {
    lessons.of(group.label) -= group.lessons;
    if (std::min(lessons.ham, lessons.spam) >= kLessonsOfGrownModel) continue;
    std::erase_if(of_admin, [first = group.time](const LessonGroup& each) { return each.time <= first; });
    break;
  }
  return of_admin;
}

// The model agrees with whoever gave much of a label, right or wrong, so this is only a lead.
std::optional<Explanation> name_main_teacher(const MarkingSigns& signs, const Circumstances& site) {
  if (const auto bulk = outsized_bulk(after_first_training(site.of_admin, signs.lessons), signs.lessons)) {
    return Explanation{
        MarkingCause::admin,
        fmt::format(
            "the admin's latest {} spam and {} ham lessons, though only their number speaks against them",
            bulk->totals.spam, bulk->totals.ham),
        {"# Check what was trained lately. If it was wrong:", command_to_forget(*bulk, site.program)}};
  }
  for (const auto& [source, record] : site.records) {
    const std::int64_t counted = record.lessons - record.set_aside;
    const std::int64_t all = signs.lessons.of(source.act == Act::junked ? Label::spam : Label::ham);
    if (source.user.empty() || !is_decision(source.act) || 2 * counted <= all || record.lessons == all)
      continue;
    return Explanation{MarkingCause::user,
                       fmt::format("the {} messages that {} has {}, which outweigh everybody else's", counted,
                                   source.user, name_of(source.act)),
                       {site.program + " status " + user_option(source.user),
                        "# Look at that user's folders to see whether the lessons are right."}};
  }
  return std::nullopt;
}

Explanation explain_lack_of(Label label, const MarkingSigns& signs, const Circumstances& site) {
  const std::string train = site.program + " train --spam SPAM_PATH --ham HAM_PATH";
  if (!signs.has_feedback) {
    auto fix = change_of_setting(site, R"(feedback.maildirs: ["/var/vmail/*/*/Maildir"])");
    fix.push_back("# Or else: " + train);
    return {MarkingCause::no_feedback, "that no feedback source is set, so users' folders teach nothing",
            fix};
  }
  if (label == Label::spam && site.lacks_junk_folder) {
    return {MarkingCause::no_junk_folder, "that no mailbox has a folder that is recognised as Junk",
            change_of_setting(site, "feedback.junk_folders: [NAME]")};
  }
  if (const Duration week = std::chrono::days(7);
      label == Label::ham && (site.kept_for == Duration::zero() || site.kept_for > week)) {
    return {MarkingCause::no_kept_mail,
            "that feedback.kept_for is off or long, so mail that users read and keep has not been learnt",
            change_of_setting(site, "feedback.kept_for: 7d")};
  }
  return {MarkingCause::few_lessons,
          label == Label::spam ? "that users have moved too little spam into Junk"
                               : "that too little good mail has been seen in users' folders",
          {train}};
}

Explanation explain_symptom(const Symptom& symptom, const MarkingSigns& signs, const Circumstances& site) {
  const Label rarer = signs.lessons.ham < signs.lessons.spam ? Label::ham : Label::spam;
  const bool is_learning = signs.lessons.of(rarer) < kTuning.fewest_lessons;
  const bool has_started = symptom.failure != MarkingFailure::never_started;
  if (is_learning && !has_started) return explain_lack_of(rarer, signs, site);
  if (!is_learning && symptom.failure != MarkingFailure::at_risk && is_held_back_by_threshold(signs)) {
    return {MarkingCause::threshold,
            fmt::format("that thresholds.bad is too high: at its default the model would mark {}",
                        format_percent(signs.estimate_at_default)),
            change_of_setting(site, fmt::format("thresholds.bad: {:g}  # score {:.1f}", Thresholds().bad,
                                                std::log(Thresholds().bad)))};
  }
  const bool is_young = signs.lessons.of(rarer) < kLessonsOfGrownModel;
  if (is_young && !has_started) return explain_lack_of(rarer, signs, site);
  if (auto explanation = blame_recent_lessons(signs, site)) return *explanation;
  if (auto explanation = blame_careless_user(signs, site)) return *explanation;
  if (site.fills_budget) {
    return {MarkingCause::size_budget, "that the database has reached size_budget, so lessons are dropped",
            change_of_setting(site, "a larger size_budget, and train again")};
  }
  if (is_young) return explain_lack_of(rarer, signs, site);
  if (auto explanation = name_main_teacher(signs, site)) return *explanation;
  Explanation unknown{MarkingCause::unknown, "", {site.program + " status --all-users"}};
  if (site.has_changed) unknown.fix.insert(unknown.fix.begin(), site.program + " retrain");
  return unknown;
}

}  // namespace

MarkingProblem diagnose(const Symptom& symptom, const MarkingSigns& signs,
                        const Circumstances& circumstances) {
  auto [cause, text, fix] = explain_symptom(symptom, signs, circumstances);
  return {symptom.failure, cause,
          fmt::format("Marking {}: {}. {}.", predicate_of(symptom.failure), symptom.evidence,
                      cause == MarkingCause::unknown ? "No cause stands out" : "The likely cause is " + text),
          std::move(fix)};
}

std::string_view name_of(MarkingCause cause) {
  constexpr std::array kNames{"no_feedback", "no_junk_folder", "no_kept_mail", "few_lessons", "threshold",
                              "admin",       "user",           "size_budget",  "unknown"};
  return kNames.at(static_cast<std::size_t>(cause));
}

}  // namespace thresher
