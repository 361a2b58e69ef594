#include "core/similarity/sketch.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <limits>
#include <numeric>

#include "core/similarity/shingles.hpp"

namespace thresher {
namespace {

// Two copies that each have one word in twenty changed share about 0.73.
constexpr double kNearCopyResemblance = 0.55;
constexpr int kFewestSharedOpeningShingles = 2;

std::uint16_t fingerprint_of(std::uint64_t hash) {
  return std::max<std::uint16_t>(1, static_cast<std::uint16_t>(hash));
}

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

std::optional<Sketch> sketch_of(std::string_view text, HashKey key) {
  constexpr auto kNoHash = std::numeric_limits<std::uint64_t>::max();
  std::array<std::uint64_t, kSketchBins> least{};
  least.fill(kNoHash);
  Sketch sketch;
  ShingleSplitter shingles(text, key);
  std::size_t count = 0;
  for (; count + kShingleWords <= kMostSketchWords; ++count) {
    const auto shingle = shingles.next();
    if (!shingle) break;
    if (count < sketch.opening.size()) sketch.opening[count] = fingerprint_of(shingle->hash);
    std::uint64_t& bin = least[(shingle->hash >> 16) % kSketchBins];
    bin = std::min(bin, shingle->hash);
  }
  if (count + kShingleWords <= kFewestSketchWords) return std::nullopt;
  std::ranges::transform(least, sketch.bins.begin(),
                         [](std::uint64_t hash) { return hash == kNoHash ? 0 : fingerprint_of(hash); });
  return sketch;
}

double resemblance(const Sketch& one, const Sketch& other) {
  int equal = 0;
  int both_empty = 0;
  for (std::size_t bin = 0; bin < kSketchBins; ++bin) {
    equal += static_cast<int>(one.bins[bin] == other.bins[bin]);
    both_empty += static_cast<int>((one.bins[bin] | other.bins[bin]) == 0);
  }
  const int shared = equal - both_empty;
  const int in_either = static_cast<int>(kSketchBins) - both_empty;
  return shared == 0 ? 0 : 2.0 * shared / (in_either + shared);
}

bool are_near_copies(const Sketch& one, const Sketch& other) {
  const auto opens_other = [&](std::uint16_t shingle) {
    return shingle != 0 && std::ranges::find(other.opening, shingle) != other.opening.end();
  };
  return resemblance(one, other) >= kNearCopyResemblance &&
         std::ranges::count_if(one.opening, opens_other) >= kFewestSharedOpeningShingles;
}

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
