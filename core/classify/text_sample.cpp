#include "core/classify/text_sample.hpp"

#include <algorithm>

#include "core/classify/tuning.hpp"

namespace thresher {

std::vector<std::size_t> text_sample(const Features& features, std::size_t size) {
  const std::size_t text_start = features.start_of(Group::pairs);
  const bool is_short = features.ids.size() - text_start < kTuning.shortest_text;
  const std::size_t first = is_short ? features.end_of(Group::origin) : text_start;
  const auto is_lower = [&](std::size_t one, std::size_t other) {
    return features.ids[one] < features.ids[other];
  };
  // A heap with the highest of the sample on top.
  std::vector<std::size_t> places;
  places.reserve(size + 1);
  for (std::size_t place = first; size > 0 && place < features.ids.size(); ++place) {
    if (places.size() == size && !is_lower(place, places.front())) continue;
    places.push_back(place);
    std::ranges::push_heap(places, is_lower);
    if (places.size() <= size) continue;
    std::ranges::pop_heap(places, is_lower);
    places.pop_back();
  }
  return places;
}

std::vector<FeatureId> sampled_ids(const Features& features, std::size_t size) {
  std::vector<FeatureId> ids;
  for (const std::size_t place : text_sample(features, size)) ids.push_back(features.ids[place]);
  std::ranges::sort(ids);
  return ids;
}

}  // namespace thresher
