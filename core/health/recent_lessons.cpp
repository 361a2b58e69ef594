#include "core/health/recent_lessons.hpp"

#include <fmt/chrono.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "core/classify/tuning.hpp"
#include "core/text/shell.hpp"

namespace thresher {
namespace {

// The admin's lessons are always learnt, so a handful of wrong ones can do harm.
constexpr std::int64_t kFewestDoubted = 5;
// Lessons are suspect once more than one in this many is doubted. Of right ones, few in a hundred are.
constexpr std::int64_t kLessonsToADoubted = 3;
// A bulk can turn the model once it is one in this many of its label's lessons.
constexpr std::int64_t kLessonsToOneInBulk = 5;

// The time from which the doubted lessons of this label outweigh the others most.
std::optional<Time> start_of_doubt(const LessonGroups& groups, Label label) {
  std::optional<Time> start;
  std::int64_t counted = 0;
  std::int64_t doubted = 0;
  std::int64_t best = 0;
  for (const auto& group : std::views::reverse(groups)) {
    if (group.label != label) continue;
    counted += group.counted;
    doubted += group.doubted;
    const std::int64_t excess = kLessonsToADoubted * doubted - counted;
    if (doubted < kFewestDoubted || excess <= best) continue;
    best = excess;
    start = group.time;
  }
  return start;
}

}  // namespace

std::optional<SuspectLessons> doubted_lessons_of_admin(const LessonGroups& of_admin) {
  const auto of_ham = start_of_doubt(of_admin, Label::ham);
  const auto of_spam = start_of_doubt(of_admin, Label::spam);
  if (!of_ham && !of_spam) return std::nullopt;
  SuspectLessons suspects{.since = std::min(of_ham.value_or(Time::max()), of_spam.value_or(Time::max()))};
  for (const LessonGroup& group : of_admin) {
    if (group.time < suspects.since || !(group.label == Label::spam ? of_spam : of_ham)) continue;
    suspects.totals.of(group.label) += group.lessons;
    suspects.doubted += group.doubted;
  }
  return suspects;
}

std::optional<SuspectLessons> outsized_bulk(const LessonGroups& in_bulk, const Totals& lessons) {
  std::map<std::pair<std::string, Label>, LessonGroup> bulks;
  for (const LessonGroup& group : in_bulk) {
    const auto [bulk, is_new] = bulks.try_emplace({group.user, group.label}, group);
    if (is_new) continue;
    bulk->second.lessons += group.lessons;
    bulk->second.counted += group.counted;
  }
  std::optional<SuspectLessons> latest;
  for (const Label label : {Label::ham, Label::spam}) {
    LessonGroup largest;
    std::int64_t second = 0;
    for (const auto& [source, bulk] : bulks) {
      if (bulk.label != label) continue;
      second = std::max(second, std::min(bulk.counted, largest.counted));
      if (bulk.counted > largest.counted) largest = bulk;
    }
    const std::int64_t others = lessons.of(label) - largest.lessons;
    const bool stands_out = largest.counted > 2 * second && others >= kTuning.fewest_lessons &&
                            kLessonsToOneInBulk * largest.counted >= largest.counted + others;
    if (!stands_out || (latest && latest->since > largest.time)) continue;
    latest = {.user = largest.user, .since = largest.time};
    latest->totals.of(label) = largest.lessons;
  }
  return latest;
}

std::string command_to_forget(const SuspectLessons& suspects, const std::string& program) {
  return fmt::format("{} forget {}{}{} --since {:%FT%TZ}", program,
                     suspects.user.empty() ? "--admin" : user_option(suspects.user),
                     suspects.totals.spam > 0 ? " --spam" : "", suspects.totals.ham > 0 ? " --ham" : "",
                     fmt::gmtime(suspects.since.time_since_epoch().count()));
}

std::string user_option(const std::string& user) {
  return (user.starts_with('-') ? "--user=" : "--user ") + shell_word(user);
}

}  // namespace thresher
