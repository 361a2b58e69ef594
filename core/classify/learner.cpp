#include "core/classify/learner.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "core/classify/ledger.hpp"
#include "core/classify/perceptron.hpp"
#include "core/classify/personal.hpp"
#include "core/classify/vetting.hpp"

namespace thresher {
namespace {

constexpr int kPasses = 2;
// Stored lessons of each label that even a single new one is mixed with.
constexpr std::size_t kFewestRehearsed = 2;
// The same when the model first has enough of both labels, and no stored lesson has been practised.
constexpr std::size_t kFirstRehearsed = 200;
constexpr double kReh = 0;
constexpr double kFlip = 1;
constexpr double kFlipPow = 1;
constexpr double kFlipBatch = 100000;
constexpr double kFlipBelow = 100;
constexpr double kUserCal = 0;

// A lesson made ready for the perceptron.
struct Exercise {
  const Posting* posting = nullptr;
  std::vector<float> inputs;
  double bayes = 0;
  bool calibrates = false;  ///< Its first score is a fair sample of how unseen mail scores.

  Stimulus stimulus() const { return {posting->slots, inputs}; }
};

// Admins train all their spam and then all their ham, so a batch is made up to equal parts from the pool.
std::vector<Example> lessons_to_rehearse(LessonPool& pool, std::span<const Example> added,
                                         const Summary& summary, std::mt19937_64& random) {
  const auto spam = std::ranges::count(added, Label::spam, &Example::label);
  const auto ham = std::ssize(added) - spam;
  const auto fewest =
      static_cast<std::ptrdiff_t>(summary.still_learning() ? kFirstRehearsed : kFewestRehearsed) +
      std::ptrdiff_t(kReh * added.size());
  auto lessons = pool.sample(Label::spam, std::max(fewest, ham - spam), random());
  std::ranges::move(pool.sample(Label::ham, std::max(fewest, spam - ham), random()),
                    std::back_inserter(lessons));
  return lessons;
}

void add_exercises(Ledger& ledger, std::span<const Posting> postings, bool unseen, bool first,
                   std::vector<Exercise>& exercises) {
  for (const Posting& posting : postings) {
    const Example& lesson = *posting.lesson;
    if (standing_of(lesson) != Standing::shared) continue;
    Evidence evidence = ledger.evidence_for(posting, lesson.label);
    // Users junk only the spam that was missed, which is no sample of all spam.
    const bool is_sample = first || lesson.user.empty() || lesson.label == Label::ham || kUserCal;
    exercises.push_back({&posting, std::move(evidence.inputs), evidence.bayes, unseen && is_sample});
  }
}

void practise(Ledger& ledger, std::vector<Exercise> exercises, std::mt19937_64& random) {
  const auto entries = ledger.workspace.entries();
  for (int pass = 0; pass < kPasses; ++pass) {
    std::ranges::shuffle(exercises, random);
    for (const Exercise& exercise : exercises) {
      const Label label = exercise.posting->lesson->label;
      const double raw = exercise.bayes + activation(entries, exercise.stimulus());
      if (pass == 0 && exercise.calibrates) {
        ledger.summary.calibration(Classifier::perceptron).record(label, raw);
        ledger.summary.calibration(Classifier::bayes).record(label, exercise.bayes);
      }
      reinforce(entries, exercise.stimulus(), step_for(label, raw, exercise.inputs));
    }
  }
  for (Calibration& calibration : ledger.summary.calibrations) calibration.fit();
}

// Makes sure that the message and its near-copies now get the lesson's verdict. The step falls on its
// rarest features, which little other mail shares.
void drive_home(Ledger& ledger, const Posting& posting) {
  const Label label = posting.lesson->label;
  const auto entries = ledger.workspace.entries();
  const Evidence evidence = ledger.evidence_for(posting, std::nullopt);
  const Calibration& calibration = ledger.summary.calibration(Classifier::perceptron);
  const double score =
      calibration.score(evidence.bayes + activation(entries, {posting.slots, evidence.inputs}));
  const double shortfall = (kCorrectedScore - sign_of(label) * score) / calibration.slope();
  if (shortfall <= 0) return;

  std::vector<float> direction(posting.slots.size());
  double effect = 0;
  for (std::size_t i = 0; i < direction.size(); ++i) {
    const Entry& entry = entries[posting.slots[i]];
    direction[i] = (i < posting.lesson->features.start_of(Group::structure) ? kFlipPow : 1) /
                   static_cast<float>(entry.spam + entry.ham);
    effect += direction[i] * evidence.inputs[i];
  }
  if (effect > 0) reinforce(entries, {posting.slots, direction}, sign_of(label) * shortfall / effect);
}

void revise_opinions(Ledger& ledger, std::span<const Example> lessons) {
  for (const Example& lesson : lessons) {
    if (lesson.user.empty()) continue;
    for (const FeatureId id : sender_ids(lesson.user, lesson.features)) {
      float& opinion = ledger.entry(id).weight;
      opinion = revised_opinion(opinion, lesson.label);
    }
  }
}

}  // namespace

ModelChange learn(const EntrySource& entries, const Summary& summary, std::span<Example> added,
                  std::span<const Example> removed, LessonPool& pool) {
  std::mt19937_64 random(std::uint64_t{summary.totals.spam} << 32 | summary.totals.ham);
  const auto rehearsed =
      added.empty() ? std::vector<Example>() : lessons_to_rehearse(pool, added, summary, random);

  Ledger ledger(entries, summary);
  const auto leaving = ledger.open(removed);
  const auto arriving = ledger.open(added);
  const auto returning = ledger.open(rehearsed);
  ledger.fetch();

  for (const Posting& posting : leaving) ledger.uncount(posting);
  vet_and_count(ledger, added, arriving);
  revise_opinions(ledger, added);

  if (!added.empty() && !ledger.summary.still_learning()) {
    const bool first = summary.still_learning();
    std::vector<Exercise> exercises;
    add_exercises(ledger, arriving, true, first, exercises);
    add_exercises(ledger, returning, first, first, exercises);
    practise(ledger, std::move(exercises), random);
    // A user's correction is driven home by their personal record, where it cannot harm others.
    for (const Posting& posting : arriving) {
      if (kFlip && added.size() <= kFlipBatch && posting.lesson->user.empty()) drive_home(ledger, posting);
    }
  }
  return {ledger.workspace.changes(), ledger.summary};
}

}  // namespace thresher
