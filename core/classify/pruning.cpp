#include "core/classify/pruning.hpp"

#include <algorithm>
#include <numeric>

#include "core/classify/ledger.hpp"

namespace thresher {
namespace {

// How far on the side of its label the lesson would score if it were gone.
double ease_of(Ledger& ledger, const Posting& posting) {
  const Label label = posting.lesson->label;
  const bool is_shared = standing_of(*posting.lesson) == Standing::shared;
  Evidence evidence = ledger.evidence_for(posting, is_shared ? std::optional(label) : std::nullopt);
  for (std::size_t i = 0; is_shared && i < posting.slots.size(); ++i) {
    const Entry& entry = ledger.workspace.at(posting.slots[i]);
    if (entry.spam + entry.ham == 1) evidence.inputs[i] = 0;  // Its weight would go with the lesson.
  }
  return sign_of(label) * ledger.raw_score(posting, evidence);
}

// Takes the lesson off `shared` if enough remain.
bool can_spare(Totals& shared, const Example& lesson) {
  if (standing_of(lesson) != Standing::shared) return true;
  if (shared.of(lesson.label) <= kLessonsAlwaysKept) return false;
  --shared.of(lesson.label);
  return true;
}

}  // namespace

std::vector<std::size_t> least_needed(const EntrySource& entries, const Summary& summary,
                                      std::span<const Example> lessons, std::size_t oldest,
                                      std::size_t easiest) {
  Ledger ledger(entries, summary);
  const auto postings = ledger.open(lessons);
  ledger.fetch();

  std::vector<double> ease(lessons.size());
  std::ranges::transform(postings, ease.begin(),
                         [&](const Posting& posting) { return ease_of(ledger, posting); });
  std::vector<std::size_t> order(lessons.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(std::span(order).subspan(std::min(oldest, order.size())), std::greater{},
                           [&](std::size_t index) { return ease[index]; });

  Totals shared = summary.shared();
  std::vector<std::size_t> chosen;
  for (const std::size_t index : order) {
    if (chosen.size() < oldest + easiest && can_spare(shared, lessons[index])) chosen.push_back(index);
  }
  return chosen;
}

Pruning drop_lessons(const EntrySource& entries, const Summary& summary, std::span<const Example> lessons) {
  Ledger ledger(entries, summary);
  const auto postings = ledger.open(lessons);
  ledger.fetch();
  Totals shared = summary.shared();
  std::vector<bool> dropped;
  for (const Posting& posting : postings) {
    dropped.push_back(can_spare(shared, *posting.lesson));
    if (dropped.back()) ledger.uncount(posting, Ledger::Weights::keep);
  }
  return {std::move(dropped), {ledger.workspace.take_changes(), ledger.summary}};
}

}  // namespace thresher
