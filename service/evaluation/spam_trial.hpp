#pragma once

#include "config/settings.hpp"
#include "core/evaluation/measures.hpp"
#include "service/evaluation/findings.hpp"
#include "service/evaluation/rehearsal.hpp"
#include "service/json.hpp"

namespace thresher {

/// What a dry run of the spam filter found.
struct SpamTrial {
  SampleCounts counts;
  Thresholds thresholds;
  std::vector<Outcome> outcomes;   ///< In date order.
  std::vector<std::string> paths;  ///< One for each outcome.
};

Sample spam_sample(std::string path, std::string_view bytes, Label label, const Settings& settings);

/// Leaves out of the outcomes the first `warm_up` messages, and any that come before the filter has
/// learnt enough to give verdicts. Throws if that leaves none.
SpamTrial run_spam_trial(Rehearsal& rehearsal, const Settings& settings, std::size_t warm_up,
                         const ProgressReport& report = {});

/// Both name up to `mistakes` messages of each label.
Json json_of(const SpamTrial& trial, std::size_t mistakes);
Findings findings_of(const SpamTrial& trial, std::size_t mistakes);

}  // namespace thresher
