#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "core/classify/calibration.hpp"
#include "core/classify/verdict.hpp"

namespace thresher {

struct Totals {
  std::uint32_t ham = 0;
  std::uint32_t spam = 0;

  std::uint32_t& of(Label label) { return label == Label::spam ? spam : ham; }
  std::uint32_t of(Label label) const { return label == Label::spam ? spam : ham; }
  std::size_t both() const { return std::size_t{ham} + spam; }
  bool operator==(const Totals&) const = default;
};

/// The part of the model that is not about any one feature.
struct Summary {
  Totals totals;               ///< The stored lessons.
  Totals counted;              ///< Those whose features are counted.
  Totals changes;              ///< Lessons that have come or gone since the model was last rebuilt.
  std::uint32_t of_users = 0;  ///< The stored lessons that are not the admin's.
  std::uint32_t waiting = 0;   ///< Those that wait for the next rebuild.
  /// By `Classifier`.
  std::array<Calibration, 2> calibrations{Calibration(), Calibration()};

  bool still_learning(const Tuning& tuning = kTuning) const;
  void make_rebuild_due() { changes = totals; }
  bool is_rebuild_due(const Tuning& tuning = kTuning) const;

  /// The log of the odds of spam, for a raw score of that classifier.
  double score(Classifier which, double raw, const Tuning& tuning = kTuning) const;
  /// The share of the spam lessons that would have been marked had they not been learnt. Users junk only what
  /// was missed, so on their lessons this is well below the share of all spam that is marked.
  double share_of_spam_marked(Classifier which, const Thresholds& thresholds) const;

  Calibration& calibration(Classifier which) { return calibrations[static_cast<std::size_t>(which)]; }
  const Calibration& calibration(Classifier which) const {
    return calibrations[static_cast<std::size_t>(which)];
  }
  bool operator==(const Summary&) const = default;
};

/// What the training still lacks ("needs 12 more spam"), or nothing once there is enough.
std::string missing_training(const Summary& summary);

}  // namespace thresher
