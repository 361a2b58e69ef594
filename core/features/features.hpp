#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace thresher {

/// A keyed hash, uniform in all its bits.
using FeatureId = std::uint32_t;

/// Stored with the lessons. A release refuses those of any other version, since hashes cannot be converted.
inline constexpr int kFeatureVersion = 1;

/// The perceptron scales each group of features on its own, so that twenty headers cannot outvote the text.
enum class Group : std::uint8_t { origin, route, headers, title, structure, pairs, words };
inline constexpr std::size_t kGroupCount = 7;

/// The origin group holds what our own server knows, which older mail and exported files may lack. So it is
/// divided into sections, each opened by a feature with one of these ids. That feature's counts tell how many
/// lessons had the section at all. The values are stored.
enum class Section : FeatureId { client = 1, envelope, authentication };

constexpr bool opens_section(FeatureId id) {
  return id <= static_cast<FeatureId>(Section::authentication);
}

/// What the classifier knows of a message. Each feature occurs once.
struct Features {
  std::vector<FeatureId> ids;  ///< Group after group.
  /// Where each group begins in `ids`. By default, all ids are in the last group.
  std::array<std::uint16_t, kGroupCount> starts{};
  /// The address in From, or 0. Only a user's personal record reads it.
  FeatureId sender = 0;

  std::size_t start_of(Group group) const { return starts[static_cast<std::size_t>(group)]; }
  std::size_t end_of(Group group) const {
    return group == Group::words ? ids.size() : starts[static_cast<std::size_t>(group) + 1];
  }

  bool operator==(const Features&) const = default;
};

/// The groups that come from the message itself: all but the origin.
inline constexpr std::array kContentGroups{Group::route,     Group::headers, Group::title,
                                           Group::structure, Group::pairs,   Group::words};

std::string encode_features(const Features& features);
/// Throws on bytes that `encode_features` did not write.
Features decode_features(std::string_view bytes);

}  // namespace thresher
