#include "core/similarity/passages.hpp"

#include <algorithm>
#include <span>

#include "core/similarity/shingles.hpp"
#include "core/text/ascii.hpp"

namespace thresher {
namespace {

constexpr std::size_t kFewestPassageShingles = kFewestPassageWords - kShingleWords + 1;

// The share of a text's words that lie in one of the `shared` shingles.
double share_covered(std::span<const std::uint64_t> shingles,
                     const std::unordered_set<std::uint64_t>& shared) {
  std::size_t covered = 0;
  std::size_t covered_until = 0;
  for (std::size_t at = 0; at < shingles.size(); ++at) {
    if (!shared.contains(shingles[at])) continue;
    covered += at + kShingleWords - std::max(at, covered_until);
    covered_until = at + kShingleWords;
  }
  return static_cast<double>(covered) / static_cast<double>(shingles.size() + kShingleWords - 1);
}

}  // namespace

PassageFinder::PassageFinder(std::string_view text) {
  ShingleSplitter shingles(text, HashKey{});
  while (const auto shingle = shingles.next()) in_order_.push_back(shingle->hash);
  shingles_.insert(in_order_.begin(), in_order_.end());
}

bool PassageFinder::has_enough_words() const {
  return in_order_.size() >= kFewestPassageShingles;
}

SharedText PassageFinder::shared_with(std::string_view other) const {
  SharedText shared;
  std::vector<std::uint64_t> others;
  std::unordered_set<std::uint64_t> in_passages;
  std::vector<Shingle> run;
  const auto end_run = [&] {
    if (run.size() >= kFewestPassageShingles) {
      for (const Shingle& shingle : run) in_passages.insert(shingle.hash);
      ascii::append_flowed({run.front().text.begin(), run.back().text.end()}, shared.passages.emplace_back());
    }
    run.clear();
  };
  ShingleSplitter shingles(other, HashKey{});
  while (const auto shingle = shingles.next()) {
    others.push_back(shingle->hash);
    if (shingles_.contains(shingle->hash)) {
      run.push_back(*shingle);
    } else {
      end_run();
    }
  }
  end_run();
  if (shared.passages.empty()) return shared;
  shared.share = share_covered(in_order_, in_passages);
  shared.share_of_other = share_covered(others, in_passages);
  return shared;
}

}  // namespace thresher
