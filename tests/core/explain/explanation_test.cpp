#include "core/explain/explanation.hpp"

#include <gmock/gmock.h>

#include <map>

#include "tests/core/classify/made_up_mail.hpp"

namespace thresher {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

class Explaining : public testing::Test, public MadeUpMail {
 protected:
  Extraction letter(const std::string& from, const std::string& topic, const std::string& link) {
    const std::string bytes = "Received: from " + from + ".example ([192.0.2.1]) by mx\nFrom: " + from +
                              "@example.test\nSubject: " + text(topic, 3) + "\n\n" + text(topic) +
                              " http://" + link;
    return extract_features(parse_message(bytes), {.key = HashKey{7}});
  }
  void SetUp() override {
    std::vector<Lesson> taught;
    for (int i = 0; i < 30; ++i) {
      taught.push_back(
          {.label = Label::spam, .features = letter("dealer", "spam", "pills.example").features});
      taught.push_back({.label = Label::ham, .features = letter("friend", "ham", "club.example").features});
    }
    model.teach(taught);
  }

  MemoryModel model;
};

TEST_F(Explaining, TotalsAddUpToTheScoreAndExamplesPointTheirWay) {
  model.teach(
      {{.user = "pat", .label = Label::spam, .features = letter("friend", "ham", "club.example").features}});
  for (int i = 0; i < 16; ++i) {
    const Extraction mail = letter(i % 2 == 0 ? "friend" : "dealer", i / 2 % 2 == 0 ? "ham" : "spam",
                                   i / 4 % 2 == 0 ? "club.example" : "pills.example");
    const Judgement judgement = model.judged(mail.features, {"pat"});
    const double score = i < 8 ? judgement.score : -0.1;
    double sum = 0;
    for (const TopicTotal& total : topic_totals(judgement, mail, score)) {
      sum += total.weight;
      for (const NamedReason& example : total.examples) EXPECT_GT(example.weight * total.weight, 0);
    }
    EXPECT_NEAR(sum, score, 1e-3);
  }
}

TEST_F(Explaining, EachSignCountsUnderItsTopic) {
  const Extraction mail = letter("friend", "spam", "pills.example");
  const Judgement judgement = model.judged(mail.features);
  std::map<std::string_view, Explanation::Total> totals;
  for (auto& total :
       explanation_of(judgement.verdict, topic_totals(judgement, mail, judgement.score), "").totals)
    totals[total.topic.key] = total;
  EXPECT_GT(totals["text"].weight, 0);
  EXPECT_LT(totals["sender"].weight, 0);
  EXPECT_LT(totals["route"].weight, 0);
  EXPECT_THAT(totals["links"].examples, Contains("a link to pills.example"));
}

TEST_F(Explaining, TheStrongestReasonsComeFirst) {
  const Extraction mail = letter("dealer", "spam", "pills.example");
  const Judgement judgement = model.judged(mail.features);
  const auto all = strongest_reasons(judgement, mail, mail.features.ids.size());
  EXPECT_TRUE(std::ranges::is_sorted(all, std::greater{}, [](auto each) { return std::abs(each.weight); }));
  const auto three = strongest_reasons(judgement, mail, 3);
  ASSERT_EQ(three.size(), 3U);
  EXPECT_EQ(three[2].feature, all[2].feature);
}

TEST(Explanation, TheSentenceNamesWhatSpokeMostOnEachSide) {
  const std::vector<TopicTotal> totals{{Topic::sender, -2}, {Topic::route, -0.2}, {Topic::subject, 1},
                                       {Topic::text, 3},    {Topic::links, 4},    {Topic::baseline, 5}};
  EXPECT_EQ(explanation_of(Verdict::spam, totals, "").sentence,
            "It was judged to be spam, mainly because of its links and its text, in spite of its sender.");
  EXPECT_THAT(explanation_of(Verdict::unsure, totals, "").sentence,
              HasSubstr("What spoke for it was its sender."));
  EXPECT_EQ(explanation_of(Verdict::ham, totals, "it is a reply").sentence,
            "It counts as good mail, whatever it says: it is a reply.");
}

TEST(Explanation, NoExampleSpeaksAgainstItsTotal) {
  const TopicTotal of_first_release{Topic::undivided, -3, {{"lunch", -0.4}, {"prize", 0.3}}};
  EXPECT_THAT(explanation_of(Verdict::ham, {of_first_release}, "").totals.at(0).examples,
              testing::ElementsAre("\"lunch\""));
}

TEST(Explanation, RoundedTotalsStillAddUp) {
  const auto totals = rounded_totals(
      {{Topic::sender, 1.004}, {Topic::route, 0.004}, {Topic::text, 3.004}, {Topic::links, -0.496}}, 3.516);
  ASSERT_EQ(totals.size(), 3U);
  EXPECT_DOUBLE_EQ(totals[0].weight, 1);
  EXPECT_DOUBLE_EQ(totals[1].weight, 3.02);
  EXPECT_DOUBLE_EQ(totals[2].weight, -0.5);
}

TEST(Explanation, EveryKindOfFeatureHasPlainWords) {
  const Envelope envelope{.sender = "a@shop.example",
                          .client = {parse_ip_address("192.0.2.1"), "a.example", "b.example"}};
  const Extraction mail = extract_features(
      parse_message(
          "Authentication-Results: mx; dkim=pass header.d=shop.example\nReceived: from a by b\n"
          "From: Ann <ann@shop.example>\nTo: b@c.example\nCc: d@c.example\nReply-To: e@c.example\n"
          "Subject: {hi}\nX-Mailer: Post\nContent-Type: text/html\n\n<font size=7 color=red>WIN $5 now!"
          "<a href='http://x.example/p'>http://y.example</a><img src='http://x.example'><p hidden>z"),
      {.authserv_id = "mx", .envelope = &envelope});
  for (std::size_t i = 0; i < mail.features.ids.size(); ++i) {
    if (opens_section(mail.features.ids[i])) continue;  // These have no vote.
    EXPECT_THAT(in_plain_words(mail.name(i)), Not(HasSubstr(" in the header "))) << mail.name(i);
  }
  EXPECT_EQ(in_plain_words("link:ru"), "a link to a site that ends in \"ru\"");
  EXPECT_EQ(in_plain_words("link:shop.example"), "a link to shop.example");
  EXPECT_EQ(in_plain_words("precedence:{0}"), "\"{0}\" in the header precedence");
}

}  // namespace
}  // namespace thresher
