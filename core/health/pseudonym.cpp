#include "core/health/pseudonym.hpp"

#include <fmt/core.h>

#include <bit>

namespace thresher {
namespace {

struct SipState {
  std::uint64_t a, b, c, d;

  void mix(int rounds) {
    for (int round = 0; round < rounds; ++round) {
      a += b;
      c += d;
      b = std::rotl(b, 13) ^ a;
      d = std::rotl(d, 16) ^ c;
      a = std::rotl(a, 32) + d;
      c += b;
      b = std::rotl(b, 17) ^ c;
      d = std::rotl(d, 21) ^ a;
      c = std::rotl(c, 32);
    }
  }

  void absorb(std::uint64_t word) {
    d ^= word;
    mix(2);
    a ^= word;
  }
};

std::uint64_t little_endian_word(std::string_view bytes) {
  std::uint64_t word = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i)
    word |= std::uint64_t{static_cast<unsigned char>(bytes[i])} << (8 * i);
  return word;
}

}  // namespace

std::uint64_t sip_hash(std::uint64_t first_key, std::uint64_t second_key, std::string_view bytes) {
  SipState state{first_key ^ 0x736f6d6570736575, second_key ^ 0x646f72616e646f6d,
                 first_key ^ 0x6c7967656e657261, second_key ^ 0x7465646279746573};
  const std::uint64_t length = bytes.size();
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) state.absorb(little_endian_word(bytes.substr(0, 8)));
  state.absorb(little_endian_word(bytes) | length << 56);
  state.c ^= 0xff;
  state.mix(4);
  return state.a ^ state.b ^ state.c ^ state.d;
}

std::string pseudonym_of(std::string_view user, HashKey key) {
  return fmt::format("{:012x}", sip_hash(static_cast<std::uint64_t>(key), 0, user) >> 16);
}

}  // namespace thresher
