#include "core/similarity/clusters.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <numeric>

namespace thresher {
namespace {

// Near-copies agree in all three bins of some band, and other texts almost never do.
constexpr std::size_t kBandBins = 3;
constexpr std::size_t kBands = kSketchBins / kBandBins;
constexpr std::uint32_t kBandMixer = 0x9E3779B1;

std::uint32_t band_key(const Sketch& sketch, std::size_t band) {
  // Short texts leave many bins empty, and would all agree in those, so a band takes the next filled bins.
  std::uint32_t key = 0;
  for (std::size_t step = 0, taken = 0; step < kSketchBins && taken < kBandBins; ++step) {
    if (const auto value = sketch.bins[(band * kBandBins + step) % kSketchBins]; value != 0) {
      key = key * kBandMixer + value;
      ++taken;
    }
  }
  return key;
}

// For each band and sketch, the first sketch that agrees with it there. Only one band is indexed at a time.
std::array<std::vector<std::uint32_t>, kBands> find_candidates(std::span<const Sketch> sketches) {
  std::array<std::vector<std::uint32_t>, kBands> bands;
  for (auto& band : bands) band.reserve(sketches.size());
  for (const Sketch& sketch : sketches) {
    for (std::size_t band = 0; band < kBands; ++band) bands[band].push_back(band_key(sketch, band));
  }
  boost::unordered_flat_map<std::uint32_t, std::uint32_t> first_with_key(sketches.size());
  for (auto& band : bands) {
    first_with_key.clear();
    for (std::uint32_t i = 0; i < band.size(); ++i)
      band[i] = first_with_key.try_emplace(band[i], i).first->second;
  }
  return bands;
}

}  // namespace

std::vector<std::size_t> cluster(std::span<const Sketch> sketches) {
  const auto candidates = find_candidates(sketches);
  std::vector<std::size_t> leaders(sketches.size());
  std::iota(leaders.begin(), leaders.end(), 0);
  for (std::size_t i = 0; i < sketches.size(); ++i) {
    for (const auto& band : candidates) {
      const std::size_t leader = leaders[band[i]];
      if (leader < leaders[i] && are_near_copies(sketches[i], sketches[leader])) leaders[i] = leader;
    }
  }
  return leaders;
}

}  // namespace thresher
