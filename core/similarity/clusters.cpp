#include "core/similarity/clusters.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <numeric>

namespace thresher {
namespace {

// Near-copies agree in all three bins of some band, and other texts almost never do.
constexpr std::size_t kBandBins = 3;
constexpr std::size_t kBands = kSketchBins / kBandBins;

std::uint64_t band_key(const Sketch& sketch, std::size_t band) {
  // Short texts leave many gaps, in which they would all agree, so a band takes the next filled bins.
  std::uint64_t key = 0;
  for (std::size_t step = 0, taken = 0; step < kSketchBins && taken < kBandBins; ++step) {
    if (const auto value = sketch.bins[(band * kBandBins + step) % kSketchBins]; value != 0) {
      key = key << 16 | value;
      ++taken;
    }
  }
  return key;
}

// For each sketch and band, the first sketch that agrees with it there.
std::vector<std::array<std::uint32_t, kBands>> find_candidates(std::span<const Sketch> sketches) {
  std::vector<std::array<std::uint32_t, kBands>> candidates(sketches.size());
  boost::unordered_flat_map<std::uint64_t, std::uint32_t> first_with_key(sketches.size());
  for (std::size_t band = 0; band < kBands; ++band) {
    first_with_key.clear();
    for (std::uint32_t i = 0; i < sketches.size(); ++i) {
      candidates[i][band] = first_with_key.try_emplace(band_key(sketches[i], band), i).first->second;
    }
  }
  return candidates;
}

}  // namespace

std::vector<std::size_t> cluster(std::span<const Sketch> sketches) {
  const auto candidates = find_candidates(sketches);
  std::vector<std::size_t> leaders(sketches.size());
  std::iota(leaders.begin(), leaders.end(), 0);
  for (std::size_t i = 0; i < sketches.size(); ++i) {
    for (const std::uint32_t candidate : candidates[i]) {
      const std::size_t leader = leaders[candidate];
      if (leader < leaders[i] && are_near_copies(sketches[i], sketches[leader])) leaders[i] = leader;
    }
  }
  return leaders;
}

}  // namespace thresher
