#include "core/explain/explanation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace thresher {
namespace {

constexpr std::size_t kMostTopicsNamed = 2;
constexpr double kLeastWeightNamed = 0.5;

// The topics that speak most for a label, as in "its text and its links". Empty if none does. The strongest
// of `totals` come first.
std::string topics_for(Label label, std::span<const TopicTotal> totals) {
  std::vector<std::string_view> phrases;
  for (const TopicTotal& total : totals) {
    const bool speaks = sign_of(label) * total.weight >= kLeastWeightNamed && total.topic != Topic::baseline;
    if (speaks && phrases.size() < kMostTopicsNamed) phrases.push_back(words_for(total.topic).phrase);
  }
  return fmt::to_string(fmt::join(phrases, " and "));
}

bool was_still_learning(std::span<const TopicTotal> totals) {
  const auto rules = std::ranges::find(totals, Topic::rules, &TopicTotal::topic);
  return rules != totals.end() &&
         std::ranges::count(rules->examples, kStillLearningRemark, &NamedReason::feature) > 0;
}

std::string sentence_about(Verdict verdict, std::span<const TopicTotal> totals, std::string_view decided_by) {
  const char* kind = verdict == Verdict::spam ? "spam" : "good mail";
  if (!decided_by.empty()) return fmt::format("It counts as {}, whatever it says: {}.", kind, decided_by);
  const std::string for_spam = topics_for(Label::spam, totals);
  const std::string for_ham = topics_for(Label::ham, totals);
  if (verdict == Verdict::unsure) {
    std::string text = was_still_learning(totals)
                           ? "The filter was still learning, so it was not marked."
                           : "There was too little to call it spam or good mail, so it was not marked.";
    if (!for_spam.empty()) text += " What pointed to spam was " + for_spam + ".";
    if (!for_ham.empty()) text += " What spoke for it was " + for_ham + ".";
    return text;
  }
  const std::string& in_favour = verdict == Verdict::spam ? for_spam : for_ham;
  const std::string& against = verdict == Verdict::spam ? for_ham : for_spam;
  return fmt::format("It was judged to be {}{}{}{}{}.", kind, in_favour.empty() ? "" : ", mainly because of ",
                     in_favour, against.empty() ? "" : ", in spite of ", against);
}

std::vector<std::string> plain_examples(const TopicTotal& total) {
  std::vector<std::string> examples;
  for (const NamedReason& reason : total.examples) {
    if (reason.weight * total.weight < 0) continue;  // The first release kept examples of both signs.
    std::string words = total.topic == Topic::rules ? reason.feature : in_plain_words(reason.feature);
    if (std::ranges::find(examples, words) == examples.end()) examples.push_back(std::move(words));
  }
  return examples;
}

}  // namespace

Explanation explanation_of(Verdict verdict, std::vector<TopicTotal> totals, std::string_view decided_by) {
  std::ranges::stable_sort(totals, std::greater{}, [](const TopicTotal& total) {
    return total.topic == Topic::baseline ? -1 : std::abs(total.weight);
  });
  Explanation explanation{.sentence = sentence_about(verdict, totals, decided_by)};
  for (const TopicTotal& total : totals) {
    explanation.totals.push_back({words_for(total.topic), total.weight, plain_examples(total)});
  }
  return explanation;
}

}  // namespace thresher
