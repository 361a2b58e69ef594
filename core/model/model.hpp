#pragma once

#include <cstdint>

#include "core/classify/summary.hpp"
#include "core/hash_key.hpp"
#include "core/model/feature_table.hpp"

namespace thresher {

/// Everything that scoring needs, as of one version.
struct Model {
  HashKey key{};
  std::int64_t version = 0;  ///< Goes up by one with every change.
  Summary summary;
  FeatureTable table;
};

}  // namespace thresher
