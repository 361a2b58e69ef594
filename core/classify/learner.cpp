#include "core/classify/learner.hpp"

#include <xxhash.h>

#include <algorithm>
#include <limits>
#include <numeric>
#include <unordered_set>

#include "core/bytes.hpp"
#include "core/classify/perceptron.hpp"
#include "core/classify/reliability.hpp"
#include "core/classify/text_sample.hpp"

namespace thresher {
namespace {

constexpr float kUnlimited = std::numeric_limits<float>::infinity();

// The same for lessons with one label and nearly the same text, such as the copies of a spam wave.
std::uint64_t text_key_of(const Lesson& lesson, const Tuning& tuning) {
  const auto ids = sampled_ids(lesson.features, tuning.ids_of_a_copy);
  const std::string_view bytes = ids.empty() ? bytes_of(lesson.digest) : bytes_of(ids);
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), static_cast<std::uint64_t>(lesson.label));
}

class BatchTrainer {
 public:
  BatchTrainer(ModelUpdate& model, std::span<const IndexedLesson> lessons, const Tuning& tuning)
      : model_(model),
        lessons_(lessons),
        tuning_(tuning),
        order_(lessons.size()),
        labels_(lessons.size()),
        examples_(lessons.size()),
        text_keys_(lessons.size()),
        counted_(lessons.size()) {
    std::iota(order_.begin(), order_.end(), 0);
    // Digests are keyed hashes, so this is a shuffle that depends only on which lessons there are.
    std::ranges::sort(order_, {}, [&](std::size_t i) {
      return std::tie(lessons[i].lesson->digest, lessons[i].lesson->user);
    });
    for_each_lesson([&](std::size_t i) {
      const Lesson& lesson = *lessons[i].lesson;
      labels_[i] = {.lesson = &lesson};
      text_keys_[i] = text_key_of(lesson, tuning);
      // One sender's lessons are held out together, so that they are scored like mail from a stranger.
      const std::uint64_t group = lesson.features.sender != 0 ? lesson.features.sender : text_keys_[i];
      examples_[i] = {.label = lesson.label, .slots = lessons[i].slots, .fold = group % kFolds};
    });
  }

  // Returns false if the lessons could only be counted, because the model knows only one label.
  bool run() {
    const auto has = [&](Label label) {
      return model_.summary.counted.of(label) > 0 ||
             std::ranges::count(examples_, label, &TrainingExample::label) > 0;
    };
    const bool has_both_labels = has(Label::ham) && has(Label::spam);
    if (has_both_labels && tuning_.reliability.rounds > 0) put_large_sources_on_probation();
    count_believed();
    if (has_both_labels) train();

    return has_both_labels;
  }

  Appraisal appraisal_of(std::size_t lesson) const {
    const NoisyLabel& noisy = labels_[lesson];
    const Standing standing = noisy.is_copy ? Standing::copy : Standing::shared;
    return {noisy.believed ? standing : Standing::set_aside, in_percent(noisy.doubt)};
  }

  // What a model that was not trained on the lesson gave it.
  double held_out_score(std::size_t lesson) const {
    return model_.summary.score(Classifier::perceptron, labels_[lesson].raw, tuning_);
  }

 private:
  void for_each_lesson(const auto& work) { model_.for_each(lessons_.size(), work); }

  void train() {
    const bool has_users =
        std::ranges::any_of(labels_, [](const NoisyLabel& noisy) { return !noisy.lesson->user.empty(); });
    // None of the admin's lessons is ever set aside, so further rounds would change little.
    const int last_round = has_users ? tuning_.reliability.rounds : std::min(tuning_.reliability.rounds, 1);
    weigh_lessons();
    for (int round = 0;; ++round) {
      Perceptrons perceptrons(model_.entries);
      // A perceptron would at first fit the wrong labels too, so the worst of them are found without it.
      if (round > 0 || round == last_round) train_on_believed(perceptrons);
      score_held_out(perceptrons);
      if (round == last_round) {
        if (tuning_.perceptron.enforces_corrections) enforce_admins_corrections(perceptrons);
        keep_weights(perceptrons);
        return calibrate();
      }
      estimate_doubts(labels_, model_.summary, model_.track_records, tuning_);
      if (count_believed()) weigh_lessons();
    }
  }

  // A source that is large enough to sway the model would vouch for itself, so its lessons start out
  // unbelieved. That needs enough others to judge them by: earlier lessons, the admin's, or those of smaller
  // sources.
  void put_large_sources_on_probation() {
    std::map<UserAct, std::vector<NoisyLabel*>> sources;
    Totals in_batch;
    for (NoisyLabel& noisy : labels_) {
      sources[user_act_of(*noisy.lesson)].push_back(&noisy);
      ++in_batch.of(noisy.lesson->label);
    }
    std::multimap<std::size_t, std::span<NoisyLabel*>> by_size;
    for (auto& [source, labels] : sources) by_size.emplace(source.user.empty() ? 0 : labels.size(), labels);

    Totals judges = model_.summary.counted;
    for (const auto& [size, labels] : by_size) {
      const Label label = labels.front()->lesson->label;
      const double share = static_cast<double>(labels.size()) / in_batch.of(label);
      if (share < tuning_.reliability.probation_share || judges.of(label) < tuning_.fewest_lessons) {
        judges.of(label) += labels.size();
        continue;
      }
      for (NoisyLabel* noisy : labels) {
        noisy->on_probation = true;
        noisy->believed = false;
      }
    }
  }

