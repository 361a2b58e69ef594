#include "core/mail/body_hash.hpp"

#include <xxhash.h>

#include <algorithm>
#include <array>
#include <bit>

#include "core/text/lanes.hpp"
#include "core/text/sum_bytes.hpp"

namespace thresher {
namespace {

constexpr bool survives_delivery(char c) {
  return static_cast<unsigned char>(c) > '!' && c != '>';
}

// Copies the bytes that survive delivery, and returns how many. `out` has room for all of `bytes`.
// Against a plain loop, this saves 2% of the time for an average message, and 6% for a newsletter.
std::size_t copy_surviving(std::string_view bytes, char* out) {
  using Words = std::array<std::uint64_t, 2>;
  std::size_t size = 0;
  for (; bytes.size() >= sizeof(Lanes); bytes.remove_prefix(sizeof(Lanes))) {
    const Lanes lanes = load_lanes(bytes.data());
    const auto words = std::bit_cast<Words>(lanes);
    const auto kept = std::bit_cast<Words>(((lanes < 0) | (lanes > '!')) & (lanes != '>'));
#pragma GCC unroll 16
    for (std::size_t i = 0; i < sizeof(Lanes); ++i) {
      out[size] = static_cast<char>(words[i / 8] >> i % 8 * 8);
      size += kept[i / 8] >> i % 8 * 8 & 1;
    }
  }
  return std::ranges::copy_if(bytes, out + size, survives_delivery).out - out;
}

// How many bytes from `first` on hold `wanted` that survive delivery.
template <class Iterator>
std::size_t span_of(Iterator first, Iterator last, std::size_t wanted) {
  Iterator at = first;
  for (; at != last && wanted > 0; ++at) wanted -= survives_delivery(*at) ? 1 : 0;
  return at - first;
}

}  // namespace

std::uint64_t hash_text(std::string_view text, std::uint64_t hash) {
  std::array<char, 2048> block;
  while (!text.empty()) {
    // Each block is filled with surviving bytes, so that added bytes do not change where blocks end.
    std::size_t size = 0;
    while (size < block.size() && !text.empty()) {
      const std::string_view piece = text.substr(0, block.size() - size);
      size += copy_surviving(piece, block.data() + size);
      text.remove_prefix(piece.size());
    }
    if (size > 0) hash = XXH3_64bits_withSeed(block.data(), size, hash);
  }
  return hash;
}

std::uint64_t hash_attachment(std::string_view encoded, std::uint64_t hash) {
  constexpr std::size_t kSampled = 1024;
  constexpr std::size_t kBlock = 256;
  hash += sum_bytes<kBlock>(encoded, [](char c) { return survives_delivery(c); });
  hash += sum_bytes<kBlock>(encoded, [](char c) { return survives_delivery(c) ? c : '\0'; }) << 32;
  hash = hash_text(encoded.substr(0, span_of(encoded.begin(), encoded.end(), kSampled)), hash);
  return hash_text(encoded.substr(encoded.size() - span_of(encoded.rbegin(), encoded.rend(), kSampled)),
                   hash);
}

}  // namespace thresher
