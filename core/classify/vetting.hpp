#pragma once

#include <span>

#include "core/classify/ledger.hpp"

namespace thresher {

/// Counts new lessons, and writes each one's standing in its note. `postings` are those of `lessons`.
/// A user's spam is kept out of the shared model when it could turn others' good mail into spam.
void vet_and_count(Ledger& ledger, std::span<Example> lessons, std::span<const Posting> postings);

}  // namespace thresher
