#include "core/origin/authentication.hpp"

#include <gmock/gmock.h>

namespace thresher {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

Authentication checked(const std::string& headers, const Envelope* envelope = nullptr) {
  const Message message = parse_message(headers + "From: ann@news.shop.example\n\nHello\n");
  return authentication_of(trace_of(message, envelope, {}), "shop.example", "MX.example.test");
}

std::string ours(const std::string& results) {
  return "Authentication-Results: mx.example.test; " + results + "\n";
}

std::vector<std::string> checks_in(const std::string& headers, const Envelope* envelope = nullptr) {
  std::vector<std::string> checks;
  for (const auto& check : checked(headers, envelope).checks)
    checks.push_back(check.method + "=" + check.result + " " + check.domain);
  return checks;
}

TEST(AuthenticationResults, AreReadInEveryFormOfTheStandard) {
  for (const std::string value :
       {"mx.example.test; dkim=pass header.d=shop.example",
        "mx.example.test/7E279119;\n dkim=pass (2048-bit key; unprotected) header.d=mail.shop.example",
        "(a; (b)) \"MX.Example.Test\" 1 ; DKIM / 1 = Pass reason=\"a; b\" header.d = \"Shop.Example\";",
        "mx.example.test;dkim=pass header.i=@shop.example header.b=ab/c+d=="}) {
    EXPECT_THAT(checks_in("Authentication-Results: " + value + "\n"), ElementsAre("dkim=pass shop.example"))
        << value;
  }
  EXPECT_THAT(checks_in(ours("none")), IsEmpty());
  EXPECT_THAT(checks_in("Authentication-Results: mx.example.test.evil; dmarc=pass\n"), IsEmpty());
}

TEST(AuthenticationResults, CannotBeForgedThroughWhatTheyQuote) {
  for (const std::string results :
       {R"(spf=fail smtp.mailfrom="x;dkim=pass ;dmarc=pass "@evil.example)",
        R"(spf=fail smtp.mailfrom="x\";dmarc=pass a=\""@evil.example)",
        R"(spf=fail (of "x\); dmarc=pass" is not allowed) smtp.mailfrom=evil.example)",
        "spf=fail smtp.mailfrom==?utf-8?q?x=3Bdmarc=3Dpass_?=@evil.example"}) {
    EXPECT_THAT(checks_in(ours(results)), ElementsAre("spf=fail evil.example")) << results;
  }
}

