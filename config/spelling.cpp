#include "config/spelling.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

namespace thresher {
namespace {

std::string_view last_level(std::string_view key) {
  return key.substr(key.rfind('.') + 1);
}

// Two letters that have changed places take two edits, but are one slip.
std::size_t slips_between(std::string_view word, std::string_view candidate) {
  const std::size_t edits = edit_distance(word, candidate);
  return edits == 2 && std::ranges::is_permutation(word, candidate) ? 1 : edits;
}

}  // namespace

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

std::optional<std::string> likely_meant(std::string_view word, std::span<const std::string> candidates) {
  std::optional<std::string> best;
  std::size_t best_distance = std::max<std::size_t>(2, last_level(word).size() / 2) + 1;
  for (const std::string& candidate : candidates) {
    const std::size_t distance =
        std::min(slips_between(word, candidate), edit_distance(last_level(word), last_level(candidate)) + 2);
    if (distance < best_distance) {
      best = candidate;
      best_distance = distance;
    }
  }
  return best;
}

}  // namespace thresher
