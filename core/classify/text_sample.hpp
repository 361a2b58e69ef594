#pragma once

#include <cstddef>
#include <vector>

#include "core/features/features.hpp"

namespace thresher {

/// The places of up to `size` of a text's lowest feature ids, in no order. Ids are uniform, so near-copies
/// pick nearly the same sample. The whole message stands in for a text too short to tell it by.
std::vector<std::size_t> text_sample(const Features& features, std::size_t size);
/// The ids in those places, sorted.
std::vector<FeatureId> sampled_ids(const Features& features, std::size_t size);

}  // namespace thresher
