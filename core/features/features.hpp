#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace thresher {

/// A keyed hash, uniform in all its bits.
using FeatureId = std::uint32_t;

/// Goes up when a release changes what a stored feature means.
inline constexpr int kFeatureVersion = 1;

/// What the classifier knows of a message. Each feature occurs once.
struct Features {
  std::vector<FeatureId> ids;

  bool operator==(const Features&) const = default;
};

std::string encode_features(const Features& features);
/// Throws on bytes that `encode_features` did not write.
Features decode_features(std::string_view bytes);

}  // namespace thresher
