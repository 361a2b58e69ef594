#pragma once

#include <cstddef>
#include <cstdint>

namespace thresher {

/// What a part of a score is about, as people would divide it. The values are stored.
enum class Topic : std::uint8_t {
  sender,
  route,
  subject,
  text,
  links,
  form,
  // No feature has one of these.
  own_history,
  baseline,
  rules,      ///< Whatever overrules the classifier.
  undivided,  ///< The whole score of a scan that the first release recorded.
};

inline constexpr std::size_t kTopicCount = static_cast<std::size_t>(Topic::undivided) + 1;

}  // namespace thresher
