#include "core/features/collector.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace thresher {

FeatureId feature_id(std::string_view name, HashKey key) {
  const auto hash = XXH3_64bits_withSeed(name.data(), name.size(), static_cast<std::uint64_t>(key));
  return std::max<FeatureId>(hash >> 32, 1);
}

Collector::Collector(HashKey key, FamilySet left_out) : key_(key), left_out_(left_out) {
  constexpr std::size_t kUsualFeatures = 768;
  constexpr std::size_t kUsualNameBytes = 12;
  names_.resize(kUsualFeatures * kUsualNameBytes);
  found_.resize(kUsualFeatures);
}

void Collector::keep_if_new(Family family, std::size_t size) {
  const Group group = kFamilies[static_cast<std::size_t>(family)].group;
  std::uint16_t& group_size = group_sizes_[static_cast<std::size_t>(group)];
  if (left_out_[static_cast<std::size_t>(family)] || group_size == kMostInAGroup) return;

  const FeatureId id = feature_id({names_.data() + used_, size}, key_);
  // Stops at a free slot or at the id itself.
  std::size_t slot = id % seen_.size();
  while (std::min(seen_[slot], seen_[slot] ^ id) != 0) slot = (slot + 1) % seen_.size();
  // Whether a word is new cannot be predicted, so it is written down either way and only then counted.
  const bool is_new = std::exchange(seen_[slot], id) == 0;
  if (count_ == found_.size()) found_.resize(2 * count_);
  found_[count_] = {id, {static_cast<std::uint32_t>(used_), static_cast<std::uint32_t>(size)}, group};
  count_ += is_new;
  group_size += is_new;
  used_ += is_new * size;
}

Extraction Collector::finish() {
  found_.resize(count_);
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
