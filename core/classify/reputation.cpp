#include "core/classify/reputation.hpp"

#include <algorithm>
#include <array>

namespace thresher {
namespace {

// Nears 1 with more lessons in favour, and falls quickly with those against.
double confidence(std::uint32_t in_favour, std::uint32_t against, const Tuning::Reputation& tuning) {
  return in_favour / (in_favour + 1 + tuning.weight_of_exception * against);
}

}  // namespace

Reputation reputation_of(const SenderClaim& claim, const EntrySource& entries, const Tuning& tuning) {
  if (claim.proof == Proof::unchecked) return {};
  const auto counts = entries.lookup(
      std::array{claim.address.proven, claim.address.unproven, claim.domain.proven, claim.domain.unproven});
  const Entry& proven = counts[0];
  const Entry& unproven = counts[1];
  // A domain earns no credit for its addresses, since anybody can get one at a free provider.
  if (claim.proof == Proof::proven)
    return {.weight = -tuning.reputation.credit * confidence(proven.ham, proven.spam, tuning.reputation)};

  double normally_proven = confidence(proven.ham, unproven.ham, tuning.reputation);
  if (unproven.ham == 0)
    normally_proven = std::max(normally_proven, confidence(counts[2].ham, counts[3].ham, tuning.reputation));
  return {.weight = tuning.reputation.penalty * normally_proven,
          .breaks_habit = unproven.ham == 0 && normally_proven >= tuning.reputation.sure};
}

}  // namespace thresher
