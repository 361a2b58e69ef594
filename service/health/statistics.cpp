#include "service/health/statistics.hpp"

#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "service/health/status.hpp"

namespace thresher {
namespace {

using VerdictCounts = std::array<std::int64_t, 3>;  // In the order of `Verdict`.

Json with_verdict_counts(Json row, const VerdictCounts& counts) {
  for (const Verdict verdict : {Verdict::spam, Verdict::unsure, Verdict::ham}) {
    row[name_of(verdict)] = counts.at(static_cast<std::size_t>(verdict));
  }
  return row;
}

}  // namespace

Json statistics_of(const Tallies& tallies, const Thresholds& thresholds) {
  std::map<Time, VerdictCounts> by_hour;
  std::map<int, VerdictCounts> by_score;
  for (const auto& [key, messages] : tallies) {
    const auto verdict = static_cast<std::size_t>(key.verdict);
    by_hour[key.hour].at(verdict) += messages;
    by_score[key.score_bin].at(verdict) += messages;
  }
  Json json{{"totals", json_of(error_rates(tallies))},
            {"threshold_scores", {{"ham", -std::log(thresholds.good)}, {"spam", std::log(thresholds.bad)}}},
            {"hours", Json::array()},
            {"scores", Json::array()}};
  for (const auto& [hour, counts] : by_hour) {
    json["hours"].push_back(with_verdict_counts({{"hour", iso_time(hour)}}, counts));
  }
  for (const auto& [score, counts] : by_score) {
    json["scores"].push_back(with_verdict_counts({{"score", score}}, counts));
  }
  return json;
}

}  // namespace thresher
