#pragma once

#include <string>
#include <string_view>

#include "core/features/topic.hpp"

namespace thresher {

// The names of the adjustments, which are plain already.
inline constexpr std::string_view kProvenSender = "it is proven to be from a sender of good mail";
inline constexpr std::string_view kUnprovenSender =
    "this sender normally proves their mail, and this message does not";
inline constexpr std::string_view kOwnLessons = "the recipient's own lessons";
inline constexpr std::string_view kLoneReport = "only one other user has junked this sender";

/// The remark, among the examples of `Topic::rules`, on mail that was scanned before there were enough
/// lessons.
inline constexpr std::string_view kStillLearningRemark =
    "no mail is marked while the filter is still learning";

/// A feature or an adjustment as one would say it to a user: "a link to example.com" for "link:example.com".
std::string in_plain_words(std::string_view feature);

struct TopicWords {
  std::string_view key;      ///< For programs: "own_history".
  std::string_view heading;  ///< "The recipient's own history"
  std::string_view phrase;   ///< Within a sentence about the message: "its links"
};

const TopicWords& words_for(Topic topic);

}  // namespace thresher
