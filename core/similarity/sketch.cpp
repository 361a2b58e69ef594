#include "core/similarity/sketch.hpp"

#include <algorithm>
#include <limits>

#include "core/similarity/shingles.hpp"

namespace thresher {
namespace {

// Two copies that each have one word in twenty changed share about 0.73.
constexpr double kNearCopyResemblance = 0.55;
constexpr int kFewestSharedOpeningShingles = 2;

std::uint16_t fingerprint_of(std::uint64_t hash) {
  return std::max<std::uint16_t>(1, static_cast<std::uint16_t>(hash));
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

}  // namespace thresher
