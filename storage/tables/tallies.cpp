#include "storage/tables/tallies.hpp"

#include <algorithm>
#include <cmath>

#include "core/lists/ruling.hpp"

namespace thresher {
namespace {

constexpr int kUnlabelled = -1;

}  // namespace

std::vector<Table> tallies_tables() {
  using enum ColumnType;
  return {{.name = "tallies",
           .columns = {{"hour", integer},
                       {"verdict", integer},
                       {"score_bin", integer},
                       {"label", integer},
                       {"messages", integer}},
           .primary_key = "hour, verdict, score_bin, label"}};
}

TallyKey tally_key(Time time, Verdict verdict, double score, std::optional<Label> label,
                   std::string_view decided_by) {
  const int overruled_bin = is_listed_verdict(decided_by) ? kListedBin : kOverruledBin;
  const double bin = std::clamp<double>(std::floor(score), -kWidestScoreBin, kWidestScoreBin);
  return {std::chrono::floor<std::chrono::hours>(time), verdict,
          decided_by.empty() ? static_cast<int>(bin) : overruled_bin, label};
}

void add_tallies(Transaction& transaction, const Tallies& changes) {
  // In key order, so that two nodes cannot deadlock on each other's rows.
  Batch batch;
  for (const auto& [key, messages] : changes) {
    batch.add({seconds_of(key.hour), key.verdict, key.score_bin, key.label ? Value(*key.label) : kUnlabelled,
               messages});
  }
  transaction.run_each(
      "INSERT INTO tallies VALUES ($1, $2, $3, $4, $5) ON CONFLICT (hour, verdict, score_bin, label) "
      "DO UPDATE SET messages = tallies.messages + excluded.messages",
      batch);
}

Tallies tallies_since(Transaction& transaction, Time since) {
  Tallies tallies;
  transaction.run("SELECT hour, verdict, score_bin, label, messages FROM tallies WHERE hour >= $1",
                  {seconds_of(std::chrono::floor<std::chrono::hours>(since))}, [&](const Row& row) {
                    TallyKey key{Time(Duration(row.integer(0))), static_cast<Verdict>(row.integer(1)),
                                 static_cast<int>(row.integer(2))};
                    if (row.integer(3) != kUnlabelled) key.label = static_cast<Label>(row.integer(3));
                    tallies[key] = row.integer(4);
                  });
  return tallies;
}

HourlyTraffic traffic_since(Transaction& transaction, Time since) {
  HourlyTraffic traffic;
  transaction.run(
      "SELECT hour, CAST(SUM(messages) AS BIGINT), "
      "CAST(SUM(CASE WHEN verdict = $1 AND label <> $2 THEN messages ELSE 0 END) AS BIGINT), "
      "CAST(SUM(CASE WHEN verdict <> $1 AND label = $3 THEN messages ELSE 0 END) AS BIGINT) "
      "FROM tallies WHERE hour >= $4 AND score_bin < $5 GROUP BY hour",
      {Verdict::spam, Label::ham, Label::spam, seconds_of(since), kOverruledBin}, [&](const Row& row) {
        traffic[Time(Duration(row.integer(0)))] = {row.integer(1), row.integer(2), row.integer(3)};
      });
  return traffic;
}

void delete_tallies(Transaction& transaction, Time end) {
  transaction.run("DELETE FROM tallies WHERE hour < $1", {seconds_of(end)});
}

}  // namespace thresher
