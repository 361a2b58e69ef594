#include "core/features/extract.hpp"

#include <gmock/gmock.h>

#include <set>

#include "core/error.hpp"
#include "core/features/collector.hpp"
#include "core/features/shapes.hpp"

namespace thresher {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Not;

constexpr HashKey kKey{42};

Extraction extracted(const std::string& bytes, const FeatureContext& context = {.key = kKey}) {
  return extract_features(parse_message(bytes), context);
}

std::vector<std::string> names_of(const std::string& bytes, const FeatureContext& context = {.key = kKey}) {
  const Extraction extraction = extracted(bytes, context);
  std::vector<std::string> names(extraction.features.ids.size());
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = extraction.name(i);
  return names;
}

const std::string kOffer =
    "From: Ann <ann@shop.example>\nTo: bob@example.test, cy@example.test\nSubject: Big sale\n\n"
    "Dear friend, save $1,250 NOW!!! Save, save.\n";
const std::string kRelay =
    "Received: from pc.shop.example ([192.0.2.7]) by out.shop.example with ESMTPA id 4F2; 1 Jan 2027 10:00 "
    "+0000\n";
const std::string kOwnHop =
    "Received: from out.shop.example (mail.shop.example [198.51.100.9]) by mx.example.test with ESMTPS id "
    "77\n";
const std::string kLmtp =
    "Return-Path: <ann@shop.example>\nDelivered-To: bob@example.test\n"
    "Received: from mx.example.test ([127.0.0.1]) by imap.example.test with LMTP id x1\n";

TEST(Features, NameTheWordsAndTheirStyle) {
  EXPECT_THAT(names_of(kRelay + kOffer),
              IsSupersetOf({"friend", "dear friend", "greeting:dear friend", "capitals:now", "number:$9,999",
                            "signs:!!! ", "subject:sale", "from:shop.example", "recipients:2",
                            "received:192.0.2", "received:shop.example", "hops:1"}));
}

TEST(Features, OccurOnceEachAndDependOnTheKey) {
  const auto ids = extracted(kOffer).features.ids;
  EXPECT_EQ(std::set(ids.begin(), ids.end()).size(), ids.size());
  EXPECT_NE(extracted(kOffer, {.key = HashKey{43}}).features.ids, ids);
}

const Envelope kEnvelope{
    .sender = "ann@shop.example",
    .client = {parse_ip_address("198.51.100.9"), "mail.shop.example", "out.shop.example", true}};

TEST(Features, NameTheConnection) {
  EXPECT_THAT(
      names_of(kRelay + kOffer, {.envelope = &kEnvelope}),
      IsSupersetOf({"client:198.51.100.9", "client network:198.51.100.0/24", "client name:shop.example",
                    "helo:shop.example", "helo and client name:same domain", "tls:yes",
                    "envelope:shop.example", "envelope and from:same domain"}));
  const Envelope bare{.client = {parse_ip_address("2001:db8:1:2::9"), "unknown", "[192.0.2.1]"}};
  EXPECT_THAT(names_of(kOffer, {.envelope = &bare}),
              IsSupersetOf({"client:2001:db8:1:2::/64", "client network:2001:db8:1::/48", "client name:none",
                            "helo:an address", "tls:no", "envelope:none"}));
}

TEST(Features, AreTheSameAtTheMilterAndInAMailbox) {
  const std::string stamp = "X-Thresher: ham\n";
  const std::string reinjected =
      "Received: from localhost ([127.0.0.1]) by mx.example.test (Postfix) with ESMTP id 78\n";
  const std::vector<std::string> deliveries{
      kLmtp + kOwnHop,
      "Return-Path: <ann@shop.example>\nX-Original-To: b@example.test\nDelivered-To: b@example.test\n" +
          kOwnHop,
      kLmtp + reinjected +
          "Received: from mx.example.test ([127.0.0.1]) by localhost (amavisd-new) with ESMTP id z\n" +
          kOwnHop,
      kLmtp + kRelay + "DKIM-Signature: d=example.test\n" + stamp + kOwnHop,
      stamp + "Return-Path: <ann@shop.example>\n" + kOwnHop,
      kLmtp + "X-Spam-Flag: YES\nX-Some-New-Filter: junk\nReceived-SPF: pass\n" + kOwnHop +
          "Message-Id: <1@mx.example.test>\nDate: 1 Jan 2027 10:00 +0000\nStatus: RO\nX-Mozilla-Status: "
          "0001\n"};
  const std::string bounce = "Return-Path: <>\n" + kRelay + kRelay + kOffer;
  const std::string fetched = kLmtp + kRelay + kOffer;
  for (const std::string& sent : {kOffer, kRelay + kOffer, bounce, fetched}) {
    for (const std::string& delivery : deliveries) {
      EXPECT_EQ(names_of(delivery + sent), names_of(sent, {.key = kKey, .envelope = &kEnvelope}))
          << delivery + sent;
    }
  }
}

TEST(Features, IgnoreASpamTagInTheSubject) {
  EXPECT_EQ(names_of("Subject: ***SPAM*** hello\n\nhi"), names_of("Subject: hello\n\nhi"));
}

TEST(Features, ExistForMailWithoutWords) {
  EXPECT_THAT(
      names_of("Content-Type: application/zip; name=a.ZIP\nContent-Transfer-Encoding: base64\n\nAAAA\n"),
      IsSupersetOf({"part:application/zip", "file:.zip", "length:0"}));
}

TEST(Features, TrustOnlyOurOwnAuthenticationResults) {
  const std::string message =
      "Authentication-Results: MX.example.test; dkim=fail (bad) header.d=x; SPF=Pass\n"
      "Authentication-Results: mx.example.test.evil; dmarc=pass\n" +
      kOffer;
  const auto names = names_of(message, {.key = kKey, .authserv_id = "mx.example.test"});
  EXPECT_THAT(names, IsSupersetOf({"our authentication:dkim=fail", "our authentication:spf=pass",
                                   "unproven domain:shop.example"}));
  EXPECT_THAT(names, Not(Contains(HasSubstr("dmarc"))));
  EXPECT_EQ(names_of(message), names_of(kOffer));
}

TEST(Features, NoticeHiddenTextAndMisleadingLinks) {
  const auto names = names_of(
      "Content-Type: text/html\n\n<a href='http://evil.example/login'>https://bank.example</a>"
      "<div style='display:none'>meeting agenda</div>");
  EXPECT_THAT(names, IsSupersetOf({"link:evil.example", "link text:names another host", "hidden text:8"}));
  EXPECT_THAT(names, Not(Contains("agenda")));
}

TEST(Features, LeaveOutTrackingCodesAndSignatures) {
  const auto with_code = [](const std::string& code) {
    return names_of("DKIM-Signature: v=1; d=shop.example; b=" + code + "\nARC-Seal: b=" + code +
                    "\nSubject: Hi\n\nSee https://t.example/c/" + code + " and " + code + "\n");
  };
  EXPECT_EQ(with_code("a8f3k2m9x7q1z5"), with_code("p0o9i8u7y6t5r4"));
  EXPECT_THAT(with_code("a8f3k2m9x7q1z5"), Contains("signer:shop.example"));
}

TEST(Features, AFloodOfHeadersLeavesRoomForTheText) {
  std::string message;
  for (int i = 0; i < 400; ++i)
    message += "Cc: a" + std::to_string(i) + "@h" + std::to_string(i) + ".example\n";
  message += "\ncasino";
  for (int i = 0; i < 20000; ++i) message += " w" + std::to_string(i);
  EXPECT_THAT(names_of(message), Contains("casino"));
  EXPECT_LT(names_of(message).size(), 3 * FeatureCollector::kMaxPerGroup);
}

TEST(Features, FillerOfAnyLengthDoesNotHideWhatFollowsIt) {
  for (const int words : {1000, 5000, 200'000}) {
    std::string text = "Subject: hello\n\n";
    for (int i = 0; i < words; ++i) text += "meadow ";
    for (int i = 0; i < 20; ++i) text += "casino ";
    EXPECT_THAT(names_of(text), IsSupersetOf({"casino", "limit:words"})) << words;
  }
}

TEST(Features, AFamilyCanBeLeftOut) {
  const auto left_out = FamilySet().set(static_cast<std::size_t>(Family::pairs));
  const auto names = names_of(kOffer, {.key = kKey, .left_out = left_out});
  EXPECT_THAT(names, Contains("friend"));
  EXPECT_THAT(names, Not(Contains("dear friend")));
}

TEST(Features, SurviveStorageAndRefuseDamage) {
  const Features features = extracted(kOffer).features;
  const std::string bytes = encode_features(features);
  EXPECT_EQ(decode_features(bytes), features);
  for (const std::size_t size : {0, 15, 20, 21}) EXPECT_THROW(decode_features(bytes.substr(0, size)), Error);
}

TEST(Features, TellDomainsApartUnderACountrysSecondLevel) {
  EXPECT_EQ(domain_of("www.bank.co.uk"), "bank.co.uk");
  EXPECT_EQ(domain_of("evil.com.au"), "evil.com.au");
  EXPECT_EQ(domain_of("co.uk"), "co.uk");
  EXPECT_EQ(domain_of("mx.bank.de"), "bank.de");
  EXPECT_EQ(domain_of("mx.co.com"), "co.com");
}

}  // namespace
}  // namespace thresher
