#include <gtest/gtest.h>

#include "tests/core/classify/made_up_mail.hpp"

namespace thresher {
namespace {

class Origin : public testing::Test, public MadeUpMail {
 protected:
  static Extraction arriving(const std::string& body, const std::string& client, const std::string& from = "",
                             const std::string& results = "") {
    const Envelope envelope{.sender = "list@example.test",
                            .client = {.address = parse_ip_address(client), .helo = "a.example.test"}};
    const std::string headers = "Authentication-Results: mx; " + results + "\nFrom: " + from + "\n\n";
    return extract_features(
        parse_message(headers + body),
        {.key = HashKey{7}, .authserv_id = "mx", .envelope = client.empty() ? nullptr : &envelope});
  }
  void teach(Label label, int count, const std::string& client, const std::string& from = "",
             const std::string& results = "", const std::string& user = "") {
    std::vector<Lesson> made(count);
    for (Lesson& lesson : made) {
      const std::string body = text(std::string(name_of(label)));
      lesson = {.user = user, .label = label, .features = arriving(body, client, from, results).features};
    }
    model.teach(made);
  }
  Judgement judged(const Extraction& mail, const std::vector<std::string>& users = {}) const {
    return model.judged(mail.features, users, {.claim = mail.claim});
  }
  Judgement judged_from(const std::string& from, const std::string& results,
                        const std::vector<std::string>& users = {}) const {
    return judged(arriving(neutral, "", from, results), users);
  }

  MemoryModel model = trained();
  const std::string neutral = text("other");
};

TEST_F(Origin, MerelyHavingOneSaysNothingThoughOnlySpamHadOne) {
  teach(Label::spam, 100, "192.0.2.1", "", "dkim=none");
  EXPECT_NEAR(judged(arriving(neutral, "192.0.2.1", "", "dkim=none")).score,
              judged(arriving(neutral, "")).score, 1e-4);
}

TEST_F(Origin, WhatBothLabelsShareSaysNothingThoughSpamHadItMoreOften) {
  teach(Label::spam, 200, "192.0.2.1");
  teach(Label::ham, 10, "192.0.2.1");
  EXPECT_NEAR(judged(arriving(neutral, "192.0.2.1")).score, judged(arriving(neutral, "")).score, 1e-2);
}

TEST_F(Origin, ABadNetworkCountsTheSameUnderAnyPadding) {
  teach(Label::spam, 60, "192.0.2.1");
  teach(Label::ham, 60, "198.51.100.1");
  const auto effect = [&](const std::string& body) {
    return judged(arriving(body, "192.0.2.77")).score - judged(arriving(body, "198.51.100.77")).score;
  };
  EXPECT_GT(effect(neutral), 0.5);
  EXPECT_NEAR(effect(neutral + text("ham", 1000)), effect(neutral), 1e-3);
}

TEST_F(Origin, AGoodRecordCountsForProvenMailAndAgainstUnproven) {
  teach(Label::ham, 10, "", "ann@bank.example", "dmarc=pass");
  EXPECT_LT(judged_from("ann@bank.example", "dmarc=pass").adjustment.reputation, -5);
  EXPECT_EQ(judged_from("bob@bank.example", "dmarc=pass").adjustment.reputation, 0);
  for (const char* from : {"ann@bank.example", "bob@bank.example"}) {
    EXPECT_GT(judged_from(from, "dkim=none").adjustment.reputation, 3);
    EXPECT_TRUE(judged_from(from, "dkim=none").is_forged);
  }
  EXPECT_FALSE(judged_from("ann@bank.example", "").is_forged);
  EXPECT_FALSE(judged_from("cy@other.example", "dkim=none").is_forged);
  EXPECT_TRUE(judged_from("cy@other.example", "dmarc=fail").is_forged);

  teach(Label::ham, 1, "", "ann@bank.example", "dkim=none");
  EXPECT_FALSE(judged_from("ann@bank.example", "dkim=none").is_forged);
}

TEST_F(Origin, AForgerNeitherGainsNorSpoilsAUsersTrust) {
  model.teach(
      {{.user = "pat", .features = arriving(text("spam"), "", "ann@bank.example", "dmarc=pass").features}});
  teach(Label::ham, 10, "", "ann@bank.example", "dmarc=pass");
  const Adjustment before = judged_from("ann@bank.example", "dmarc=pass", {"pat"}).adjustment;
  ASSERT_LT(before.own_lessons, 0);
  for (const char* results : {"dmarc=fail", "dkim=none"})
    EXPECT_EQ(judged_from("ann@bank.example", results, {"pat"}).adjustment.own_lessons, 0);

  teach(Label::spam, 1, "", "ann@bank.example", "dmarc=fail", "pat");
  const Adjustment after = judged_from("ann@bank.example", "dmarc=pass", {"pat"}).adjustment;
  EXPECT_NEAR(after.total(), before.total(), 0.5);
}

TEST_F(Origin, ARecordEarnsNothingWithAUserWhoHasJunkedTheSender) {
  teach(Label::ham, 30, "", "news@shop.example", "dmarc=pass");
  teach(Label::spam, 1, "", "news@shop.example", "dmarc=pass", "pat");
  EXPECT_EQ(judged_from("news@shop.example", "dmarc=pass", {"pat"}).adjustment.reputation, 0);
  EXPECT_LT(judged_from("news@shop.example", "dmarc=pass", {"sam"}).adjustment.reputation, -3);
}

}  // namespace
}  // namespace thresher
