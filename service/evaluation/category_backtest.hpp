#pragma once

#include "config/settings.hpp"
#include "service/evaluation/backtest.hpp"
#include "service/evaluation/report.hpp"
#include "service/json.hpp"

namespace thresher {

struct CategoryOutcome {
  std::string path;
  std::size_t expected = 0;
  CategoryChoice choice;
  std::int64_t lessons = 0;  ///< How many the expected category had by then.
};

/// What a backtest of the categories found.
struct CategoryResults {
  SampleCounts counts;
  std::vector<std::string> names;         ///< By `expected`.
  std::vector<CategoryOutcome> outcomes;  ///< In date order.
};

Sample category_sample(std::string path, std::string_view bytes, std::size_t expected);

/// Leaves out of the outcomes the first `warm_up` messages, and any that come before two categories
/// have lessons. Throws if that leaves none.
CategoryResults backtest_categories(Backtest& backtest, std::vector<std::string> names,
                                    const Settings& settings, std::size_t warm_up,
                                    const ProgressReport& progress = {});

/// Both name up to `mistakes` messages.
Json json_of(const CategoryResults& results, std::size_t mistakes);
EvaluationReport report_of(const CategoryResults& results, std::size_t mistakes);

}  // namespace thresher
