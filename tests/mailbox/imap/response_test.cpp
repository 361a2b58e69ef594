#include "mailbox/imap/response.hpp"

#include <gmock/gmock.h>

#include "core/error.hpp"

namespace thresher {
namespace {

using testing::ElementsAre;

// A server whose bytes come `step` at a time.
ImapReader reader_of(std::string wire, std::size_t step) {
  return ImapReader([wire = std::move(wire), step, at = std::size_t{0}](std::string& bytes) mutable {
    if (at >= wire.size()) throw Error(Fault::unavailable, "closed");
    bytes.append(wire, at, step);
    at += step;
  });
}

TEST(ImapResponse, HasItsLiteralsInPlaceHoweverTheBytesCome) {
  for (const std::size_t step : {1, 7, 1000}) {
    ImapReader reader =
        reader_of("* 1 FETCH (FLAGS (\\Seen UID) BODY[]<0> {9}\r\na)\r\nUID 5 UID 7)\r\nt1 OK\r\n", step);
    const ImapResponse fetch = reader.next();
    EXPECT_EQ(fetch.number_of("uid"), 7);
    EXPECT_EQ(fetch.text(*fetch.value_of("body[")), "a)\r\nUID 5");
    EXPECT_THAT(fetch.list_at(*fetch.value_of("flags")), ElementsAre("\\Seen", "UID"));
    EXPECT_TRUE(reader.next().has(1, "ok"));
  }
}

TEST(ImapResponse, UnquotesStrings) {
  EXPECT_EQ(reader_of("* LIST () \"/\" \"a \\\"b\\\" (\\\\\"\r\n", 5).next().text(4), "a \"b\" (\\");
}

TEST(ImapResponse, TextForPeopleHoldsNoLiteral) {
  ImapReader reader = reader_of("* NO sorry (\" {5}\r\nt1 OK\r\n", 100);
  EXPECT_TRUE(reader.next().has(1, "no"));
  EXPECT_TRUE(reader.next().has(0, "t1"));
}

TEST(ImapResponse, AnEndlessChainOfLiteralsIsRefused) {
  ImapReader reader([](std::string& bytes) { bytes += "{0}\r\n"; });
  EXPECT_THROW(reader.next(), Error);
}

}  // namespace
}  // namespace thresher
