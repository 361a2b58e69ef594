#pragma once

#include "core/features/features.hpp"
#include "core/origin/proof.hpp"

namespace thresher {

/// The two features whose counts tell how often a sender's lessons were proven theirs, and how often not.
struct ProofIds {
  FeatureId proven = 0;
  FeatureId unproven = 0;
};

/// Whom a message claims to be from, and whether it proves that. The ids are 0 if it was not checked.
struct SenderClaim {
  Proof proof = Proof::unchecked;
  ProofIds address;
  ProofIds domain;
};

}  // namespace thresher
