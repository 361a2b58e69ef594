#include "core/classify/pruning.hpp"

#include <algorithm>
#include <cmath>

namespace thresher {
namespace {

// Of the lessons that go, this share is drawn by lot. Otherwise a wrong label would stay for ever, and the
// model would be rebuilt from nothing but hard cases.
constexpr double kShareByLot = 0.25;

// How far on the side of its label the lesson would score if it were gone.
double ease_of(const ModelUpdate& model, const IndexedLesson& indexed) {
  const Label label = indexed.lesson->label;
  const bool is_counted = indexed.lesson->appraisal.standing == Standing::shared;
  const Evidence evidence = model.evidence_for(indexed, is_counted ? std::optional(label) : std::nullopt);
  double raw = evidence.bayes;
  for (std::size_t i = 0; i < indexed.slots.size(); ++i) {
    const Entry& entry = model.entries[indexed.slots[i]];
    const bool goes_with_lesson = is_counted && entry.spam + entry.ham == 1;
    if (!goes_with_lesson) raw += entry.weight * evidence.inputs[i];
  }
  return sign_of(label) * raw;
}

// Takes the lesson off `counted` if enough remain.
bool can_spare(Totals& counted, const Lesson& lesson) {
  if (lesson.appraisal.standing == Standing::set_aside) return true;
  if (counted.of(lesson.label) <= kLessonsAlwaysKept) return false;
  if (lesson.appraisal.standing == Standing::shared) --counted.of(lesson.label);
  return true;
}

}  // namespace

std::vector<std::size_t> least_needed(const EntrySource& entries, const Summary& summary,
                                      std::span<const Lesson> lessons, double share) {
  const ModelUpdate model({entries, summary}, {}, lessons);

  std::vector<double> ease(lessons.size());
  std::ranges::transform(model.leaving, ease.begin(),
                         [&](const IndexedLesson& lesson) { return ease_of(model, lesson); });
  std::vector<std::size_t> chosen;
  Totals counted = summary.counted;
  for (const Label label : {Label::ham, Label::spam}) {
    std::vector<std::size_t> order;
    for (std::size_t index = 0; index < lessons.size(); ++index) {
      if (lessons[index].label == label) order.push_back(index);
    }
    // Digests are keyed hashes, so the first of them are a fair sample.
    std::ranges::sort(order, {}, [&](std::size_t index) { return lessons[index].digest; });
    auto wanted = static_cast<std::size_t>(std::ceil(share * static_cast<double>(order.size())));
    const auto by_lot = static_cast<std::size_t>(kShareByLot * static_cast<double>(wanted));
    std::ranges::stable_sort(std::span(order).subspan(by_lot), std::greater{},
                             [&](std::size_t index) { return ease[index]; });
    for (const std::size_t index : order) {
      if (wanted == 0 || !can_spare(counted, lessons[index])) continue;
      chosen.push_back(index);
      --wanted;
    }
  }
  return chosen;
}

Pruning drop_lessons(ModelState state, std::span<const Lesson> lessons) {
  ModelUpdate model(std::move(state), {}, lessons);
  Totals counted = model.summary.counted;
  std::vector<bool> dropped;
  for (const IndexedLesson& lesson : model.leaving) {
    dropped.push_back(can_spare(counted, *lesson.lesson));
    if (dropped.back()) model.remove(lesson, Unlearning::counts);
  }
  return {std::move(dropped), model.finish()};
}

}  // namespace thresher
