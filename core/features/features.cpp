#include "core/features/features.hpp"

#include <algorithm>
#include <cstring>

#include "core/bytes.hpp"

namespace thresher {
namespace {

// What comes before the ids in the stored form.
struct Preamble {
  std::array<std::uint16_t, kGroupCount - 1> starts;  // The first group always starts at 0.
  FeatureId sender;
};
static_assert(std::has_unique_object_representations_v<Preamble>);

}  // namespace

std::string encode_features(const Features& features) {
  Preamble preamble{.sender = features.sender};
  std::ranges::copy(std::span(features.starts).subspan(1), preamble.starts.begin());
  return std::string(bytes_of(std::array{preamble})).append(bytes_of(features.ids));
}

Features decode_features(std::string_view bytes) {
  Preamble preamble{};
  if (bytes.size() < sizeof preamble) throw Error(Fault::bad_data, "a stored list of features is too short");
  std::memcpy(&preamble, bytes.data(), sizeof preamble);
  Features features{.ids = array_from<FeatureId>(bytes.substr(sizeof preamble)), .sender = preamble.sender};
  std::ranges::copy(preamble.starts, features.starts.begin() + 1);
  if (!std::ranges::is_sorted(features.starts) || features.starts.back() > features.ids.size()) {
    throw Error(Fault::bad_data, "a stored list of features is damaged");
  }
  return features;
}

}  // namespace thresher
