#pragma once

#include <string>
#include <vector>

#include "core/classify/judge.hpp"
#include "core/features/extract.hpp"

namespace thresher {

/// A feature or an adjustment, and its part of a score.
struct NamedReason {
  std::string feature;  ///< It is `printable`.
  double weight = 0;    ///< Positive towards spam.
};

/// All that one topic adds to a score.
struct TopicTotal {
  Topic topic = Topic::baseline;
  double weight = 0;
  std::vector<NamedReason> examples;  ///< The strongest reasons that point the same way.
};

/// The adjustments, and then up to `count` features, strongest first.
std::vector<NamedReason> strongest_reasons(const Judgement& judgement, const Extraction& extraction,
                                           std::size_t count);

/// Totals that add up to `score`, in the order of the topics and without the empty ones. Where the score is
/// not the judgement's, the difference is `Topic::rules`, with `remarks` as its examples.
std::vector<TopicTotal> topic_totals(const Judgement& judgement, const Extraction& extraction, double score,
                                     std::vector<NamedReason> remarks = {});

/// The examples of all topics, strongest first.
std::vector<NamedReason> examples_in(const std::vector<TopicTotal>& totals);

/// For showing: the weights in hundredths, which add up to the score in hundredths. The largest takes up the
/// errors of rounding, and topics that come to nothing are left out.
std::vector<TopicTotal> rounded_totals(std::vector<TopicTotal> totals, double score);

}  // namespace thresher
