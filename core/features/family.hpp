#pragma once

#include <array>
#include <bitset>
#include <string_view>

#include "core/features/features.hpp"

namespace thresher {

/// A kind of feature. bench_ablation leaves out each family in turn, to measure what it is worth.
///
/// To add a family, add it here and to `kFamilies`, and call `out.add(Family::NAME, "prefix:", value)` from
/// one of the functions in sources.hpp. `thresher tokens FILE` then shows its features. If existing features
/// change their meaning, also raise `kFeatureVersion`.
enum class Family : std::uint8_t {
  route,
  addresses,
  header_words,
  header_layout,
  authentication,
  subject,
  sender_grams,
  parts,
  links,
  markup,
  pairs,
  words,
  punctuation,
  style,
};

struct FamilyTraits {
  std::string_view name;
  Group group;
};

/// In the order of `Family`.
inline constexpr auto kFamilies = std::to_array<FamilyTraits>({
    {"route", Group::route},
    {"addresses", Group::headers},
    {"header_words", Group::headers},
    {"header_layout", Group::headers},
    {"authentication", Group::headers},
    {"subject", Group::title},
    {"sender_grams", Group::title},
    {"parts", Group::structure},
    {"links", Group::structure},
    {"markup", Group::structure},
    {"pairs", Group::pairs},
    {"words", Group::words},
    {"punctuation", Group::words},
    {"style", Group::words},
});

using FamilySet = std::bitset<kFamilies.size()>;

}  // namespace thresher
