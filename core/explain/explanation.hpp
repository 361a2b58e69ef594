#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/explain/plain_words.hpp"
#include "core/explain/totals.hpp"

namespace thresher {

/// Why a message got its verdict, in words that can be read out to its recipient.
struct Explanation {
  struct Total {
    TopicWords topic;
    double weight = 0;
    std::vector<std::string> examples;
  };

  std::string sentence;
  std::vector<Total> totals;  ///< The strongest first, except that the baseline comes last.
};

/// `decided_by` is what overruled the classifier, if anything did.
Explanation explanation_of(Verdict verdict, std::vector<TopicTotal> totals, std::string_view decided_by);

}  // namespace thresher
