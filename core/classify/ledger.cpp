#include "core/classify/ledger.hpp"

#include "core/classify/perceptron.hpp"
#include "core/classify/personal.hpp"

namespace thresher {
namespace {

constexpr std::string_view kWithheldNote = "withheld";
constexpr std::string_view kDisputedNote = "disputed";

std::uint32_t& count_in(Entry& entry, Label label) {
  return label == Label::spam ? entry.spam : entry.ham;
}

// What a lesson counts beside its features.
std::vector<FeatureId> user_ids(const Example& lesson, Standing standing) {
  if (lesson.user.empty()) return {};
  auto ids = personal_ids(lesson.user, lesson.features);
  ids.push_back(lesson_tally_id(lesson.user));
  if (standing == Standing::disputed) ids.push_back(dispute_tally_id(lesson.user));
  return ids;
}

}  // namespace

Standing standing_of(const Example& lesson) {
  if (lesson.note == kDisputedNote) return Standing::disputed;
  return lesson.note == kWithheldNote ? Standing::withheld : Standing::shared;
}

void set_standing(Example& lesson, Standing standing) {
  lesson.note.clear();
  if (standing != Standing::shared)
    lesson.note = standing == Standing::disputed ? kDisputedNote : kWithheldNote;
}

std::vector<FeatureId> counted_ids(const Example& lesson) {
  const Standing standing = standing_of(lesson);
  auto ids = user_ids(lesson, standing);
  if (standing == Standing::shared)
    ids.insert(ids.end(), lesson.features.ids.begin(), lesson.features.ids.end());
  return ids;
}

std::vector<Posting> Ledger::open(std::span<const Example> lessons) {
  std::vector<Posting> postings;
  postings.reserve(lessons.size());
  for (const Example& lesson : lessons) {
    workspace.reserve(user_ids(lesson, Standing::disputed));
    postings.push_back({&lesson, workspace.reserve(lesson.features.ids)});
  }
  return postings;
}

Slots Ledger::counted_slots(const Posting& posting) {
  const Standing standing = standing_of(*posting.lesson);
  Slots slots = workspace.reserve(user_ids(*posting.lesson, standing));
  if (standing == Standing::shared) slots.insert(slots.end(), posting.slots.begin(), posting.slots.end());
  return slots;
}

void Ledger::count(const Posting& posting) {
  const Label label = posting.lesson->label;
  ++summary.totals.of(label);
  if (standing_of(*posting.lesson) != Standing::shared) ++summary.withheld;
  for (const std::uint32_t slot : counted_slots(posting)) ++count_in(workspace.at(slot), label);
}

void Ledger::share(const Posting& posting, int step) {
  summary.withheld -= step;
  for (const std::uint32_t slot : posting.slots) workspace.at(slot).spam += step;
}

void Ledger::uncount(const Posting& posting, Weights weights) {
  const Label label = posting.lesson->label;
  --summary.totals.of(label);
  if (standing_of(*posting.lesson) != Standing::shared) --summary.withheld;
  lower_counts(counted_slots(posting), label, weights);
}

void Ledger::unshare(const Posting& posting) {
  ++summary.withheld;
  lower_counts(posting.slots, Label::spam, Weights::unlearn);
}

void Ledger::lower_counts(const Slots& slots, Label label, Weights weights) {
  for (const std::uint32_t slot : slots) {
    Entry& entry = workspace.at(slot);
    std::uint32_t& count = count_in(entry, label);
    if (count == 0) continue;  // Only in a damaged model, which `check` reports.
    if (weights == Weights::unlearn && entry.weight * sign_of(label) > 0) {
      entry.weight -= entry.weight / static_cast<float>(count);
    }
    --count;
    if (entry.spam == 0 && entry.ham == 0) entry.weight = 0;
  }
}

Evidence Ledger::evidence_for(const Posting& posting, std::optional<Label> counted_as) const {
  return weigh(posting.lesson->features, workspace.copies_of(posting.slots), summary.shared(), counted_as);
}

double Ledger::raw_score(const Posting& posting, const Evidence& evidence) {
  return evidence.bayes + activation(workspace.entries(), {posting.slots, evidence.inputs});
}

Entry& Ledger::entry(FeatureId id) {
  return workspace.at(workspace.reserve({&id, 1}).front());
}

}  // namespace thresher
