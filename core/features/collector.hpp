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
class FeatureCollector {
 public:
  /// Each group has its own limit, so that none can crowd out another.
  static constexpr std::size_t kMaxPerGroup = 1200;
  /// Each piece of a name is cut to this many bytes.
  static constexpr std::size_t kMaxPieceBytes = 80;

  FeatureCollector(HashKey key, FamilySet left_out);

  /// Adds the feature whose name is the pieces put together.
  template <class... Pieces>
  void add(Family family, const Pieces&... pieces) {
    if (left_out_[static_cast<std::size_t>(family)]) return;
    if (names_.size() < used_ + sizeof...(pieces) * kMaxPieceBytes) names_.resize(2 * names_.size());
    char* end = names_.data() + used_;
    ((end = append(end, pieces)), ...);
    const auto size = static_cast<std::uint16_t>(end - (names_.data() + used_));
    // Filled in place, since the processor stalls on copying a struct whose small members were just written.
    features_.emplace_back().name = {used_, size, family};
    used_ += size;
  }

  /// The id that `add` gives the feature with these pieces.
  template <class... Pieces>
  FeatureId id_of(const Pieces&... pieces) const {
    std::string name;
    (name.append(std::string_view(pieces).substr(0, kMaxPieceBytes)), ...);
    return feature_id(name, key_);
  }

  /// Adds the feature that opens a section of the origin group.
  void open_section(Section section, Family family, std::string_view name);

  /// Call once, last.
  Extraction finish();

 private:
  struct Feature {
    FeatureId id = 0;
    Extraction::NameSpan name;

    std::size_t group() const { return static_cast<std::size_t>(traits_of(name.family).group); }
  };

  static char* append(char* end, std::string_view piece) { return end + piece.copy(end, kMaxPieceBytes); }
  std::array<std::uint16_t, kGroupCount> drop_repeats();

  HashKey key_;
  FamilySet left_out_;
  std::string names_;
  std::uint32_t used_ = 0;         ///< How many bytes of `names_` are filled.
  std::vector<Feature> features_;  ///< Until `finish`, it has repeats, and only sections have ids.
};

}  // namespace thresher
