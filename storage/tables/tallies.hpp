#pragma once

#include <map>
#include <optional>

#include "core/classify/verdict.hpp"
#include "core/health/traffic.hpp"
#include "storage/store.hpp"

namespace thresher {

/// Scores beyond this share the outermost bin.
inline constexpr int kWidestScoreBin = 20;
/// The bin of messages whose verdict was not the classifier's. They say nothing about the model's health.
inline constexpr int kOverruledBin = 1000;
/// The same if an entry of the lists decided. Such messages are left out of the error rates too.
inline constexpr int kListedBin = 1001;

/// Messages that are alike for statistics. Holds nothing personal, and is kept with history off too.
struct TallyKey {
  Time start;  ///< Of a quarter of an hour, on which every time zone's days begin. In format 1, of an hour.
  Verdict verdict = Verdict::unsure;
  int score_bin = 0;           ///< The score, rounded down.
  std::optional<Label> label;  ///< What a person said that they are, if that was a correction.

  auto operator<=>(const TallyKey&) const = default;
};

using Tallies = std::map<TallyKey, std::int64_t>;

Time start_of_tally(Time time);
int score_bin_of(double score, std::string_view decided_by = {});
TallyKey tally_key(Time time, Verdict verdict, double score, std::optional<Label> label,
                   std::string_view decided_by = {});

void add_tallies(Transaction& transaction, const Tallies& changes);
/// From the quarter of an hour that `since` is in, with the corrections that stand.
Tallies tallies_since(Transaction& transaction, Time since);
/// Leaves out `kOverruledBin` and `kListedBin`.
HourlyTraffic traffic_since(Transaction& transaction, Time since);
/// Deletes the corrections of that time too.
void delete_tallies(Transaction& transaction, Time end);

}  // namespace thresher
