#include "core/classify/learner.hpp"

#include <algorithm>
#include <random>

#include "core/classify/ledger.hpp"
#include "core/classify/perceptron.hpp"
#include "core/classify/personal.hpp"
#include "core/classify/vetting.hpp"
#include "core/parallel.hpp"

namespace thresher {
namespace {

constexpr int kPasses = 2;
// Stored lessons of each label that even a single new one is mixed with.
constexpr std::ptrdiff_t kFewestRehearsed = 2;
// The same for the batch that ends "still learning", when no stored lesson has been practised yet.
constexpr std::ptrdiff_t kFirstRehearsed = 200;
// A batch this large is an import of old mail, no newer than the lessons that it is mixed with.
constexpr std::size_t kSmallestImport = 500;
// One user's word is driven home for everybody only if the raw score already leant this far their way.
constexpr double kAgreement = 0.5;
// Bounds the step on a lesson with no rare features, which would otherwise move much other mail.
constexpr double kLeastEffect = 0.1;
// In a large batch, a feature occurs in about this many lessons.
constexpr std::size_t kLessonsToAFeature = 3;

// A lesson made ready for the perceptron.
struct Exercise {
  const Posting* posting = nullptr;
  bool calibrates = false;  ///< Its first score is a fair sample of how unseen mail scores.
  bool to_drive_home = false;
  Evidence evidence;   ///< As if the lesson had not been counted.
  Evidence of_a_copy;  ///< What the same message gets from now on. Only if it is to be driven home.
};

// Admins train all their spam and then all their ham, so a batch is made up to equal parts from the pool.
std::vector<Example> lessons_to_rehearse(LessonPool& pool, std::span<const Example> added,
                                         const Summary& summary, std::mt19937_64& random) {
  const auto spam = std::ranges::count(added, Label::spam, &Example::label);
  const auto ham = std::ssize(added) - spam;
  if (added.empty() || summary.totals.spam + spam < kFewestLessons ||
      summary.totals.ham + ham < kFewestLessons) {
    return {};
  }
  const auto fewest = summary.still_learning() ? kFirstRehearsed : kFewestRehearsed;
  auto lessons = pool.sample(Label::spam, std::max(fewest, ham - spam), random());
  std::ranges::move(pool.sample(Label::ham, std::max(fewest, spam - ham), random()),
                    std::back_inserter(lessons));
  return lessons;
}

// `first` says that no lesson has been practised before.
std::vector<Exercise> exercises_for(const Ledger& ledger, std::span<const Posting> arriving,
                                    std::span<const Posting> returning, bool first) {
  std::vector<Exercise> exercises;
  const auto add = [&](const Posting& posting, bool calibrates, bool to_drive_home) {
    if (standing_of(*posting.lesson) == Standing::shared)
      exercises.push_back({&posting, calibrates, to_drive_home});
  };
  for (const Posting& posting : arriving) {
    // Users junk only the spam that was missed, which is no sample of all spam.
    add(posting, first || posting.lesson->user.empty() || posting.lesson->label == Label::ham, true);
  }
  for (const Posting& posting : returning) add(posting, first, first || arriving.size() >= kSmallestImport);

  for_each_in_parallel(std::span(exercises), [&ledger](Exercise& exercise) {
    const Example& lesson = *exercise.posting->lesson;
    const auto entries = ledger.workspace.copies_of(exercise.posting->slots);
    const auto inputs_when = [&](std::optional<Label> counted_as) {
      Evidence evidence = weigh(lesson.features, entries, ledger.summary.shared(), counted_as);
      return Evidence{.inputs = std::move(evidence.inputs), .bayes = evidence.bayes};
    };
    exercise.evidence = inputs_when(lesson.label);
    if (exercise.to_drive_home) exercise.of_a_copy = inputs_when(std::nullopt);
  });
  return exercises;
}

// Takes in the score of a lesson that the weights have not seen yet.
void note_first_score(Summary& summary, Exercise& exercise, double raw) {
  const Example& lesson = *exercise.posting->lesson;
  if (!lesson.user.empty() && sign_of(lesson.label) * raw < kAgreement) exercise.to_drive_home = false;
  if (!exercise.calibrates) return;
  summary.calibration(Classifier::perceptron).record(lesson.label, raw);
  summary.calibration(Classifier::bayes).record(lesson.label, exercise.evidence.bayes);
}

void practise(Ledger& ledger, std::span<Exercise> exercises, std::mt19937_64& random) {
  for (int pass = 0; pass < kPasses; ++pass) {
    std::ranges::shuffle(exercises, random);
    for (Exercise& exercise : exercises) {
      const Posting& posting = *exercise.posting;
      const std::span inputs = exercise.evidence.inputs;
      const double raw = ledger.raw_score(posting, exercise.evidence);
      if (pass == 0) note_first_score(ledger.summary, exercise, raw);
      reinforce(ledger.workspace.entries(), {posting.slots, inputs},
                step_for(posting.lesson->label, raw, inputs));
    }
  }
}

// Makes sure that the message and its near-copies now get the lesson's verdict. The step falls on its
// rarest features, which little other mail shares.
void drive_home(Ledger& ledger, const Posting& posting, const Evidence& evidence) {
  const double sign = sign_of(posting.lesson->label);
  const Calibration& calibration = ledger.summary.calibration(Classifier::perceptron);
  const double shortfall = kCorrectedScore - sign * calibration.score(ledger.raw_score(posting, evidence));
  if (shortfall <= 0) return;

  std::vector<float> direction(posting.slots.size());
  double effect = 0;
  for (std::size_t i = 0; i < direction.size(); ++i) {
    const Entry& entry = ledger.workspace.at(posting.slots[i]);
    direction[i] = 1 / static_cast<float>(std::max(entry.spam + entry.ham, 1U));
    effect += direction[i] * evidence.inputs[i];
  }
  const double step = sign * shortfall / calibration.slope() / std::max(effect, kLeastEffect);
  reinforce(ledger.workspace.entries(), {posting.slots, direction}, step);
}

}  // namespace

void revise_opinion(const Example& lesson, const std::function<float&(FeatureId)>& weight_of) {
  if (lesson.user.empty()) return;
  // Spam that is spam to everybody says nothing about the sender whose name it may have forged.
  const bool tells = lesson.label == Label::ham || standing_of(lesson) != Standing::shared;
  for (const FeatureId id : sender_ids(lesson.user, lesson.features)) {
    float& opinion = weight_of(id);
    if (tells) opinion = revised_opinion(opinion, lesson.label);
  }
}

ModelChange learn(const EntrySource& entries, const Summary& summary, std::span<Example> added,
                  std::span<const Example> removed, LessonPool& pool) {
  std::mt19937_64 random(std::uint64_t{summary.totals.spam} << 32 | summary.totals.ham);
  const auto rehearsed = lessons_to_rehearse(pool, added, summary, random);

  Ledger ledger(entries, summary);
  std::size_t features = 0;
  for (const auto lessons : {removed, std::span<const Example>(added), std::span(rehearsed)}) {
    for (const Example& lesson : lessons) features += lesson.features.ids.size();
  }
  ledger.workspace.make_room(features / kLessonsToAFeature);
  const auto leaving = ledger.open(removed);
  const auto arriving = ledger.open(added);
  const auto returning = ledger.open(rehearsed);
  ledger.fetch();

  for (const Posting& posting : leaving) ledger.uncount(posting, Ledger::Weights::unlearn);
  vet_and_count(ledger, added, arriving);
  for (const Example& lesson : added) {
    revise_opinion(lesson, [&](FeatureId id) -> float& { return ledger.entry(id).weight; });
  }

  if (!added.empty() && !ledger.summary.still_learning()) {
    auto exercises = exercises_for(ledger, arriving, returning, summary.still_learning());
    practise(ledger, exercises, random);
    for (Calibration& calibration : ledger.summary.calibrations) calibration.fit();
    for (const Exercise& exercise : exercises) {
      if (exercise.to_drive_home) drive_home(ledger, *exercise.posting, exercise.of_a_copy);
    }
  }
  return {ledger.workspace.take_changes(), ledger.summary};
}

}  // namespace thresher
