#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/classify/calibration.hpp"
#include "core/classify/verdict.hpp"

namespace thresher {

/// With fewer lessons of either label, every verdict is unsure.
inline constexpr std::uint32_t kFewestLessons = 10;

struct Totals {
  std::uint32_t ham = 0;
  std::uint32_t spam = 0;

  std::uint32_t& of(Label label) { return label == Label::spam ? spam : ham; }
  bool operator==(const Totals&) const = default;
};

/// The part of the model that is not about any one feature. Read and written whole, so keep it small.
struct Summary {
  Totals totals;                            ///< Lessons of each label.
  std::uint32_t withheld = 0;               ///< Those spam lessons that count only for their own user.
  std::array<Calibration, 2> calibrations;  ///< By `Classifier`.

  /// The lessons that the shared model counts.
  Totals shared() const { return {.ham = totals.ham, .spam = totals.spam - withheld}; }
  bool still_learning() const { return shared().ham < kFewestLessons || shared().spam < kFewestLessons; }

  /// Scores are multiplied by this: a few lessons cannot show what a site's mail looks like.
  double confidence() const;

  Calibration& calibration(Classifier which) { return calibrations[static_cast<std::size_t>(which)]; }
  const Calibration& calibration(Classifier which) const {
    return calibrations[static_cast<std::size_t>(which)];
  }
};

std::string encode_summary(const Summary& summary);
/// Throws on bytes that `encode_summary` did not write.
Summary decode_summary(std::string_view bytes);

/// What the training still lacks ("needs 12 more spam"), or nothing once there is enough.
std::string missing_training(const Summary& summary);

}  // namespace thresher
