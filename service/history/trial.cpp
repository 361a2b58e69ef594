#include "service/history/trial.hpp"

#include "storage/tables/trial.hpp"

namespace thresher {
namespace {

// A correction is a person's decision. Without one, a lesson shows that the message was left where it lay.
std::string outcome_of_disagreement(const Disagreement& disagreement) {
  if (disagreement.correction) return disagreement.correction == Label::spam ? "junked" : "rescued";
  if (disagreement.lesson) return disagreement.lesson == Label::spam ? "left" : "kept";
  return "undecided";
}

Json filter_that_was_right(const Disagreement& disagreement) {
  if (!disagreement.correction) return {};
  return disagreement.correction == disagreement.other_verdict ? "other" : "thresher";
}

void count_one_more(Json& count) {
  count = count.get<std::int64_t>() + 1;
}

}  // namespace

Json compare_filters(Store& store, const Settings& settings, const TrialQuery& query) {
  auto transaction = store.read();
  const TrialTotals totals = trial_totals(transaction, query.since);
  const auto outcomes_of = [](std::int64_t messages) {
    return Json{{"messages", messages}, {"junked", 0}, {"rescued", 0}, {"kept", 0}, {"left", 0},
                {"undecided", 0}};
  };
  Json json{{"trial", settings.milter.trial},
            {"messages", totals.messages},
            {"both", totals.by_both},
            {"neither", totals.messages - totals.by_thresher - totals.by_other + totals.by_both},
            {"only_thresher", outcomes_of(totals.by_thresher - totals.by_both)},
            {"only_other", outcomes_of(totals.by_other - totals.by_both)},
            {"right", {{"thresher", 0}, {"other", 0}}},
            {"disagreements", Json::array()}};
  std::vector<Disagreement> listed;
  for_each_disagreement(transaction, query.since, [&](const Disagreement& disagreement) {
    Json& outcomes = json[disagreement.other_verdict == Label::spam ? "only_other" : "only_thresher"];
    count_one_more(outcomes[outcome_of_disagreement(disagreement)]);
    if (const Json right = filter_that_was_right(disagreement); !right.is_null())
      count_one_more(json["right"][right.get<std::string>()]);
    if (listed.size() < query.limit) listed.push_back(disagreement);
  });
  for (const Disagreement& disagreement : listed) {
    auto scans = scans_without_features(transaction, {&disagreement.id, 1});
    add_opinions(transaction, scans);
    Json message = json_of(scans.at(0));
    message["outcome"] = outcome_of_disagreement(disagreement);
    message["right"] = filter_that_was_right(disagreement);
    json["disagreements"].push_back(std::move(message));
  }
  return json;
}

bool has_seen_other_filter_mark(Store& store) {
  auto transaction = store.read();
  return trial_totals(transaction, Time()).by_other > 0;
}

}  // namespace thresher