  // Makes the counts those of the believed lessons, with one copy of each text. Returns whether they changed.
  bool count_believed() {
    const std::vector<bool> before = counted_;
    std::unordered_set<std::uint64_t> texts(labels_.size());
    for (const std::size_t i : order_) {
      NoisyLabel& noisy = labels_[i];
      noisy.is_copy = noisy.believed && !texts.insert(text_keys_[i]).second;
      const bool counts = noisy.believed && !noisy.is_copy;
      if (counts != counted_[i]) model_.count_features(lessons_[i], counts ? 1 : -1);
      counted_[i] = counts;
    }
    return counted_ != before;
  }

  void weigh_lessons() {
    for_each_lesson([&](std::size_t i) {
      const auto counted_as = labels_[i].believed ? std::optional(examples_[i].label) : std::nullopt;
      examples_[i].evidence = model_.evidence_for(lessons_[i], counted_as, tuning_);
      examples_[i].evidence.votes = std::vector<float>();  // They would double the memory of a batch.
    });
  }

  void train_on_believed(Perceptrons& perceptrons) const {
    for (const std::size_t i : order_) {
      const NoisyLabel& noisy = labels_[i];
      if (!noisy.believed) continue;
      if (noisy.doubt > tuning_.perceptron.disputed_doubt) {
        const float largest_change =
            noisy.lesson->user.empty() ? kUnlimited : tuning_.perceptron.largest_disputed_change;
        perceptrons.train_rare_features(examples_[i], model_.entries, largest_change, tuning_);
      } else {
        perceptrons.train(examples_[i], tuning_);
      }
    }
  }

  // Training sees each lesson as new mail. This makes sure that the same text, now counted, gets its label,
  // also without the header features that no other lesson holds, as when it comes from another address.
  void enforce_admins_corrections(Perceptrons& perceptrons) const {
    for (const std::size_t i : order_) {
      const Lesson& lesson = *labels_[i].lesson;
      if (!lesson.user.empty() || lesson.manner != Manner::singly) continue;
      TrainingExample again{lesson.label, lessons_[i].slots,
                            model_.evidence_for(lessons_[i], std::nullopt, tuning_)};
      perceptrons.train_rare_features(again, model_.entries, kUnlimited, tuning_);
      for (std::size_t place = 0; place < lesson.features.start_of(Group::pairs); ++place) {
        const Entry& entry = model_.entries[again.slots[place]];
        if (entry.spam + entry.ham == 1) again.evidence.inputs[place] = 0;
      }
      perceptrons.train_rare_features(again, model_.entries, kUnlimited, tuning_);
    }
  }

  void score_held_out(const Perceptrons& perceptrons) {
    for_each_lesson(
        [&](std::size_t i) { labels_[i].raw = perceptrons.raw_scores(examples_[i])[examples_[i].fold]; });
  }

  void keep_weights(const Perceptrons& perceptrons) {
    const std::span entries(model_.entries);
    for (std::size_t slot = 0; slot < entries.size(); ++slot) {
      entries[slot].weight = entries[slot].is_counted() ? perceptrons.kept_weight(slot) : 0;
    }
  }

  void calibrate() {
    for (const std::size_t i : order_) {
      if (labels_[i].is_copy) continue;
      const double chance_of_spam = labels_[i].chance_of_spam();
      model_.summary.calibration(Classifier::perceptron).record(labels_[i].raw, chance_of_spam);
      model_.summary.calibration(Classifier::bayes)
          .record(tuning_.calibration.bayes_alone * examples_[i].evidence.bayes, chance_of_spam);
    }
    for (Calibration& calibration : model_.summary.calibrations) calibration.fit(tuning_);
  }

  ModelUpdate& model_;
  std::span<const IndexedLesson> lessons_;
  const Tuning& tuning_;
  std::vector<std::size_t> order_;
  // Each of these has an item for each of `lessons_`.
  std::vector<NoisyLabel> labels_;
  std::vector<TrainingExample> examples_;
  std::vector<std::uint64_t> text_keys_;
  std::vector<bool> counted_;
};

}  // namespace

Learning learn(ModelState model, std::span<Lesson> added, std::span<const Lesson> removed,
               const Tuning& tuning) {
  ModelUpdate update(std::move(model), added, removed);
  for (const IndexedLesson& lesson : update.leaving) update.remove(lesson, Unlearning::counts_and_weights);
  update.summary = with_lessons(update.summary, added, {});
  BatchTrainer trainer(update, update.arriving, tuning);
  const bool is_scored = !added.empty() && trainer.run();

  std::vector<SenderVote> votes;
  votes.reserve(added.size());
  for (std::size_t i = 0; i < added.size(); ++i) {
    added[i].appraisal = trainer.appraisal_of(i);
    update.track_records[user_act_of(added[i])].add(added[i].appraisal);
    votes.push_back(sender_vote(added[i], is_scored ? trainer.held_out_score(i) : 0));
    update.senders.add(votes.back(), tuning);
  }
  return {update.finish(), std::move(votes)};
}

}  // namespace thresher
