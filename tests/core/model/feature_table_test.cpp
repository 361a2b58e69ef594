#include "core/model/feature_table.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>

namespace thresher {
namespace {

TEST(FeatureTable, AgreesWithAMapThroughAnyChangesAndGrowth) {
  std::mt19937 random(1);
  std::vector<FeatureId> ids{0, 1, 0xffffffff, 0xfffffffe};
  while (ids.size() < 30'000) ids.push_back(random());
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  std::map<FeatureId, Entry> expected;
  FeatureTable table;
  for (int round = 0; round < 8; ++round) {
    std::vector<Entry> changes;
    for (const FeatureId id : ids) {
      if (random() % 3 != 0) continue;
      changes.push_back(
          {id, static_cast<std::uint32_t>(random() % 2), static_cast<std::uint32_t>(random() % 2), 1.5});
      expected[id] = changes.back();
      if (changes.back().spam + changes.back().ham == 0) expected.erase(id);
    }
    table.put(changes);
    ASSERT_EQ(table.size(), expected.size());
    for (const Entry& entry : table.lookup(ids)) {
      ASSERT_EQ(entry, expected.contains(entry.id) ? expected[entry.id] : Entry{entry.id});
    }
  }
  EXPECT_GT(table.bits(), kFewestBucketBits);
}

TEST(FeatureTable, ChangingACopyLeavesTheOriginal) {
  FeatureTable original;
  original.put(std::vector<Entry>{{7, 1, 0, 0}});
  FeatureTable copy = original;
  copy.put(std::vector<Entry>{{7, 2, 0, 0}});
  EXPECT_EQ(original.lookup(std::vector<FeatureId>{7})[0].spam, 1);
}

}  // namespace
}  // namespace thresher
