#pragma once

#include <array>
#include <bitset>
#include <string_view>

#include "core/features/features.hpp"

namespace thresher {

/// A kind of feature. bench_ablation leaves out each family in turn, to measure what it is worth.
///
/// To add a family, add it here and at the same place in `kFamilies`, in the group of the part of the message
/// that it comes from. Then call `out.add(Family::NAME, "prefix:", value)` from one of the files that
/// sources.hpp names, and `thresher tokens FILE` shows its features. Old lessons simply lack them. Lessons
/// keep only hashes and cannot be converted, so a feature whose meaning changes needs a new prefix.
enum class Family : std::uint8_t {
  client,
  envelope,
  authentication,
  route,
  addresses,
  header_words,
  header_layout,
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
    {"client", Group::origin},
    {"envelope", Group::origin},
    {"authentication", Group::origin},
    {"route", Group::route},
    {"addresses", Group::headers},
    {"header_words", Group::headers},
    {"header_layout", Group::headers},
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

static_assert(kFamilies.size() == static_cast<std::size_t>(Family::style) + 1, "each family needs a row");

using FamilySet = std::bitset<kFamilies.size()>;

}  // namespace thresher
