#include "core/mail/broken_lines.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "core/mail/message.hpp"

namespace thresher {
namespace {

// As a server breaks a line: each piece has `limit` bytes, with `mark` at its end and a space at its start.
std::string broken(std::string line, std::size_t limit, const std::string& mark) {
  for (std::size_t at = limit; at < line.size(); at += limit + 1) line.insert(at - mark.size(), mark + "\n ");
  return line;
}

std::string numbers_up_to(int last) {
  std::string line;
  for (int number = 1; number <= last; ++number) line += "!" + std::to_string(number);
  return line;
}

TEST(BrokenLines, AreJoinedIfTheMilterSawLongerOnes) {
  const std::string line = numbers_up_to(3000);
  const std::string stamp = "X-Thresher: ham; longest=" + std::to_string(line.size()) + "\n\n";
  for (const std::string& stored :
       {line, broken(line, 998, ""), broken(line, 990, "!"), broken(line, 2040, "!")}) {
    EXPECT_EQ(parse_message(stamp + stored + "\n indented").text, line + "\n indented");
  }
}

TEST(BrokenLines, StayIfTheMilterSawThemBroken) {
  const std::string body = broken(numbers_up_to(3000), 998, "");
  for (const std::string stamp : {"", "; longest=998", "; longest=", "; longest=-1"}) {
    EXPECT_EQ(parse_message(fmt::format("X-Thresher: ham{}\n\n{}", stamp, body)).text, body) << stamp;
  }
}

TEST(BrokenLines, AreJoinedInTextThatSendmailHasConvertedFromBase64) {
  const std::string headers = "Content-Type: text/plain\nContent-Transfer-Encoding: 8bit\n";
  const std::string piece(2048, 'x');
  const std::string body = "\n" + piece + "\nrest\nnext";
  EXPECT_EQ(parse_message(headers + "X-MIME-Autoconverted: from base64 to 8bit by mx\n" + body).text,
            piece + "rest\nnext");
  EXPECT_EQ(parse_message(headers + body).text, piece + "\nrest\nnext");
}

TEST(BrokenLines, AreMeasuredWithoutTheirLineEnds) {
  const std::string lines = fmt::format("short\n{0}\r\n{0}", std::string(988, 'x'));
  for (const std::string end : {"", "\n", "\r\n"}) {
    EXPECT_EQ(longest_breakable_line(lines + end), std::nullopt);
    EXPECT_EQ(longest_breakable_line(fmt::format("{}x{}", lines, end)), 989);
  }
}

}  // namespace
}  // namespace thresher
