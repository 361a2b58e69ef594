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
MarkingHealth examine_marking(Transaction& transaction, const Settings& settings, const std::string& program,
                              Time time);

/// "thresher", with the option that selects the config file of these settings, or else their database.
std::string program_for(const Settings& settings);

Json json_of(const MarkingHealth& health);

}  // namespace thresher
