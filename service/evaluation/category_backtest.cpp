#include "service/evaluation/category_backtest.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/bytes.hpp"
#include "core/categories/topic_features.hpp"
#include "service/categories/teach.hpp"
#include "storage/model/stored_table.hpp"

namespace thresher {
namespace {

struct CategoryTotals {
  std::vector<std::string> columns;                 ///< The names, then "unknown".
  std::vector<std::vector<std::size_t>> confusion;  ///< By the expected category, then column.
  std::size_t right = 0;
  std::size_t unknown = 0;
  std::size_t best_right = 0;  ///< Those whose likeliest category is right, whatever the thresholds.
  std::vector<const CategoryOutcome*> worst;
};

CategoryTotals totals_of(const CategoryResults& results, std::size_t mistakes) {
  CategoryTotals totals{.columns = results.names};
  totals.columns.emplace_back(kUnknownCategory);
  totals.confusion.assign(results.names.size(), std::vector<std::size_t>(totals.columns.size()));
  for (const CategoryOutcome& outcome : results.outcomes) {
    const std::size_t column =
        std::ranges::find(totals.columns, outcome.choice.category) - totals.columns.begin();
    ++totals.confusion[outcome.expected].at(column);
    if (outcome.choice.best == results.names[outcome.expected]) ++totals.best_right;
    if (column == outcome.expected) {
      ++totals.right;
    } else if (column == results.names.size()) {
      ++totals.unknown;
    } else {
      totals.worst.push_back(&outcome);
    }
  }
  std::ranges::stable_sort(totals.worst, std::greater(),
                           [](const CategoryOutcome* outcome) { return outcome->choice.odds; });
  totals.worst.resize(std::min(totals.worst.size(), mistakes));
  return totals;
}

}  // namespace

Sample category_sample(std::string path, std::string_view bytes, std::size_t expected) {
  const Message message = parse_message(bytes);
  return {.path = std::move(path),
          .expected = expected,
          .digest = digest_of(message, kBacktestKey),
          .time = arrival_time(message),
          .features = std::string(bytes_of(topic_features(message, kBacktestKey)))};
}

CategoryResults backtest_categories(Backtest& backtest, std::vector<std::string> names,
                                    const Settings& settings, std::size_t warm_up,
                                    const ProgressReport& progress) {
  CategoryResults results{.names = std::move(names)};
  std::size_t seen = 0;
  const auto judge_and_learn = [&](Transaction& transaction, std::vector<Sample>& batch) {
    const CategoryTable counts = StoredCategoryCounts(transaction).whole();
    const auto categories = list_categories(transaction);
    std::vector<CategoryLesson> lessons;
    for (Sample& sample : batch) {
      CategoryExample example{results.names[sample.expected], array_from<FeatureId>(sample.features)};
      if (++seen > warm_up && categories.size() > 1) {
        const auto expected = std::ranges::find(categories, results.names[sample.expected], &Category::name);
        results.outcomes.push_back(
            {std::move(sample.path), sample.expected,
             *categorise(counts, categories, example.features, settings.category_thresholds),
             expected == categories.end() ? 0 : std::int64_t{expected->messages}});
      }
      lessons.push_back({.digest = sample.digest, .example = std::move(example)});
    }
    apply_category_lessons(transaction, kBacktestKey, std::move(lessons));
  };
  results.counts = backtest.replay(judge_and_learn, progress);
  results.counts.set_judged(results.outcomes.size(), "lasts until two categories have lessons");
  return results;
}

Json json_of(const CategoryResults& results, std::size_t mistakes) {
  const CategoryTotals totals = totals_of(results, mistakes);
  Json json = json_of(results.counts);
  for (std::size_t row = 0; row < results.names.size(); ++row) {
    for (std::size_t column = 0; column < totals.columns.size(); ++column) {
      json["confusion"][results.names[row]][totals.columns[column]] = totals.confusion[row][column];
    }
  }
  json["accuracy"] = *ratio(totals.right, results.outcomes.size());
  json["unknown"] = *ratio(totals.unknown, results.outcomes.size());
  json["best_accuracy"] = *ratio(totals.best_right, results.outcomes.size());
  json["worst"] = Json::array();
  for (const CategoryOutcome* outcome : totals.worst) {
    json["worst"].push_back({{"path", outcome->path},
                             {"expected", results.names[outcome->expected]},
                             {"lessons", outcome->lessons},
                             {"category", outcome->choice.category},
                             {"category_odds", outcome->choice.odds}});
  }
  return json;
}

EvaluationReport report_of(const CategoryResults& results, std::size_t mistakes) {
  const CategoryTotals totals = totals_of(results, mistakes);
  TextTable confusion{"Confusion matrix: a row for each folder, a column for each answer",
                      "l" + std::string(totals.columns.size(), 'r'),
                      {{""}},
                      "categories"};
  std::ranges::copy(totals.columns, std::back_inserter(confusion.rows[0]));
  for (std::size_t row = 0; row < results.names.size(); ++row) {
    confusion.rows.push_back({results.names[row]});
    for (const std::size_t count : totals.confusion[row])
      confusion.rows.back().push_back(std::to_string(count));
  }
  TextTable worst{"The most confident mistakes",
                  "lrlrl",
                  {{"is", "its lessons", "judged", "odds", "path"}},
                  "categories"};
  for (const CategoryOutcome* outcome : totals.worst) {
    worst.rows.push_back({results.names[outcome->expected], std::to_string(outcome->lessons),
                          outcome->choice.category, fmt::format("{:.3g}", outcome->choice.odds),
                          outcome->path});
  }
  const auto share = [&](std::size_t count) {
    return percent_text(ratio(count, results.outcomes.size()), 1);
  };
  EvaluationReport report{
      .headline = fmt::format(
          "{} of {} messages got the right category, and {} were unknown. With no thresholds, {} are right.",
          share(totals.right), results.outcomes.size(), share(totals.unknown), share(totals.best_right)),
      .notes = notes_on(results.counts),
      .tables = {std::move(confusion)},
      .mistakes = {std::move(worst)}};
  add_unread_files(report, results.counts);
  return report;
}

}  // namespace thresher
