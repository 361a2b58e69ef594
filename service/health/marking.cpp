#include "service/health/marking.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "core/classify/judge.hpp"
#include "core/location.hpp"
#include "core/text/shell.hpp"
#include "storage/model/stored_model.hpp"
#include "storage/tables/folders.hpp"
#include "storage/tables/lessons.hpp"
#include "storage/tables/tallies.hpp"
#include "storage/tables/track_records.hpp"

namespace thresher {
namespace {

constexpr std::int64_t kLessonsRecalled = 40;
// Pruning leaves the database a little above this share of its budget.
constexpr double kShareOfFullBudget = 0.8;

double recall_of(Transaction& transaction, const StoredModel& model, const Settings& settings) {
  const Thresholds thresholds{.bad = std::min(settings.policy.thresholds.bad, Thresholds().bad)};
  const auto sample = sample_of_spam_lessons(transaction, kLessonsRecalled);
  const auto marked = std::ranges::count_if(sample, [&](const Lesson& lesson) {
    const Judgement judgement = judge(model, lesson.features, {}, {.classifier = settings.classifier});
    // The adjustment is for a sender whom only one user has junked, and says nothing about the model.
    return decide(judgement.score - judgement.adjustment.total(), thresholds) == Verdict::spam;
  });
  return sample.empty() ? 0 : static_cast<double>(marked) / static_cast<double>(sample.size());
}

MarkingSigns signs_of_marking(Transaction& transaction, const StoredModel& model,
                              const LessonGroups& of_admin, const Settings& settings, Time time) {
  const Summary& summary = model.summary();
  const FeedbackSettings& feedback = settings.feedback;
  const auto estimate_at = [&](const Thresholds& thresholds) {
    return summary.still_learning() ? 0 : summary.share_of_spam_marked(settings.classifier, thresholds);
  };
  return {.now = time,
          .traffic = traffic_since(transaction, time - kTrafficPeriod),
          .lessons = summary.totals,
          .estimate = estimate_at(settings.policy.thresholds),
          .estimate_at_default = estimate_at({}),
          .recall = recall_of(transaction, model, settings),
          .is_importing = summary.waiting > 0,
          .has_feedback =
              !feedback.maildirs.empty() || !feedback.imap.url.empty() || !feedback.hook_queue.empty(),
          .doubted_of_admin = doubted_lessons_of_admin(of_admin)};
}

}  // namespace

MarkingHealth check_marking(Store& store, const Settings& settings, const std::string& program, Time time) {
  auto transaction = store.read();
  const StoredModel model(transaction);
  const LessonGroups of_admin = group_admins_lessons(transaction, time - kBlamePeriod);
  const MarkingSigns signs = signs_of_marking(transaction, model, of_admin, settings, time);
  const auto symptom = find_symptom(signs);
  if (!symptom) return {signs.estimate, signs.recall};
  const Circumstances circumstances{
      .records = all_track_records(transaction),
      .in_bulk = group_users_bulk_lessons(transaction, time - kBlamePeriod),
      .of_admin = of_admin,
      .has_changed = model.summary().changes.both() > 0,
      .fills_budget =
          settings.size_budget > 0 && static_cast<double>(transaction.backend().used_bytes()) >=
                                          kShareOfFullBudget * static_cast<double>(settings.size_budget),
      .lacks_junk_folder = count_folders(transaction, FolderRole::ordinary) > 0 &&
                           count_folders(transaction, FolderRole::junk) == 0,
      .kept_for = settings.feedback.kept_for,
      .program = program,
      .config_file = settings.file.empty() ? std::string(kDefaultConfigFile) : settings.file};
  return {signs.estimate, signs.recall, diagnose(*symptom, signs, circumstances)};
}

std::string warning_of_doubted_lessons(Store& store, Time since, const std::string& program) {
  auto transaction = store.read();
  const auto suspects = doubted_lessons_of_admin(group_admins_lessons(transaction, since));
  if (!suspects) return "";
  return fmt::format(
      "{} of {} new lessons contradict the model; if their label is wrong, undo them with:\n{}",
      suspects->doubted, suspects->totals.both(), command_to_forget(*suspects, program));
}

std::string warning_of_waiting_lessons(std::int64_t waiting) {
  return fmt::format("{} lessons are stored but not learnt yet, as a `train` is running or was interrupted",
                     waiting);
}

std::string program_for(const Settings& settings) {
  if (!settings.file.empty() && settings.file != kDefaultConfigFile)
    return "thresher --config " + shell_word(std::filesystem::absolute(settings.file).string());
  if (settings.file.empty() && settings.database != Settings().database)
    return "thresher --db " + shell_word(shown_location(settings.database));
  return "thresher";
}

Json json_of(const MarkingHealth& health) {
  Json json{{"estimate", health.estimate}, {"recall", health.recall}, {"problem", nullptr}};
  if (const auto& problem = health.problem) {
    json["problem"] = {{"state", name_of(problem->failure)},
                       {"cause", name_of(problem->cause)},
                       {"text", problem->text},
                       {"fix", problem->fix}};
  }
  return json;
}

}  // namespace thresher
