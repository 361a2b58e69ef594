#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "core/features/extract.hpp"

namespace thresher {

/// The hash of a feature's name. Never 0.
FeatureId feature_id(std::string_view name, HashKey key);

/// Gathers the features of one message, each once, so that repeating a word cannot outvote the rest.
class Collector {
 public:
  /// No group gets more, so that none can crowd out another.
  static constexpr std::size_t kMostInAGroup = 1200;
  /// Each piece of a name is cut to this many bytes.
  static constexpr std::size_t kLongestPiece = 80;

  Collector(HashKey key, FamilySet left_out);

  /// Adds the feature whose name is the pieces put together.
  template <class... Pieces>
  void add(Family family, const Pieces&... pieces) {
    if (names_.size() < used_ + sizeof...(pieces) * kLongestPiece) names_.resize(2 * names_.size());
    char* end = names_.data() + used_;
    ((end = append(end, pieces)), ...);
    keep_if_new(family, end - (names_.data() + used_));
  }

  /// Call once, last.
  Extraction finish();

 private:
  struct Found {
    FeatureId id;
    Extraction::Place place;
    Group group;
  };

  static char* append(char* end, std::string_view piece) { return end + piece.copy(end, kLongestPiece); }
  void keep_if_new(Family family, std::size_t size);

  HashKey key_;
  FamilySet left_out_;
  std::string names_;
  std::size_t used_ = 0;  ///< Of `names_`.
  std::vector<Found> found_;
  std::size_t count_ = 0;  ///< Of `found_`.
  std::array<std::uint16_t, kGroupCount> group_sizes_{};
  std::array<FeatureId, 8192> seen_{};  ///< A hash set, in which 0 marks a free slot.
  static_assert(kGroupCount * kMostInAGroup < std::tuple_size_v<decltype(seen_)>);
};

}  // namespace thresher
