#pragma once

#include <cstddef>

namespace thresher {

// These bound what is recorded about a message. Text beyond any of them is still read.
inline constexpr std::size_t kMaxHeaders = 1000;
inline constexpr std::size_t kMaxHeaderBytes = std::size_t{64} << 10;
inline constexpr std::size_t kMaxParts = 1000;
inline constexpr std::size_t kMaxPartDepth = 50;
inline constexpr std::size_t kMaxLinks = 1000;

/// The longest that we keep of a URL, a link's text, a file name, a media type and the like.
inline constexpr std::size_t kMaxLabelLength = 256;

/// Only this many of the innermost boundaries are recognised when more follows them on their line.
inline constexpr std::size_t kMaxLooseBoundaries = 8;

/// How much of an attached text file is read.
inline constexpr std::size_t kMaxAttachedTextBytes = std::size_t{64} << 10;

}  // namespace thresher
