#pragma once

#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

namespace thresher {

/// Texts are compared on this many of their first bytes.
inline constexpr std::size_t kMostComparedBytes = 256 << 10;
/// Shorter runs of words turn up in unrelated texts.
inline constexpr std::size_t kFewestPassageWords = 6;

struct SharedText {
  double share = 0;                   ///< Of the first text's words, those that the passages account for.
  double share_of_other = 0;          ///< Likewise of the other text's.
  std::vector<std::string> passages;  ///< As the other text has them, in its order and each on one line.
};

/// Finds the passages that other texts have in common with one text. Safe for several threads.
class PassageFinder {
 public:
  explicit PassageFinder(std::string_view text);

  bool has_enough_words() const;
  SharedText shared_with(std::string_view other) const;

 private:
  std::vector<std::uint64_t> in_order_;
  std::unordered_set<std::uint64_t> shingles_;
};

}  // namespace thresher
