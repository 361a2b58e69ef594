#include "core/health/pseudonym.hpp"

#include <gmock/gmock.h>

namespace thresher {
namespace {

TEST(Pseudonym, SipHashGivesThePublishedAnswers) {
  constexpr std::uint64_t kFirstKey = 0x0706050403020100;
  constexpr std::uint64_t kSecondKey = 0x0f0e0d0c0b0a0908;
  std::string bytes;
  EXPECT_EQ(sip_hash(kFirstKey, kSecondKey, bytes), 0x726fdb47dd0e0e31);
  for (char byte = 0; byte < 15; ++byte) bytes += byte;
  EXPECT_EQ(sip_hash(kFirstKey, kSecondKey, bytes), 0xa129ca6149be45e5);
}

TEST(Pseudonym, DependsOnTheUserAndOnTheKey) {
  const std::string pats = pseudonym_of("pat", HashKey{1});
  EXPECT_THAT(pats, testing::MatchesRegex("[0-9a-f]{12}"));
  EXPECT_NE(pats, pseudonym_of("pam", HashKey{1}));
  EXPECT_NE(pats, pseudonym_of("pat", HashKey{2}));
}

}  // namespace
}  // namespace thresher
