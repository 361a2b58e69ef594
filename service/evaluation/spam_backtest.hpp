#pragma once

#include "config/settings.hpp"
#include "core/evaluation/measures.hpp"
#include "service/evaluation/backtest.hpp"
#include "service/evaluation/report.hpp"
#include "service/json.hpp"

namespace thresher {

/// What a backtest of the spam filter found.
struct SpamResults {
  SampleCounts counts;
  Thresholds thresholds;
  std::vector<Outcome> outcomes;   ///< In date order.
  std::vector<std::string> paths;  ///< One for each outcome.
  std::size_t early = 0;  ///< So many of the first outcomes were judged with few lessons of either label.
};

Sample spam_sample(std::string path, std::string_view bytes, Label label, const Settings& settings);

/// Leaves out of the outcomes the first `warm_up` messages, and any that come before the filter has
/// learnt enough to give verdicts. Throws if that leaves none.
SpamResults backtest_spam(Backtest& backtest, const Settings& settings, std::size_t warm_up,
                          const ProgressReport& progress = {});

/// Both name up to `mistakes` messages of each label.
Json json_of(const SpamResults& results, std::size_t mistakes);
EvaluationReport report_of(const SpamResults& results, std::size_t mistakes);

}  // namespace thresher
