#pragma once

#include <xxhash.h>

#include <cstdint>
#include <string_view>

#include "core/error.hpp"

namespace thresher {

/// The database engine does not notice a changed byte inside a value, and a changed count could mark good
/// mail. So the rows of the models carry checksums.
inline std::int64_t checksum_of(std::string_view bytes, std::uint64_t seed) {
  return static_cast<std::int64_t>(XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed));
}

/// Throws that the stored model is damaged, unless `intact`.
inline void require_intact(bool intact) {
  if (!intact) {
    throw Error(Fault::bad_data,
                "the stored model is damaged: `thresher retrain`, or else `thresher restore` a backup");
  }
}

}  // namespace thresher
