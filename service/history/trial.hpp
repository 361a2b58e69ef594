#pragma once

#include "service/json.hpp"
#include "storage/store.hpp"

namespace thresher {

struct TrialQuery {
  Time since;
  std::size_t limit = 20;  ///< How many disagreements to list. All of them are counted.
};

/// Compares our verdicts in a trial with the other filter's, as far back as history goes. It counts where
/// they agreed and who was right where they did not, and lists the newest disagreements.
Json compare_filters(Store& store, const Settings& settings, const TrialQuery& query);

/// Whether history holds a scan of a trial that the other filter has marked.
bool has_seen_other_filter_mark(Store& store);

}  // namespace thresher
