#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace thresher {

/// With fewer lessons of either label, every verdict is unsure.
inline constexpr std::uint32_t kFewestLessons = 10;

struct Totals {
  std::uint32_t ham = 0;
  std::uint32_t spam = 0;

  bool operator==(const Totals&) const = default;
};

/// The part of the model that is not about any one feature. Read and written whole, so keep it small.
struct Summary {
  Totals totals;  ///< Lessons of each label.
};

std::string encode_summary(const Summary& summary);
/// Throws on bytes that `encode_summary` did not write.
Summary decode_summary(std::string_view bytes);

/// What the training still lacks ("needs 12 more spam"), or nothing once there is enough.
std::string missing_training(const Summary& summary);

}  // namespace thresher
