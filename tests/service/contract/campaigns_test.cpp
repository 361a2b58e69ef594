#include "service/history/campaigns.hpp"

#include <gmock/gmock.h>

#include "core/error.hpp"
#include "platform/clock.hpp"
#include "service/history/search.hpp"
#include "service/scanning/filter.hpp"
#include "service/upkeep/prune.hpp"
#include "tests/service/contract/database.hpp"
#include "tests/service/contract/lessons.hpp"
#include "tests/support/made_up_text.hpp"

namespace thresher {
namespace {

// History holds three copies of one text, two of another, a lone text, and a note too short to compare.
class Campaigns : public OnEachDatabase {
 protected:
  static std::string copy_of(int text, const std::string& sender, const std::string& name) {
    return "From: " + sender + "\nSubject: For " + name + "\n\nDear " + name + ", " + made_up_text(text, 80);
  }

  Campaigns() {
    settings.database = location;
    Filter filter(settings);
    for (const std::string& message :
         {copy_of(1, "a@x.example", "Ann"), copy_of(2, "c@x.example", "Ann"),
          copy_of(1, "b@x.example", "Bob"), copy_of(1, "b@x.example", "Cy"), copy_of(2, "c@x.example", "Bob"),
          copy_of(3, "d@x.example", "Ann"), std::string("Subject: Hi\n\nHello")}) {
      ids.push_back(filter.scan(message, {}).id);
    }
  }

  std::vector<Campaign> list(const CampaignQuery& query = {}) {
    return list_campaigns(store, query).campaigns;
  }

  Settings settings;
  std::vector<ScanId> ids;
};

RUN_ON_EACH_DATABASE(Campaigns);

TEST_P(Campaigns, AreListedLargestFirstWithTheirSenders) {
  const auto campaigns = list();
  ASSERT_EQ(campaigns.size(), 2);
  EXPECT_THAT(campaigns[0].members, testing::ElementsAre(ids[0], ids[2], ids[3]));
  EXPECT_EQ(campaigns[0].subject, "For Ann");
  EXPECT_EQ(campaigns[0].senders.at(0).sender, "b@x.example");
  EXPECT_EQ(campaigns[0].distinct_senders, 2);
  EXPECT_EQ(list({.fewest_messages = 3}).size(), 1);
  EXPECT_EQ(list({.mixed_only = true}).size(), 0);
  EXPECT_EQ(list({.since = now() + Duration(60)}).size(), 0);
}

TEST_P(Campaigns, AreLabelledWholeThroughAnyMemberAndCanBeRelabelled) {
  EXPECT_EQ(label_campaign(store, campaign_of(store, ids[2]), Label::spam, "", now()).learnt, 3);
  EXPECT_THAT(list()[0].by_label, testing::ElementsAre(0, 3));
  EXPECT_THAT(list()[1].by_label, testing::ElementsAre(0, 0));
  EXPECT_EQ(label_campaign(store, campaign_of(store, ids[0]), Label::ham, "", now()).relabelled, 3);
  EXPECT_EQ(stored_model(store).summary.totals, (Totals{.ham = 3, .spam = 0}));
  EXPECT_THROW(campaign_of(store, ScanId{5}), Error);
}

TEST_P(Campaigns, KeepTheirPagesWhileMailComesIn) {
  const CampaignPage first = list_campaigns(store, {.limit = 1});
  for (const char* name : {"Di", "Ed"}) Filter(settings).scan(copy_of(2, "c@x.example", name), {});
  const CampaignPage second = list_campaigns(store, {.before = first.next, .limit = 1});
  EXPECT_EQ(first.total, 2);
  EXPECT_EQ(second.campaigns.at(0).members.front(), ids[1]);
  EXPECT_FALSE(second.next);
}

TEST_P(Campaigns, AreFoundFromANewCopy) {
  const auto similar = similar_scans(store, parse_message(copy_of(2, "e@x.example", "Bob")), 10);
  ASSERT_EQ(similar.size(), 2);
  EXPECT_EQ(similar[0].scan.id, ids[4]);
  EXPECT_EQ(similar[0].resemblance, 1);
}

TEST_P(Campaigns, ExpireWithHistory) {
  expire_history(store, settings, now() + settings.keep_history + Duration(60));
  EXPECT_EQ(list().size(), 0);
}

}  // namespace
}  // namespace thresher
