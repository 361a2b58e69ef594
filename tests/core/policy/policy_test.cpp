#include "core/policy/policy.hpp"

#include <gmock/gmock.h>

#include "core/policy/address_pattern.hpp"
#include "tests/support/failure.hpp"

namespace thresher {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(AddressPattern, HasOneFormHoweverItIsWritten) {
  for (const char* address : {"ann@xn--bcher-kva.example", " <Ann+News@BÜCHER.example.> "})
    EXPECT_EQ(parse_address_pattern(address), "ann@xn--bcher-kva.example");
  for (const char* domain :
       {"Shop.Example", "@shop.example", "*@shop.example", ".shop.example", "*@*.shop.example"})
    EXPECT_EQ(parse_address_pattern(domain), "shop.example");
  EXPECT_THAT(patterns_matching("Ann+x@News.Straße.example"),
              ElementsAre("ann@news.xn--strae-oqa.example", "news.xn--strae-oqa.example",
                          "xn--strae-oqa.example", "example"));
}

TEST(AddressPattern, AnythingElseIsRefusedByName) {
  for (const std::string text :
       {"", "*", "ann@", "Ann <ann@shop.example>", "a*@shop.example", "shop..example", "a@b@shop.example",
        "a@x.example,b@x.example", "https://shop.example"})
    EXPECT_THAT(failure_of([&] { parse_address_pattern(text); }), HasSubstr('"' + text + '"'));
}

class Recipients : public testing::Test {
 protected:
  void add(const Policy& policy) { policies[policy.name] = policy; }
  Policy policy_for(const std::vector<std::string>& addresses) const {
    std::vector<Addressee> addressees;
    addressees.reserve(addresses.size());
    for (const std::string& address : addresses)
      addressees.push_back({address, address == "alias@one.test" ? "pat@two.test" : address});
    return mildest_policy(addressees, policies, site);
  }

  Policy site{.reject_above = 1000, .subject_tag = "[SPAM]"};
  Policies policies;
};

TEST_F(Recipients, TheMostSpecificPolicyApplies) {
  for (const char* name : {"two.test", "one.test", "pat@two.test", "alias@one.test"}) {
    add({.name = name});
    EXPECT_EQ(policy_for({"alias@one.test"}).name, name);
  }
  EXPECT_EQ(policy_for({"Sam+x@sub.One.test"}).name, "one.test");
  EXPECT_EQ(policy_for({"sam@anyone.test"}).name, "");
}

TEST_F(Recipients, SeveralGetTheMildestOfEachInAnyOrder) {
  add({.name = "lax@one.test", .thresholds = {.bad = 5000}, .quarantine_above = 9000});
  add({.name = "open@one.test", .filter = false});
  for (const Policy& policy :
       {policy_for({"lax@one.test", "sam@one.test"}), policy_for({"sam@one.test", "lax@one.test"})}) {
    EXPECT_EQ(policy.name, "lax@one.test");
    EXPECT_EQ(policy.thresholds.bad, 5000);
    EXPECT_EQ(policy.reject_above, std::nullopt);
    EXPECT_EQ(policy.quarantine_above, 9000);
    EXPECT_EQ(policy.subject_tag, "");
  }
  const Policy open = policy_for({"sam@one.test", "open@one.test", "lax@one.test"});
  EXPECT_FALSE(open.filter);
  EXPECT_EQ(open.name, "open@one.test");
}

TEST_F(Recipients, PostmasterAndAbuseAreNeverRefusedOrHeld) {
  site.quarantine_above = 1;
  for (const char* address : {"Postmaster", "postmaster@one.test", "ABUSE+x@one.test"}) {
    const Policy policy = policy_for({"sam@one.test", address});
    EXPECT_FALSE(policy.reject_above || policy.quarantine_above) << address;
    EXPECT_EQ(policy.subject_tag, "[SPAM]");
  }
  EXPECT_EQ(policy_for({"abuser@one.test"}).reject_above, 1000);
}

}  // namespace
}  // namespace thresher