// The results are as OpenDMARC, rspamd and OpenDKIM write them for this input.
TEST(AuthenticationResults, ProveNothingIfTheSenderCouldHaveWrittenPartOfThem) {
  const std::vector<std::pair<Envelope, std::string>> cases{
      {{.sender = R"("a@shop.example x"@evil.example)"},
       ours(R"(spf=pass smtp.mailfrom=shop.example x"@evil.example)")},
      {{.client = {.address = parse_ip_address("192.0.2.9"), .helo = "x;dkim=pass header.d=shop.example"}},
       ours("spf=none smtp.helo=x;dkim=pass header.d=shop.example") + ours("dkim=none")},
      {{.sender = R"x("a); dmarc=pass ((("@evil.example)x"},
       ours(R"x(spf=none (domain of "a); dmarc=pass (((@evil.example" has no SPF policy); dmarc=fail)x")},
      {{.sender = "a@evil.example"},
       ours("dkim=pass header.d=evil.example header.i=;dkim=pass header.d=shop.example x=@evil.example") +
           "DKIM-Signature: d=evil.example; "
           "i==3Bdkim=3Dpass=20header.d=3Dshop.example=20x=3D@evil.example\n"}};
  for (const auto& [envelope, headers] : cases) {
    EXPECT_EQ(checked(headers, &envelope).proof, Proof::unproven) << headers;
    EXPECT_THAT(checks_in(headers, &envelope), ElementsAre("results=doubtful ")) << headers;
  }
  EXPECT_EQ(checked(ours("dmarc=fail") + cases[0].second, &cases[0].first).proof, Proof::failed);
}

TEST(AuthenticationResults, CountWithUnusualButHarmlessSenders) {
  const std::string headers = ours("dkim=pass header.d=shop.example") +
                              "DKIM-Signature: d = shop.example ; i=ann=3Dhome.example@shop.example; b=a b\n";
  for (const char* sender : {R"("Ann Lee"@shop.example)", "SRS0=a+b/=c=shop.example=ann@relay.example"}) {
    const Envelope envelope{.sender = sender,
                            .client = {.address = parse_ip_address("192.0.2.9"), .helo = "my host"}};
    EXPECT_EQ(checked(headers, &envelope).proof, Proof::proven) << sender;
  }
}

TEST(AuthenticationResults, NeedTheIdSpeltOut) {
  for (const std::string id : {R"("mx\.example.test")", R"(m"x".example.test)"}) {
    EXPECT_THAT(checks_in("Authentication-Results: " + id + "; dmarc=pass\n"), IsEmpty()) << id;
  }
}

TEST(AuthenticationResults, CountOnlyFromTheTopmostHeaderWithTheirMethod) {
  EXPECT_THAT(checks_in(ours("dmarc=fail") + ours("dkim=fail; dkim=none") + ours("dkim=pass; dmarc=pass")),
              ElementsAre("dmarc=fail ", "dkim=fail ", "dkim=none "));
}

TEST(Proof, NeedsTheDomainInFrom) {
  const std::vector<std::pair<std::string, Proof>> cases{
      {"dmarc=pass header.from=news.shop.example", Proof::proven},
      {"dmarc=none; dkim=pass header.d=bulk.example; dkim=pass header.d=shop.example", Proof::proven},
      {"dkim=fail header.d=shop.example; spf=pass smtp.mailfrom=b@bounce.shop.example", Proof::proven},
      {"dmarc=pass header.from=evil.example", Proof::unproven},
      {"dkim=pass header.d=example; spf=pass smtp.mailfrom=\"a@shop.example\"@evil.example", Proof::unproven},
      {"spf=pass smtp.helo=shop.example", Proof::unproven},
      {"dkim=none; spf=softfail smtp.mailfrom=shop.example", Proof::unproven},
      {"spf=fail smtp.mailfrom=shop.example", Proof::failed},
      {"dmarc=fail header.from=shop.example; spf=pass smtp.mailfrom=evil.example", Proof::failed},
      {"dmarc=fail; dkim=temperror header.d=shop.example", Proof::unchecked},
      {"dmarc=fail; dkim=temperror header.d=evil.example", Proof::failed},
      {"dmarc=none; spf=fail smtp.mailfrom=shop.example", Proof::unproven},
      {"dmarc=fail; spf=tempfail smtp.mailfrom=shop.example", Proof::unchecked},
      {"iprev=pass", Proof::unchecked}};
  for (const auto& [results, proof] : cases) EXPECT_EQ(checked(ours(results)).proof, proof) << results;
  EXPECT_EQ(checked(ours("dmarc=pass") + "From: boss@shop.example\n").proof, Proof::unproven);
}

TEST(ReceivedSpf, CountsIfItIsAboutOurClientAndNothingBetterIsThere) {
  const Envelope envelope{.sender = "b@shop.example", .client = {.address = parse_ip_address("192.0.2.9")}};
  const std::string pass = "Received-SPF: Pass (mailfrom) identity=mailfrom; envelope-from=b@shop.example; ";
  const std::string own = pass + "client-ip=192.0.2.9; receiver=<UNKNOWN>\n";
  EXPECT_THAT(checks_in(own, &envelope), ElementsAre("spf=pass shop.example"));
  EXPECT_THAT(checks_in(pass + "client-ip=192.0.2.8\n" + own, &envelope), IsEmpty());
  EXPECT_THAT(checks_in(ours("spf=none") + own, &envelope), ElementsAre("spf=none "));
  EXPECT_THAT(checks_in(pass + "receiver=mx.example.test\n"), ElementsAre("spf=pass shop.example"));
  EXPECT_THAT(checks_in(pass + "receiver=mx.other.test\n"), IsEmpty());
}

}  // namespace
}  // namespace thresher
