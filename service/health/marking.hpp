#pragma once

#include "config/settings.hpp"
#include "core/health/diagnosis.hpp"
#include "service/json.hpp"
#include "storage/store.hpp"

namespace thresher {

struct MarkingHealth {
  /// The share of its spam lessons that the model would have marked without having learnt them.
  double estimate = 0;
  /// The share of a sample of them that it marks now.
  double recall = 0;
  std::optional<MarkingProblem> problem;
};

/// Finds out whether marking has collapsed or never started, and why. The fix calls the program `program`.
MarkingHealth check_marking(Store& store, const Settings& settings, const std::string& program, Time time);

/// Two lines, if many of the admin's lessons since then contradict the model. Otherwise it is empty.
std::string warning_of_doubted_lessons(Store& store, Time since, const std::string& program);

/// Says that lessons are stored but not learnt yet. The caller adds the fix, which is `retrain`.
std::string warning_of_waiting_lessons(std::int64_t waiting);

/// "thresher", with the option that selects the config file of these settings, or else their database.
std::string program_for(const Settings& settings);

Json json_of(const MarkingHealth& health);

}  // namespace thresher
