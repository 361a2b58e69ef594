#include "core/features/collector.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <numeric>

namespace thresher {

FeatureId feature_id(std::string_view name, HashKey key) {
  const auto hash = XXH3_64bits_withSeed(name.data(), name.size(), static_cast<std::uint64_t>(key));
  return std::max<FeatureId>(hash >> 32, 1);
}

Collector::Collector(HashKey key, FamilySet left_out) : key_(key), left_out_(left_out) {
  constexpr std::size_t kUsualFeatures = 768;
  constexpr std::size_t kUsualNameBytes = 12;
  names_.resize(kUsualFeatures * kUsualNameBytes);
  found_.reserve(kUsualFeatures);
}

void Collector::keep_if_new(Family family, std::size_t size) {
  const Group group = kFamilies[static_cast<std::size_t>(family)].group;
  std::uint16_t& group_size = group_sizes_[static_cast<std::size_t>(group)];
  if (left_out_[static_cast<std::size_t>(family)] || group_size == kMostInAGroup) return;

  const FeatureId id = feature_id({names_.data() + used_, size}, key_);
  std::size_t slot = id % seen_.size();
  for (; seen_[slot] != 0; slot = (slot + 1) % seen_.size()) {
    if (seen_[slot] == id) return;
  }
  seen_[slot] = id;
  found_.push_back({id, {static_cast<std::uint32_t>(used_), static_cast<std::uint32_t>(size)}, group});
  used_ += size;
  ++group_size;
}

Extraction Collector::finish() {
  Extraction extraction;
  Features& features = extraction.features;
  std::exclusive_scan(group_sizes_.begin(), group_sizes_.end(), features.starts.begin(), 0);
  features.ids.resize(found_.size());
  extraction.places.resize(found_.size());
  auto next = features.starts;
  for (const Found& feature : found_) {
    const std::size_t index = next[static_cast<std::size_t>(feature.group)]++;
    features.ids[index] = feature.id;
    extraction.places[index] = feature.place;
  }
  names_.resize(used_);
  extraction.names = std::move(names_);
  return extraction;
}

}  // namespace thresher
