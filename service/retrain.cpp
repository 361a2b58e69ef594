#include "service/retrain.hpp"

#include <algorithm>
#include <array>
#include <random>

#include "core/error.hpp"
#include "service/categories/upkeep.hpp"
#include "service/learn.hpp"
#include "storage/tables/model.hpp"

namespace thresher {
namespace {

// A model that grows in memory from lessons that stay in the database.
class Rebuild final : public LessonPool {
 public:
  void add(Transaction& source, std::span<const LessonNumber> numbers) {
    source_ = &source;
    auto lessons = lessons_numbered(source, numbers);
    for (Lesson& lesson : lessons) lesson.example.note.clear();
    auto examples = take_examples(lessons);
    apply(learn(table, summary, examples, {}, *this));
    for (std::size_t i = 0; i < lessons.size(); ++i) {
      learnt(examples[i].label).push_back(lessons[i].number);
      notes[lessons[i].number] = std::move(examples[i].note);
    }
  }

  void remove(Transaction& source, std::span<const LessonNumber> sorted_numbers) {
    source_ = &source;
    const auto examples = examples_numbered(sorted_numbers);
    for (auto& numbers : learnt_) {
      std::erase_if(numbers,
                    [&](LessonNumber number) { return std::ranges::binary_search(sorted_numbers, number); });
    }
    for (const LessonNumber number : sorted_numbers) notes.erase(number);
    apply(learn(table, summary, {}, examples, *this));
  }

  void replay_opinions(Transaction& source) {
    std::map<FeatureId, float> opinions;
    for_each_lesson(source, [&](Lesson lesson) {
      lesson.example.note = notes.at(lesson.number);
      revise_opinion(lesson.example, [&](FeatureId id) -> float& { return opinions[id]; });
    });
    std::vector<FeatureId> ids;
    ids.reserve(opinions.size());
    for (const auto& [id, opinion] : opinions) ids.push_back(id);
    auto entries = table.lookup(ids);
    for (Entry& entry : entries) entry.weight = opinions[entry.id];
    table.put(entries);
  }

  std::vector<Example> sample(Label label, std::size_t count, std::uint64_t seed) override {
    std::vector<LessonNumber> numbers;
    std::ranges::sample(learnt(label), std::back_inserter(numbers), static_cast<std::ptrdiff_t>(count),
                        std::mt19937_64(seed));
    return examples_numbered(numbers);
  }

  FeatureTable table;
  Summary summary;
  std::map<LessonNumber, std::string> notes;

 private:
  std::vector<LessonNumber>& learnt(Label label) { return learnt_.at(static_cast<std::size_t>(label)); }

  std::vector<Example> examples_numbered(std::span<const LessonNumber> numbers) {
    auto lessons = lessons_numbered(*source_, numbers);
    for (Lesson& lesson : lessons) lesson.example.note = notes.at(lesson.number);
    return take_examples(lessons);
  }

  void apply(const ModelChange& change) {
    table.put(change.changes.entries);
    summary = change.summary;
  }

  Transaction* source_ = nullptr;
  std::array<std::vector<LessonNumber>, 2> learnt_;
};

std::vector<LessonNumber> shuffled_lesson_numbers(Transaction& transaction) {
  std::vector<LessonNumber> numbers;
  for (const LessonListing& lesson : list_lessons(transaction)) numbers.push_back(lesson.number);
  return numbers;
}

std::vector<LessonNumber> sorted_difference(std::vector<LessonNumber> all, std::vector<LessonNumber> except) {
  std::ranges::sort(all);
  std::ranges::sort(except);
  std::vector<LessonNumber> rest;
  std::ranges::set_difference(all, except, std::back_inserter(rest));
  return rest;
}

}  // namespace

Totals retrain(const std::string& database, const ProgressReport& report) {
  Store reader(database, Access::existing);
  Store writer(database, Access::existing);
  Rebuild rebuild;
  // The claim comes before the snapshot, or pruning could slip in between them.
  Store claimant(database, Access::existing);
  auto claim = claimant.read();
  if (!claim.claim_maintenance()) {
    throw Error(Fault::try_again, "another retrain, a restore or pruning is running; try again after it");
  }
  auto snapshot = reader.read();
  const auto before = shuffled_lesson_numbers(snapshot);
  std::size_t done = 0;
  for (const auto part : in_parts<LessonNumber>(before)) {
    rebuild.add(snapshot, part);
    if (report) report(done += part.size(), before.size());
  }
  rebuild.replay_opinions(snapshot);

  auto swap = writer.write();
  require_key(swap, hash_key(claim));  // This also shows that the claim's connection has held.
  const auto now_stored = shuffled_lesson_numbers(swap);
  const auto gone = sorted_difference(before, now_stored);
  const auto fresh = sorted_difference(now_stored, before);
  for (const auto part : in_parts<LessonNumber>(gone)) rebuild.remove(snapshot, part);
  for (const auto part : in_parts<LessonNumber>(fresh)) rebuild.add(swap, part);
  StoredModel(swap).replace(rebuild.table.entries(), rebuild.summary);
  rewrite_notes(swap, rebuild.notes);
  rebuild_categories(swap);
  swap.commit();
  snapshot.commit();
  claim.commit();
  writer.release_space();  // The log still holds the old model.
  return rebuild.summary.totals;
}

}  // namespace thresher
