#pragma once

#include "config/settings.hpp"
#include "service/evaluation/findings.hpp"
#include "service/evaluation/rehearsal.hpp"
#include "service/json.hpp"

namespace thresher {

struct CategoryOutcome {
  std::string path;
  std::size_t answer = 0;
  CategoryChoice choice;
};

/// What a dry run of the categories found.
struct CategoryTrial {
  SampleCounts counts;
  std::vector<std::string> names;         ///< By `answer`.
  std::vector<CategoryOutcome> outcomes;  ///< In date order.
};

Sample category_sample(std::string path, std::string_view bytes, std::size_t answer);

/// Leaves out of the outcomes the first `warm_up` messages, and any that come before two categories
/// have lessons. Throws if that leaves none.
CategoryTrial run_category_trial(Rehearsal& rehearsal, std::vector<std::string> names,
                                 const Settings& settings, std::size_t warm_up,
                                 const ProgressReport& report = {});

/// Both name up to `mistakes` messages.
Json json_of(const CategoryTrial& trial, std::size_t mistakes);
Findings findings_of(const CategoryTrial& trial, std::size_t mistakes);

}  // namespace thresher
