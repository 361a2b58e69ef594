#pragma once

#include "config/settings.hpp"
#include "service/json.hpp"
#include "storage/tables/tallies.hpp"

namespace thresher {

/// The live error rates look this far back.
inline constexpr std::chrono::days kRatesPeriod{30};

/// Verdicts, and the mistakes among them that people have corrected.
struct ErrorRates {
  std::int64_t spam = 0;
  std::int64_t unsure = 0;
  std::int64_t ham = 0;
  std::int64_t false_positives = 0;  ///< Marked as spam, then called good.
  std::int64_t misses = 0;           ///< Not marked, then called spam.

  /// Shares of all good mail and of all spam. A verdict that nobody corrected counts as right.
  double false_positive_rate() const;
  double miss_rate() const;
};

ErrorRates error_rates(const Tallies& tallies);
Json json_of(const ErrorRates& rates);

/// What the database knows: lessons, size and error rates. Throws if it cannot be read.
Json database_status(Store& store, const Settings& settings, Time time);

}  // namespace thresher
