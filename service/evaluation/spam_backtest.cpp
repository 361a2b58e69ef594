#include "service/evaluation/spam_backtest.hpp"
#include "service/learning/teaching.hpp"

#include <fmt/core.h>

#include <cmath>
#include <set>

#include "core/classify/judge.hpp"
#include "service/evaluation/spam_charts.hpp"
#include "service/learning/learn.hpp"
#include "storage/model/stored_model.hpp"

namespace thresher {
namespace {

constexpr std::array kReportedLabels{Label::spam, Label::ham};
constexpr std::array kReportedVerdicts{Verdict::spam, Verdict::unsure, Verdict::ham};
// With fewer lessons of either label, the filter makes many mistakes that it would not make later.
constexpr std::uint32_t kFirstLessons = 100;

struct Measure {
  std::string_view key;
  std::string_view name;
  Share value;
  std::string_view meaning;
};

std::vector<Measure> measures_of(const Confusion& confusion) {
  return {{"precision", "Precision", confusion.precision(), "of marked mail is spam"},
          {"recall", "Recall", confusion.recall(), "of spam is marked"},
          {"specificity", "Specificity", confusion.specificity(), "of good mail is delivered"},
          {"negative_predictive_value", "Negative predictive value", confusion.negative_predictive_value(),
           "of delivered mail is good"}};
}

std::vector<std::pair<double, Confusion>> other_thresholds(const SpamResults& results) {
  std::vector<std::pair<double, Confusion>> rows;
  for (const double bad :
       std::set<double>{1, 3, 10, 30, 100, 300, 1000, 10'000, 100'000, results.thresholds.bad}) {
    rows.emplace_back(bad, confusion_at(results.outcomes, {.bad = bad, .good = results.thresholds.good}));
  }
  return rows;
}

Json json_of_share(Share share, double scale = 1) {
  return share ? Json(*share * scale) : Json();
}

TextTable confusion_table(const Confusion& confusion) {
  TextTable table{"Confusion matrix", "lrrr", {{"", "judged spam", "unsure", "judged ham"}}};
  for (const Label label : kReportedLabels) {
    table.rows.push_back({std::string(name_of(label))});
    for (const Verdict verdict : kReportedVerdicts)
      table.rows.back().push_back(std::to_string(confusion.count(label, verdict)));
  }
  return table;
}

TextTable measures_table(const SpamResults& results, const Confusion& confusion) {
  TextTable table{"Measures, with unsure mail delivered", "lrl", {{"", "", ""}}};
  for (const auto& [key, name, value, meaning] : measures_of(confusion)) {
    table.rows.push_back({std::string(name), percent_text(value), std::string(meaning)});
  }
  table.rows.push_back({"(1-ROCA)%", percent_text(area_above(roc_curve(results.outcomes)), 3),
                        "of ham and spam pairs are ranked the wrong way round"});
  return table;
}

TextTable thresholds_table(const SpamResults& results) {
  TextTable table{"Other values of thresholds.bad",
                  "rrrrrrl",
                  {{"bad", "score", "ham lost", "", "spam caught", "", ""}},
                  "thresholds"};
  for (const auto& [bad, confusion] : other_thresholds(results)) {
    const std::size_t lost = confusion.marked(Label::ham);
    table.rows.push_back({fmt::format("{:.0f}", bad), fmt::format("{:.1f}", std::log(bad)),
                          std::to_string(lost), percent_text(ratio(lost, confusion.total(Label::ham))),
                          std::to_string(confusion.marked(Label::spam)), percent_text(confusion.recall()),
                          bad == results.thresholds.bad ? "yours" : ""});
  }
  return table;
}

Confusion early_confusion(const SpamResults& results) {
  return Confusion(std::span(results.outcomes).first(results.early));
}

std::string note_on_first_lessons(const SpamResults& results) {
  const std::string lessons = fmt::format("the filter had learnt {0} spam and {0} ham", kFirstLessons);
  if (results.early == results.outcomes.size())
    return "All mail was judged early, before " + lessons + ". More lessons would do better.";
  const Confusion early = early_confusion(results);
  const Confusion later(std::span(results.outcomes).subspan(results.early));
  return fmt::format(
      "Early, before {}, it missed {} of {} spam and lost {} of {} good messages. Later it missed {} of {} "
      "and lost {} of {}.",
      lessons, early.delivered(Label::spam), early.total(Label::spam), early.marked(Label::ham),
      early.total(Label::ham), later.delivered(Label::spam), later.total(Label::spam),
      later.marked(Label::ham), later.total(Label::ham));
}

Json json_of_confusion(const Confusion& confusion) {
  Json json;
  for (const Label label : kReportedLabels) {
    for (const Verdict verdict : kReportedVerdicts)
      json[name_of(label)][name_of(verdict)] = confusion.count(label, verdict);
  }
  return json;
}

TextTable mistakes_table(const SpamResults& results, Label label, std::size_t most) {
  TextTable table{
      label == Label::ham ? "Good mail that looked most like spam" : "Spam that looked most like good mail",
      "lrll",
      {{"verdict", "score", "judged", "path"}}};
  for (const std::size_t i : worst_mistakes(results.outcomes, label, most)) {
    const Outcome& outcome = results.outcomes[i];
    table.rows.push_back({std::string(name_of(outcome.verdict)), fmt::format("{:.1f}", outcome.score),
                          i < results.early ? "early" : "later", results.paths[i]});
  }
  return table;
}

}  // namespace

Sample spam_sample(std::string path, std::string_view bytes, Label label, const Settings& settings) {
  const TokenizedMessage mail = read_stored_mail(bytes, kBacktestKey, settings).mail;
  return {.path = std::move(path),
          .expected = static_cast<std::size_t>(label),
          .digest = digest_of(mail.message, kBacktestKey),
          .time = arrival_time(mail.message),
          .features = encode_features(mail.extraction.features),
          .claim = mail.extraction.claim};
}

SpamResults backtest_spam(Backtest& backtest, const Settings& settings, std::size_t warm_up,
                          const ProgressReport& progress) {
  SpamResults results{.thresholds = settings.policy.thresholds};
  std::size_t seen = 0;
  const auto judge_and_learn = [&](Transaction& transaction, std::vector<Sample>& batch) {
    const Model model = StoredModel(transaction).whole();
    const bool is_early = std::min(model.summary.totals.ham, model.summary.totals.spam) < kFirstLessons;
    std::vector<Lesson> lessons;
    for (Sample& sample : batch) {
      Lesson lesson{.digest = sample.digest,
                    .label = static_cast<Label>(sample.expected),
                    .time = sample.time.value_or(Time()),
                    .features = decode_features(sample.features)};
      const Judgement judgement = judge(InMemory(model), lesson.features, {},
                                        {.classifier = settings.classifier,
                                         .thresholds = settings.policy.thresholds,
                                         .claim = sample.claim});
      if (++seen > warm_up && !judgement.still_learning) {
        results.outcomes.push_back({lesson.label, judgement.verdict, judgement.score});
        results.paths.push_back(std::move(sample.path));
        if (is_early) ++results.early;
      }
      lessons.push_back(std::move(lesson));
    }
    apply_lessons(transaction, kBacktestKey, std::move(lessons));
  };
  results.counts = backtest.replay(judge_and_learn, progress);
  results.counts.set_judged(results.outcomes.size(),
                            fmt::format("takes at least {0} spam and {0} ham", kTuning.fewest_lessons));
  return results;
}

Json json_of(const SpamResults& results, std::size_t mistakes) {
  const Confusion confusion(results.outcomes);
  Json json = json_of(results.counts);
  json["confusion"] = json_of_confusion(confusion);
  json["early_confusion"] = json_of_confusion(early_confusion(results));
  for (const Measure& measure : measures_of(confusion)) json[measure.key] = json_of_share(measure.value);
  json["roca_percent"] = json_of_share(area_above(roc_curve(results.outcomes)), 100);
  for (const auto& [bad, other] : other_thresholds(results)) {
    json["thresholds"].push_back({{"bad", bad},
                                  {"score", std::log(bad)},
                                  {"ham_lost", other.marked(Label::ham)},
                                  {"spam_caught", other.marked(Label::spam)},
                                  {"current", bad == results.thresholds.bad}});
  }
  for (const Label label : kReportedLabels) {
    Json& list = json["worst"][name_of(label)] = Json::array();
    for (const std::size_t i : worst_mistakes(results.outcomes, label, mistakes)) {
      list.push_back(json_of(results.paths[i],
                             {.score = results.outcomes[i].score, .verdict = results.outcomes[i].verdict}));
      list.back()["early"] = i < results.early;
    }
  }
  return json;
}

EvaluationReport report_of(const SpamResults& results, std::size_t mistakes) {
  const Confusion confusion(results.outcomes);
  EvaluationReport report{
      .headline = fmt::format("Thresher would have caught {} of {} spam, and lost {} of {} good messages.",
                              confusion.marked(Label::spam), confusion.total(Label::spam),
                              confusion.marked(Label::ham), confusion.total(Label::ham)),
      .notes = notes_on(results.counts),
      .tables = {confusion_table(confusion), measures_table(results, confusion), thresholds_table(results)},
      .charts = spam_charts(results.outcomes, results.thresholds),
      .mistakes = {mistakes_table(results, Label::ham, mistakes),
                   mistakes_table(results, Label::spam, mistakes)}};
  if (results.early > 0) report.notes.push_back(note_on_first_lessons(results));
  add_unread_files(report, results.counts);
  for (const Label label : kReportedLabels) {
    if (confusion.total(label) > 0) continue;
    report.notes.push_back(
        fmt::format("No {} came after the warm-up. Give spam and ham from the same period.", name_of(label)));
  }
  return report;
}

}  // namespace thresher
