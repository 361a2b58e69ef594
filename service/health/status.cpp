#include "service/health/status.hpp"

#include <array>
#include <cmath>

#include "core/location.hpp"
#include "service/health/marking.hpp"
#include "service/health/next_steps.hpp"
#include "storage/model/stored_model.hpp"
#include "storage/tables/categories.hpp"

namespace thresher {
namespace {

using VerdictCounts = std::array<std::int64_t, 3>;  // In the order of `Verdict`.

Json with_verdict_counts(Json row, const VerdictCounts& counts) {
  for (const Verdict verdict : {Verdict::spam, Verdict::unsure, Verdict::ham}) {
    row[name_of(verdict)] = counts.at(static_cast<std::size_t>(verdict));
  }
  return row;
}

double share_of(std::int64_t part, std::int64_t whole) {
  return whole > 0 ? static_cast<double>(part) / static_cast<double>(whole) : 0;
}

Json json_of_scores(const Thresholds& thresholds) {
  return {{"ham", -std::log(thresholds.good)}, {"spam", std::log(thresholds.bad)}};
}

}  // namespace

double ErrorRates::false_positive_rate() const {
  return share_of(false_positives, ham - allowed + unsure - misses + false_positives);
}

double ErrorRates::miss_rate() const {
  return share_of(misses, spam - blocked - false_positives + misses);
}

ErrorRates error_rates(const Tallies& tallies) {
  ErrorRates rates;
  for (const auto& [key, messages] : tallies) {
    if (key.score_bin == kListedBin) {
      (key.verdict == Verdict::spam ? rates.spam : rates.ham) += messages;
      (key.verdict == Verdict::spam ? rates.blocked : rates.allowed) += messages;
    } else if (key.verdict == Verdict::spam) {
      rates.spam += messages;
      if (key.label == Label::ham) rates.false_positives += messages;
    } else {
      (key.verdict == Verdict::ham ? rates.ham : rates.unsure) += messages;
      if (key.label == Label::spam) rates.misses += messages;
    }
  }
  return rates;
}

Json json_of(const ErrorRates& rates) {
  return {{"spam", rates.spam},
          {"unsure", rates.unsure},
          {"ham", rates.ham},
          {"false_positives", rates.false_positives},
          {"misses", rates.misses},
          {"false_positive_rate", rates.false_positive_rate()},
          {"miss_rate", rates.miss_rate()}};
}

Json statistics_since(Store& store, Time since, Time time, const Thresholds& thresholds) {
  auto transaction = store.read();
  const Tallies tallies = tallies_since(transaction, since);
  std::map<Time, VerdictCounts> by_hour;
  std::map<Time, VerdictCounts> by_quarter_hour;
  std::map<int, VerdictCounts> by_score;
  for (const auto& [key, messages] : tallies) {
    const auto verdict = static_cast<std::size_t>(key.verdict);
    by_hour[std::chrono::floor<std::chrono::hours>(key.start)].at(verdict) += messages;
    by_quarter_hour[key.start].at(verdict) += messages;
    if (key.score_bin < kOverruledBin) by_score[key.score_bin].at(verdict) += messages;
  }
  Json json{{"since", iso_time(start_of_tally(since))},
            {"until", iso_time(time)},
            {"totals", json_of(error_rates(tallies))},
            {"threshold_scores", json_of_scores(thresholds)},
            {"hours", Json::array()},
            {"quarter_hours", Json::array()},
            {"scores", Json::array()}};
  for (const auto& [hour, counts] : by_hour) {
    json["hours"].push_back(with_verdict_counts({{"hour", iso_time(hour)}}, counts));
  }
  for (const auto& [start, counts] : by_quarter_hour) {
    json["quarter_hours"].push_back(with_verdict_counts({{"start", iso_time(start)}}, counts));
  }
  for (const auto& [score, counts] : by_score) {
    json["scores"].push_back(with_verdict_counts({{"score", score}}, counts));
  }
  return json;
}

TrainingState training_state(Store& store) {
  auto transaction = store.read();
  return {StoredModel(transaction).summary(), list_categories(transaction).size()};
}

Json database_status(Store& store, const Settings& settings, Time time) {
  auto transaction = store.read();
  const StoredModel model(transaction);
  Json json;
  json["database"] = shown_location(store.location());
  json["trial"] = settings.milter.trial;
  json["spam"] = model.summary().totals.spam;
  json["ham"] = model.summary().totals.ham;
  json["still_learning"] = text_or_null(missing_training(model.summary()));
  json["waiting"] = model.summary().waiting;
  json["categories"] = Json::object();
  for (const Category& category : list_categories(transaction))
    json["categories"][category.name] = category.messages;
  json["features"] = model.size();
  json["model_version"] = model.version();
  json["size_bytes"] = transaction.backend().used_bytes();
  json["size_budget_bytes"] = settings.size_budget;
  json["thresholds"]["bad"] = settings.policy.thresholds.bad;
  json["thresholds"]["good"] = settings.policy.thresholds.good;
  json["threshold_scores"] = json_of_scores(settings.policy.thresholds);
  json["last_30_days"] = json_of(error_rates(tallies_since(transaction, time - kRatesPeriod)));
  return json;
}

Json full_status(Store& store, const Settings& settings, const std::string& program, const UserQuery& users,
                 Time time) {
  Json status = database_status(store, settings, time);
  status["training_fix"] = fix_for_training(training_state(store).summary, program);
  status["marking"] = json_of(check_marking(store, settings, program, time));
  status["lessons"] = json_of(lessons_by_user(store, settings.identities, users));
  return status;
}

bool is_unknown_user(const Error& error, const Store& store) {
  return store.connections() > 0 && (error.fault() == Fault::no_input || error.fault() == Fault::usage);
}

}  // namespace thresher
