#include <gmock/gmock.h>

#include "core/categories/categorise.hpp"
#include "core/categories/name.hpp"
#include "core/categories/topic_features.hpp"
#include "tests/support/failure.hpp"
#include "tests/support/made_up_text.hpp"

namespace thresher {
namespace {

using testing::HasSubstr;

class Categories : public testing::Test {
 protected:
  static std::vector<FeatureId> features(const std::string& text) {
    return topic_features({.text = text}, HashKey{1});
  }

  void teach(const std::string& category, const std::string& text) {
    tally.add({category, features(text)});
    table.put(tally.take_changes(table).records);
  }
  std::optional<CategoryChoice> choose(const std::string& text, const CategoryThresholds& thresholds = {}) {
    return categorise(table, tally.categories(), features(text), thresholds);
  }
  void teach_three() {
    teach("Work", "the budget meeting is on monday");
    teach("Home", "the garden party is on sunday");
    teach("Bills", "the invoice payment is overdue now");
  }

  CategoryTally tally{{}};
  CategoryTable table;
};

TEST_F(Categories, GiveNoAnswerUntilTaughtAndNoWinnerAlone) {
  EXPECT_FALSE(choose("budget"));
  teach("Work", "budget");
  EXPECT_EQ(choose("budget")->category, "unknown");
}

TEST_F(Categories, FollowTheWords) {
  teach_three();
  EXPECT_EQ(choose("about the budget meeting")->category, "Work");
  EXPECT_EQ(choose("garden party")->category, "Home");
  EXPECT_EQ(choose("your invoice payment")->category, "Bills");
}

TEST_F(Categories, AreUnknownWithoutEvidenceOrInATie) {
  teach_three();
  EXPECT_EQ(choose("zebra crossing")->category, "unknown");
  EXPECT_EQ(choose("budget garden")->category, "unknown");
}

TEST_F(Categories, EachHaveTheirOwnThreshold) {
  teach_three();
  const CategoryThresholds strict_work{.by_name = {{"work", 1000}}};
  EXPECT_EQ(choose("budget meeting", strict_work)->category, "unknown");
  EXPECT_EQ(choose("budget meeting", strict_work)->best, "Work");
  EXPECT_EQ(choose("garden party", strict_work)->category, "Home");
}

TEST_F(Categories, DoNotFavourTheOneWithMoreMail) {
  for (int i = 0; i < 200; ++i) teach("Big", "hello there " + made_up_text(i, 6));
  for (int i = 0; i < 3; ++i) teach("Small", "hello there garden " + made_up_text(1000 + i, 5));
  EXPECT_EQ(choose("hello there garden " + made_up_text(5, 1))->category, "Small");
}

TEST_F(Categories, AreLimitedInNumber) {
  for (std::size_t i = 0; i < kMostCategories; ++i) tally.add({"c" + std::to_string(i), {}});
  EXPECT_THAT(failure_of([&] { tally.add({"more", {}}); }), HasSubstr("250 already"));
}

TEST(CategoryNames, AreSafeInAHeader) {
  EXPECT_NO_THROW(require_category_name("Lists.debian-devel_2"));
  for (const char* name : {"", "a b", "a\r\nBcc: x", "a\"", "a;b", "../a", "-a", "Büro", "UNKNOWN"}) {
    EXPECT_THAT(failure_of([&] { require_category_name(name); }), HasSubstr("cannot name a category"))
        << name;
  }
  EXPECT_THROW(require_category_name(std::string(kLongestCategoryName + 1, 'a')), Error);
}

}  // namespace
}  // namespace thresher
