#include "core/health/diagnosis.hpp"

#include <fmt/chrono.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/text/shell.hpp"

namespace thresher {
namespace {

// The admin's lessons belong to one command unless they lie further apart.
constexpr Duration kPauseBetweenCommands{10};
// The admin is never doubted, so a handful of wrong lessons can stop all marking.
constexpr std::size_t kFewestOfAdminToBlame = 5;

struct Explanation {
  MarkingCause cause;
  std::string text;
  std::vector<std::string> fix;
};

struct AdminsLessons {
  Time since;
  Totals totals;
};

std::vector<std::string> change_of_setting(const Circumstances& site, std::string_view setting) {
  return {fmt::format("# In {}, set {}", site.config_file, setting), site.program + " reload"};
}

// A user's lessons, if fewer than a tenth of the rarer label's, do not turn a model.
std::int64_t fewest_to_blame(const Totals& lessons) {
  return std::max(kTuning.fewest_lessons, std::min(lessons.ham, lessons.spam) / 10);
}

// The latest commands that together gave enough lessons to matter.
std::optional<AdminsLessons> latest_of_admin(const Circumstances& site) {
  AdminsLessons latest;
  const auto is_enough = [&] { return latest.totals.both() >= kFewestOfAdminToBlame; };
  for (auto at = site.admins_lessons.rbegin(); at != site.admins_lessons.rend(); ++at) {
    const auto& [time, totals] = *at;
    if (is_enough() && latest.since - time > kPauseBetweenCommands) break;
    latest = {time, {latest.totals.ham + totals.ham, latest.totals.spam + totals.spam}};
  }
  return is_enough() ? std::optional(latest) : std::nullopt;
}

Explanation blame_admin(const AdminsLessons& lessons, const Circumstances& site) {
  const std::string since = fmt::format("{:%FT%TZ}", fmt::gmtime(lessons.since.time_since_epoch().count()));
  return {
      MarkingCause::admin,
      fmt::format("the admin's {} spam and {} ham lessons since {}, if their labels were swapped or Junk was "
                  "trained as ham",
                  lessons.totals.spam, lessons.totals.ham, since),
      {site.program + " forget --admin --since " + since,
       "# Then train that mail again, with the right labels."}};
}

// A careless user whose lessons are already set aside does no harm, so only those that count are weighed.
std::optional<Explanation> blame_user(const MarkingSigns& signs, const Circumstances& site) {
  const LessonSource* worst = nullptr;
  std::int64_t most = fewest_to_blame(signs.lessons) - 1;
  for (const auto& [source, record] : site.records) {
    const std::int64_t counted = record.lessons - record.set_aside;
    const bool is_unreliable = record.error_rate() >= kTuning.reliability.trusted_error_rate;
    // Rescues are rare on a sound site. So many of them may have made the model agree with them.
    const bool outweighs_spam = source.act == Act::rescued && 2 * counted >= signs.lessons.spam;
    if (source.user.empty() || counted <= most || !(is_unreliable || outweighs_spam)) continue;
    worst = &source;
    most = counted;
  }
  if (worst == nullptr) return std::nullopt;
  return Explanation{MarkingCause::user,
                     fmt::format("the {} messages that {} has {}, which count for everybody", most,
                                 worst->user, name_of(worst->act)),
                     {site.program + (worst->user.starts_with('-') ? " forget --user=" : " forget --user ") +
                      shell_word(worst->user)}};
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
  const bool has_collapsed = symptom.failure == MarkingFailure::collapsed;
  if (is_learning && !has_collapsed) return explain_lack_of(rarer, signs, site);
  if (!is_learning && is_held_back_by_threshold(signs)) {
    return {MarkingCause::threshold,
            fmt::format("that thresholds.bad is too high: at its default the model would mark {:.0f}%",
                        100 * signs.estimate_at_default),
            change_of_setting(site, fmt::format("thresholds.bad: {:g}", Thresholds().bad))};
  }
  const bool is_young = signs.lessons.of(rarer) < kLessonsOfGrownModel;
  if (is_young && !has_collapsed) return explain_lack_of(rarer, signs, site);
  // The admin's mistakes make careful users look wrong too, so the admin comes first.
  if (const auto lessons = latest_of_admin(site)) return blame_admin(*lessons, site);
  if (auto explanation = blame_user(signs, site)) return *explanation;
  if (is_young) return explain_lack_of(rarer, signs, site);
  return {MarkingCause::unknown, "that the model has drifted from its lessons", {site.program + " retrain"}};
}

}  // namespace

MarkingProblem diagnose(const Symptom& symptom, const MarkingSigns& signs,
                        const Circumstances& circumstances) {
  auto [cause, text, fix] = explain_symptom(symptom, signs, circumstances);
  return {symptom.failure, cause,
          fmt::format("Marking has {}: {}. The likely cause is {}.",
                      symptom.failure == MarkingFailure::collapsed ? "collapsed" : "not started",
                      symptom.evidence, text),
          std::move(fix)};
}

std::string_view name_of(MarkingCause cause) {
  constexpr std::array kNames{"no_feedback", "no_junk_folder", "no_kept_mail", "few_lessons",
                              "threshold",   "admin",          "user",         "unknown"};
  return kNames.at(static_cast<std::size_t>(cause));
}

}  // namespace thresher
