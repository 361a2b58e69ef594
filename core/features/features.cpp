#include "core/features/features.hpp"

#include <algorithm>
#include <cstring>

#include "core/bytes.hpp"

namespace thresher {
namespace {

// What comes before the ids in the stored form.
struct Preamble {
  std::array<std::uint16_t, kGroupCount> starts;
  FeatureId sender;
};
static_assert(std::has_unique_object_representations_v<Preamble>);

}  // namespace

std::string encode_features(const Features& features) {
  std::string bytes(bytes_of(std::array{Preamble{features.starts, features.sender}}));
  return bytes.append(bytes_of(features.ids));
}

Features decode_features(std::string_view bytes) {
  Preamble preamble{};
  if (bytes.size() < sizeof preamble) throw Error(Fault::bad_data, "a stored list of features is too short");
  std::memcpy(&preamble, bytes.data(), sizeof preamble);
  Features features{array_from<FeatureId>(bytes.substr(sizeof preamble)), preamble.starts, preamble.sender};
  if (features.starts.front() != 0 || !std::ranges::is_sorted(features.starts) ||
      features.starts.back() > features.ids.size()) {
    throw Error(Fault::bad_data, "a stored list of features is damaged");
  }
  return features;
}

}  // namespace thresher
