#pragma once

#include "config/settings.hpp"
#include "core/error.hpp"
#include "service/health/lessons_by_user.hpp"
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
  std::int64_t allowed = 0;          ///< The part of `ham` that the lists decided.
  std::int64_t blocked = 0;          ///< The same of `spam`.

  /// Shares of the good mail and of the spam that no entry of the lists decided. A verdict that nobody
  /// corrected counts as right.
  double false_positive_rate() const;
  double miss_rate() const;
};

ErrorRates error_rates(const Tallies& tallies);
Json json_of(const ErrorRates& rates);

/// What the charts show: verdicts by time and by score, the thresholds as scores, and the error rates.
/// Times and scores without mail are left out.
Json statistics_since(Store& store, Time since, Time time, const Thresholds& thresholds);

struct TrainingState {
  Summary summary;
  std::size_t categories = 0;  ///< How many have lessons.
};

TrainingState training_state(Store& store);

/// The numbers of lessons, the size and the error rates.
Json database_status(Store& store, const Settings& settings, Time time);
/// Adds the next step in training, the health of marking and the lessons by user. Advice calls the program
/// `program`.
Json full_status(Store& store, const Settings& settings, const std::string& program, const UserQuery& users,
                 Time time);
/// Whether `full_status` threw this because of the user who was asked for, and not because the database
/// fails.
bool is_unknown_user(const Error& error, const Store& store);

}  // namespace thresher
