#include <gmock/gmock.h>

#include "core/mail/limits.hpp"
#include "core/mail/message.hpp"

namespace thresher {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::string multipart(const std::string& subtype, const std::vector<std::string>& parts) {
  std::string bytes = "Content-Type: multipart/" + subtype + "; boundary=\"" + subtype + "\"\n\npreamble\n";
  for (const std::string& part : parts)
    bytes.append("--").append(subtype).append("\n").append(part).append("\n");
  return bytes + "--" + subtype + "--\n";
}

const std::string kEncodedPayload = "Content-Transfer-Encoding: base64\n\ncGF5bG9hZA==";

TEST(Mime, DecodesTransferEncodingAndCharset) {
  EXPECT_EQ(parse_message("Content-Type: text/plain; charset = \"ISO-8859-1\" (Latin)\n"
                          "Content-Transfer-Encoding: Quoted-Printable\n\ncaf=e9 a= \nu =ZZ=")
                .text,
            "café au =ZZ");
  EXPECT_EQ(parse_message("Content-Transfer-Encoding: base64\n\nYQ==\nYg==\nY2Q").text, "abcd");
}

TEST(Mime, ShowsOneAlternativeAndKeepsTheOthers) {
  const std::string html =
      multipart("related", {"Content-Type: text/html\n\n<p>rich", "Content-Type: image/png\n\nxx"});
  const Message message = parse_message(multipart(
      "mixed",
      {"\nbefore", multipart("alternative", {"\nplain", html, "Content-Type: text/calendar\n\nevent"}),
       "\nafter"}));
  EXPECT_EQ(message.text, "before\nrich\nafter");
  EXPECT_EQ(message.other_text, "plain\nevent");
  EXPECT_EQ(message.parts.size(), 9);
  EXPECT_EQ(message.parts[6], (Part{.type = "image/png"}));
  EXPECT_THAT(message.defects, IsEmpty());
}

TEST(Mime, ShowsAttachedMessagesWithTheirSubject) {
  EXPECT_EQ(parse_message(multipart("digest", {"\nSubject: one\nX: y\n\ntwo"})).text, "one\ntwo");
  EXPECT_EQ(
      parse_message("Content-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\nU3ViamVjdDogYQoKYg==")
          .text,
      "a\nb");
}

TEST(Mime, ReadsOnlyTheStartOfAnAttachedTextFile) {
  const Message message =
      parse_message(multipart("mixed", {"\nsee file", "Content-Disposition: attachment\n\n" +
                                                          std::string(3 * kMaxAttachedTextBytes, 'x')}));
  EXPECT_EQ(message.text, "see file");
  EXPECT_EQ(message.other_text.size(), kMaxAttachedTextBytes);
}

TEST(Mime, DecodesFileNames) {
  const auto name_of_file = [](const std::string& header) {
    return parse_message(header + "\n\nx").parts[0].file_name;
  };
  EXPECT_EQ(name_of_file("Content-Disposition: inline; filename*1=\".exe\"; filename*0*=koi8-r'ru'%C4%C1"),
            "да.exe");
  EXPECT_EQ(name_of_file("Content-Type: a/b; name=\"=?utf-8?b?0LQ=?= \\\"x;y\\\".pdf\""), "д \"x;y\".pdf");
  EXPECT_TRUE(name_of_file("Content-Type: a/b; name=" + std::string(1000, 'x') + ".exe").ends_with("x.exe"));
}

TEST(Mime, ShowsTheBodyWhenTheBoundaryNeverComes) {
  for (const std::string parameter : {"", "; boundary=b"}) {
    const Message message = parse_message("Content-Type: multipart/mixed" + parameter + "\n\n--c\npayload");
    EXPECT_EQ(message.text, "--c\npayload");
    EXPECT_TRUE(message.has(Defect::missing_boundary));
  }
}

TEST(Mime, AnOuterBoundaryEndsAnUnclosedInnerPart) {
  const Message message =
      parse_message(multipart("mixed", {"Content-Type: multipart/mixed; boundary=in\n\n--in\n\na", "\nb"}));
  EXPECT_EQ(message.text, "a\nb");
  EXPECT_THAT(message.defects, ElementsAre(Defect::unclosed_multipart));
}

TEST(Mime, ABoundaryWithMoreOnItsLineHidesNothing) {
  const std::string loose = "--mixed and more\n";
  EXPECT_EQ(
      parse_message(multipart("mixed", {"Content-Type: image/png\n\nxx\n" + loose + kEncodedPayload})).text,
      "payload");
  EXPECT_EQ(parse_message("Content-Type: multipart/mixed; boundary=mixed\n\n" + loose + kEncodedPayload +
                          "\n--mixed\n\nb\n--mixed--")
                .text,
            "payload\nb");
  EXPECT_THAT(
      parse_message(multipart("mixed", {"\na\n" + loose + "Content-Type: image/png\n\npayload"})).text,
      testing::EndsWith("payload"));
}

TEST(Mime, ALooseBoundaryHidesNothingThatStrictReadersShow) {
  const std::string alternative = "Content-Type: multipart/alternative; boundary=mixed\n\n";
  const std::string html = "Content-Type: text/html\n\n<p>rich";
  const std::string image = "Content-Type: image/png\n\nxx\n";
  const std::string head = "Content-Type: multipart/mixed; boundary=mixed\n\n";
  const std::string loose = "--mixed x\n";
  const std::string nested = "Content-Type: multipart/mixed; boundary=c\n\n--c\n";
  const std::vector<std::string> messages{
      head + loose + alternative + "--mixed\n\npayload\n--mixed\n" + html + "\n--mixed--\n",
      multipart("mixed", {image + loose + alternative, "\npayload", html}),
      multipart("mixed", {image + loose + nested + alternative, "\npayload", html}),
      multipart("alternative", {"\npayload", image + "--alternative x\n" + html}),
      multipart("mixed", {multipart("related", {image + loose + image, "\npayload"})}),
      multipart("mixed", {image + loose + image, multipart("mixed", {"\na"}), "\npayload"}),
      head + loose + image + "payload",
      head + "payload\n" + loose + image};
  for (const std::string& bytes : messages)
    EXPECT_THAT(parse_message(bytes).text, testing::HasSubstr("payload")) << bytes;
}

TEST(Mime, AStrayLineAmongThePartsHeadersHidesNothing) {
  EXPECT_EQ(parse_message(multipart("mixed", {"stray line\n" + kEncodedPayload, "no headers\nNote: x"})).text,
            "stray line\npayload\nno headers\nNote: x");
}

TEST(Mime, NestingHidesNothing) {
  std::string parts;
  std::string messages;
  for (int i = 0; i < 10'000; ++i) {
    parts +=
        "Content-Type: multipart/mixed; boundary=" + std::to_string(i) + "\n\n--" + std::to_string(i) + "\n";
    messages += "Content-Type: message/rfc822\n\n";
  }
  for (const std::string& nest : {parts, messages}) {
    const Message message = parse_message(nest + kEncodedPayload);
    EXPECT_EQ(message.text, "payload");
    EXPECT_TRUE(message.has(Defect::nested_too_deep));
  }
}

TEST(Mime, ManyPartsHideNothing) {
  std::vector<std::string> parts(5 * kMaxParts, "\n");
  parts.push_back(kEncodedPayload);
  const Message message = parse_message(multipart("mixed", parts));
  EXPECT_EQ(message.text, "payload");
  EXPECT_EQ(message.parts.size(), kMaxParts);
  EXPECT_TRUE(message.has(Defect::too_many_parts));
}

TEST(Mime, NulsAndBareCarriageReturnsHideNothing) {
  const Message message = parse_message(std::string("Subject: x\n\npay") + '\0' + "load\rmore");
  EXPECT_EQ(message.text, "payload\nmore");
  EXPECT_TRUE(message.has(Defect::nul_byte));
}

TEST(Links, AreFoundInPlainText) {
  EXPECT_THAT(parse_message("\nSee (https://A.test/x?y=www.z), or www.b.test. No ://c").links,
              ElementsAre(Link{Link::Kind::written, "https://A.test/x?y=www.z", "a.test"},
                          Link{Link::Kind::written, "www.b.test", "www.b.test"}));
}

TEST(Links, HaveTheHostThatABrowserVisits) {
  for (const char* url : {"http://bank.test:x@Evil.test:80/", "HTTPS:\\\\evil.test\\@bank.test",
                          "//%65vil.test.#x", " ht\ttp://ev\nil.test"}) {
    EXPECT_EQ(host_of(url), "evil.test") << url;
  }
  EXPECT_EQ(host_of("http://[::1]:8/"), "[::1]");
  EXPECT_EQ(host_of("mailto:a@b.test"), "");
}

TEST(Mime, JoinsWordsThatFlowedTextSplits) {
  const std::string body = "\n\nextra \r\nordinary  \n 日本 \n語\n> quo \n> ted \nown \n-- \nAnn";
  EXPECT_EQ(parse_message("Content-Type: text/plain; Format=Flowed; DelSp=\"Yes\"" + body).text,
            "extraordinary 日本語\n> quoted \nown \n-- \nAnn");
  EXPECT_EQ(parse_message("Content-Type: text/plain; format=flowed\n\ntwo \nwords").text, "two \nwords");
}

}  // namespace
}  // namespace thresher
