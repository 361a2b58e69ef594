#include "core/sent/sent_record.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "core/features/collector.hpp"

namespace thresher {
namespace {

using std::chrono::days;

constexpr Time kFirstSending{days(20'000)};

// Each day, the user writes this many messages, each to somebody new.
SentRecord record_of_writing(int day_count, int each_day) {
  SentRecord record;
  for (int number = 0; number < day_count * each_day; ++number) {
    const std::string name = std::to_string(number);
    record.add(
        {.time = kFirstSending + days(number / each_day), .id = name, .recipients = {name + "@example.net"}},
        HashKey{});
  }
  return record;
}

bool has_correspondent(const SentRecord& record, int number) {
  return std::ranges::binary_search(record.correspondents,
                                    feature_id(std::to_string(number) + "@example.net", HashKey{}), {},
                                    &SentEntry::hash);
}

TEST(SentRecord, KeepsTheNewestWithinItsCaps) {
  const SentRecord record = record_of_writing(11, 200);
  EXPECT_EQ(record.correspondents.size(), 2000U);
  EXPECT_EQ(record.messages.size(), 1000U);
  EXPECT_FALSE(has_correspondent(record, 199));
  EXPECT_TRUE(has_correspondent(record, 200));
}

TEST(SentRecord, MessageIdsExpireBeforeCorrespondents) {
  SentRecord record = record_of_writing(100, 1);
  record.expire(days(60), kFirstSending + days(99));
  EXPECT_EQ(record.correspondents.size(), 60U);
  EXPECT_EQ(record.messages.size(), 7U);
}

TEST(SentRecord, ShrinksToItsShareOfTheBudgetByDroppingTheOldest) {
  SentRecord record = record_of_writing(100, 1);
  record.shrink_to(160);
  EXPECT_EQ(record.correspondents.size() * sizeof(SentEntry) + record.messages.size() * sizeof(MessageEntry),
            160U);
  EXPECT_TRUE(has_correspondent(record, 89));
  EXPECT_FALSE(has_correspondent(record, 88));
}

}  // namespace
}  // namespace thresher
