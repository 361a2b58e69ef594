#pragma once

#include <array>
#include <bitset>
#include <string_view>

#include "core/features/features.hpp"
#include "core/features/topic.hpp"

namespace thresher {

/// A kind of feature. bench_ablation leaves out each family in turn, to measure what it is worth.
///
/// To add a family, add it here and at the same place in `kFamilies`, in the group of the part of the message
/// that it comes from. Then call `out.add(Family::NAME, "prefix:", value)` from one of the files that
/// sources.hpp names, and `thresher tokens FILE` shows its features. Give its prefix a phrase in
/// core/explain/plain_words.cpp. Old lessons simply lack them. Lessons keep only hashes and cannot be
/// converted, so a feature whose meaning changes needs a new prefix.
enum class Family : std::uint8_t {
  client,
  envelope,
  authentication,
  route,
  addresses,
  recipients,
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
  Topic topic;
};

/// In the order of `Family`.
inline constexpr auto kFamilies = std::to_array<FamilyTraits>({
    {"client", Group::origin, Topic::route},
    {"envelope", Group::origin, Topic::sender},
    {"authentication", Group::origin, Topic::sender},
    {"route", Group::route, Topic::route},
    {"addresses", Group::headers, Topic::sender},
    {"recipients", Group::headers, Topic::form},
    {"header_words", Group::headers, Topic::form},
    {"header_layout", Group::headers, Topic::form},
    {"subject", Group::title, Topic::subject},
    {"sender_grams", Group::title, Topic::sender},
    {"parts", Group::structure, Topic::form},
    {"links", Group::structure, Topic::links},
    {"markup", Group::structure, Topic::form},
    {"pairs", Group::pairs, Topic::text},
    {"words", Group::words, Topic::text},
    {"punctuation", Group::words, Topic::text},
    {"style", Group::words, Topic::text},
});

static_assert(kFamilies.size() == static_cast<std::size_t>(Family::style) + 1, "each family needs a row");

constexpr const FamilyTraits& traits_of(Family family) {
  return kFamilies[static_cast<std::size_t>(family)];
}

using FamilySet = std::bitset<kFamilies.size()>;

}  // namespace thresher
