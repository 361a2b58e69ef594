#include "storage/tables/tallies.hpp"

#include <algorithm>
#include <cmath>

#include "core/lists/ruling.hpp"
#include "storage/tables/corrections.hpp"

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
           .primary_key = "hour, verdict, score_bin, label"},
          {.name = "corrections",
           .columns = {{"id", integer},
                       {"digest", blob},
                       {"verdict", integer},
                       {"lowest_bin", integer},
                       {"highest_bin", integer}},
           .primary_key = "id, digest"}};
}

Time start_of_tally(Time time) {
  using QuarterHours = std::chrono::duration<std::int64_t, std::ratio<900>>;
  return std::chrono::floor<QuarterHours>(time);
}

int score_bin_of(double score, std::string_view decided_by) {
  if (!decided_by.empty()) return is_listed_verdict(decided_by) ? kListedBin : kOverruledBin;
  return static_cast<int>(std::clamp<double>(std::floor(score), -kWidestScoreBin, kWidestScoreBin));
}

TallyKey tally_key(Time time, Verdict verdict, double score, std::optional<Label> label,
                   std::string_view decided_by) {
  return {start_of_tally(time), verdict, score_bin_of(score, decided_by), label};
}

void add_tallies(Transaction& transaction, const Tallies& changes) {
  // In key order, so that two nodes cannot deadlock on each other's rows.
  Batch batch;
  for (const auto& [key, messages] : changes) {
    batch.add({seconds_of(key.start), key.verdict, key.score_bin, key.label ? Value(*key.label) : kUnlabelled,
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
                  {seconds_of(start_of_tally(since))}, [&](const Row& row) {
                    TallyKey key{Time(Duration(row.integer(0))), static_cast<Verdict>(row.integer(1)),
                                 static_cast<int>(row.integer(2))};
                    if (row.integer(3) != kUnlabelled) key.label = static_cast<Label>(row.integer(3));
                    tallies[key] = row.integer(4);
                  });
  return with_corrections(transaction, std::move(tallies));
}

HourlyTraffic traffic_since(Transaction& transaction, Time since) {
  HourlyTraffic traffic;
  for (const auto& [key, messages] : tallies_since(transaction, since)) {
    if (key.score_bin >= kOverruledBin) continue;
    const bool is_marked = key.verdict == Verdict::spam;
    traffic[std::chrono::floor<std::chrono::hours>(key.start)].add(
        {.scanned = messages,
         .caught = is_marked && key.label != Label::ham ? messages : 0,
         .missed = !is_marked && key.label == Label::spam ? messages : 0});
  }
  return traffic;
}

void delete_tallies(Transaction& transaction, Time end) {
  transaction.run("DELETE FROM tallies WHERE hour < $1", {seconds_of(end)});
  delete_corrections(transaction, end);
}

}  // namespace thresher
