#include "core/features/features.hpp"

#include "core/bytes.hpp"

namespace thresher {

std::string encode_features(const Features& features) {
  return std::string(bytes_of(features.ids));
}

Features decode_features(std::string_view bytes) {
  return {.ids = array_from<FeatureId>(bytes)};
}

}  // namespace thresher
