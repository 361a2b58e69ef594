#include "core/features/collector.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/features/id_set.hpp"

namespace thresher {

FeatureId feature_id(std::string_view name, HashKey key) {
  const auto hash = XXH3_64bits_withSeed(name.data(), name.size(), static_cast<std::uint64_t>(key));
  return std::max<FeatureId>(hash >> 32, 1);
}

FeatureCollector::FeatureCollector(HashKey key, FamilySet left_out) : key_(key), left_out_(left_out) {
  constexpr std::size_t kUsualFeatures = 1024;
  constexpr std::size_t kUsualNameBytes = 12;
  names_.resize(kUsualFeatures * kUsualNameBytes);
  features_.reserve(kUsualFeatures);
}

void FeatureCollector::open_section(Section section, Family family, std::string_view name) {
  if (left_out_[static_cast<std::size_t>(family)]) return;
  add(family, name);
  features_.back().id = static_cast<FeatureId>(section);
}

// Returns how many features each group has left.
std::array<std::uint16_t, kGroupCount> FeatureCollector::drop_repeats() {
  for (Feature& feature : features_) {
    const auto [start, size, family] = feature.name;
    if (feature.id == 0) feature.id = feature_id({names_.data() + start, size}, key_);
  }
  IdSet seen(features_.size());
  std::array<std::uint16_t, kGroupCount> sizes{};
  std::size_t kept = 0;
  for (const Feature feature : features_) {
    std::uint16_t& group_size = sizes[feature.group()];
    if (group_size == kMaxPerGroup) continue;
    const int is_new = seen.insert(feature.id) ? 1 : 0;
    features_[kept] = feature;
    kept += is_new;
    group_size += is_new;
  }
  features_.resize(kept);
  return sizes;
}

Extraction FeatureCollector::finish() {
  Extraction extraction;
  Features& features = extraction.features;
  const auto sizes = drop_repeats();
  std::exclusive_scan(sizes.begin(), sizes.end(), features.starts.begin(), 0);
  features.ids.resize(features_.size());
  extraction.name_spans.resize(features_.size());
  auto next = features.starts;
  for (const Feature& feature : features_) {
    const std::size_t index = next[feature.group()]++;
    features.ids[index] = feature.id;
    extraction.name_spans[index] = feature.name;
  }
  names_.resize(used_);
  extraction.names = std::move(names_);
  return extraction;
}

}  // namespace thresher
