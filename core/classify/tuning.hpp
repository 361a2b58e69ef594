#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/features/features.hpp"

namespace thresher {

/// The constants that decide how the classifier behaves. The product always uses `kTuning`; tests and
/// benchmarks change a copy, to switch one mechanism off. docs/classifier.md explains the mechanisms, and
/// bench/README.md has their measured gains.
struct Tuning {
  /// With fewer lessons of either label, every verdict is unsure.
  std::uint32_t fewest_lessons = 10;

  struct Bayes {
    /// How many messages the assumed P(f|c) counts as.
    float smoothing_weight = 0.04F;
    /// The assumed P(f|c) is this, plus `assumed_from_counts` times the mean of P(f|spam) and P(f|ham).
    float assumed = 0;
    float assumed_from_counts = 1;
    /// The share of its vote that a feature loses if every lesson holds it. Common features come in crowds
    /// that all say the same, such as the footer of a mailing list.
    float commonness_discount = 1;
    /// For each of `kContentGroups`. Titles and structure count for less, because wanted newsletters share
    /// them with spam.
    std::array<float, kContentGroups.size()> group_weights{1.1F, 1.2F, 0.5F, 0.45F, 1.15F, 1.2F};
    /// The Bayes score is the balance of the votes, from minus this to plus this. Zero leaves their sum.
    float range = 1.4F;
    /// This many votes for neither side keep a few features from deciding a balance.
    float abstentions = 5;
  } bayes;

  /// The origin has a balance of its own, which no amount of text can dilute.
  struct Origin {
    /// It adds from minus this to plus this to the Bayes score.
    float range = 0.2F;
    float abstentions = 10;
    /// A section's votes are halved if only this many lessons of the rarer label had the section.
    float lessons_for_half_vote = 20;
  } origin;

  struct Reputation {
    /// The most that a sender's proven good mail lowers the score of more mail that they prove.
    double credit = 6;
    /// The most that it raises the score of mail that they do not prove. Forwarding can break a proof, so
    /// this is too little to mark a message that is otherwise neutral.
    double penalty = 4;
    /// One lesson that speaks against the sender, or against their habit, outweighs this many for it.
    double weight_of_exception = 10;
    /// From this share of the penalty on, the message counts as forged. Three proven lessons reach it.
    double sure = 0.75;
  } reputation;

  struct Padding {
    /// Padding is looked for in passages of about this many features.
    std::size_t passage = 48;
    /// A passage is discounted if it leans to ham and lies this far below the most spam-like one.
    float contrast = 0.5F;
    /// Each such step beyond the contrast discounts it by a factor of e.
    float step = 0.14F;
    /// The discount is full once that passage and the headers lean this far to spam on average.
    float full_suspicion = 0.3F;
  } padding;

  struct Perceptron {
    /// The input of a feature that the counts call neutral.
    float least_input = 1.6F;
    /// Added to a group's sum of squared inputs, so that a group of a few features counts for less.
    float quorum = 8;
    /// Ham is held further off, because losing it costs more.
    float ham_margin = 2.3F;
    float spam_margin = 1.45F;
    /// The most that one lesson moves the weights.
    float largest_step = 0.3F;
    /// A lesson with more doubt than this moves mostly its rare features, which little other mail shares.
    double disputed_doubt = 0.5;
    /// The most that such a lesson of a user raises or lowers its own raw score. The admin's go all the way.
    float largest_disputed_change = 1.3F;
    /// A disputed lesson counts as having rare features of at least this weight. Without any, its step would
    /// move much other mail.
    float least_rare_weight = 0.03F;
    /// Whether the admin's single lessons are trained again until their own text gets their label.
    bool enforces_corrections = true;
  } perceptron;

  struct Calibration {
    /// The line before any evidence, and how firmly it is held (one over the variance).
    double prior_slope = 6.5;
    double prior_offset = 3;
    double slope_firmness = 3.5;
    double offset_firmness = 0.3;
    /// Keeps the order of scores, whatever the lessons say.
    double least_slope = 0.5;
    /// Each this many ham lessons make the offset harder to lower, up to a limit. Among a few ham lessons,
    /// hard ones warn of unseen kinds of good mail. Among many, they would only stop the marking of clear
    /// spam.
    double ham_for_firmness = 25;
    double most_times_firmer = 20;
    /// With `classifier: bayes`, the Bayes score is multiplied by this, to reach as far as both together do.
    double bayes_alone = 2;
    /// The log of the odds of spam before a message is read. Lessons are no guide to it, since users junk
    /// only what was missed.
    double prior = -1;
    /// Scores are multiplied by this, since tomorrow's mail is less like the lessons than they are like each
    /// other.
    double allowance_for_drift = 0.6;
    /// Scores are halved with this many ham lessons, since a few cannot show what good mail looks like.
    double ham_for_half_score = 5;
  } calibration;

  struct Reliability {
    /// How often users' lessons are weighed and the model is trained again without the doubtful ones.
    int rounds = 3;
    /// In each round, the doubts and the error rates are worked out from each other this often.
    int iterations = 6;
    /// A user, or the admin, starts as if they had given this many lessons, with this share of them wrong.
    double prior_lessons = 20;
    double prior_error_rate = 0.025;
    /// A user who errs less than this is believed even against the model when they junk or rescue mail,
    /// unless they do it to more messages than this at once.
    double trusted_error_rate = 0.12;
    std::size_t most_at_once = 10;
    /// Scores are multiplied by this when they are the evidence about a lesson. The calibration is flatter
    /// than it should be for as long as wrong lessons are in it.
    double sharpness = 1.55;
    /// For kept mail and the admin's lessons, that evidence is halved with this many ham lessons, since good
    /// mail of a new kind then looks like spam.
    double ham_for_half_evidence = 150;
    /// A source that gives this share of a batch's lessons of one label is first judged by the others alone.
    double probation_share = 1.0 / 3;
  } reliability;

  /// Texts are copies of each other if this many of their lowest feature ids agree. Zero finds no copies.
  std::size_t ids_of_a_copy = 8;
  /// A text with fewer features than this is compared together with its headers. Only `kTuning` counts.
  std::size_t shortest_text = 48;

  struct Personal {
    /// The score, on either side, that a user's decision brings a message to for them.
    double corrected_score = 12;
    /// Each lesson moves a user's bias about its sender by this share of what it lacks of that score.
    double sender_rate = 0.5;
    /// If only one user has junked a sender, the others' scores are lowered by this multiple of what those
    /// lessons' own features add. It is more than 1, since the lessons have moved common features too.
    double lone_report_discount = 2;
    /// A text is unrelated to a user's decisions up to the first share in common, and a near-copy from the
    /// second.
    double unrelated = 0.3;
    double near_copy = 0.55;
    /// That share is of this many features of the text, and of some weight that no lesson can match, so that
    /// a few everyday words are no near-copy. The size is stored, so only that of `kTuning` counts.
    std::size_t sample_size = 48;
    double unmatched_weight = 0.5;
  } personal;

  /// The model is rebuilt from all lessons once this share of either label's lessons has changed.
  double rebuild_share = 0.1;
};

inline constexpr Tuning kTuning;

}  // namespace thresher
