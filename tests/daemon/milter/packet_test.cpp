#include "daemon/milter/packet.hpp"

#include <gmock/gmock.h>

#include <random>

#include "daemon/milter/session.hpp"
#include "tests/support/failure.hpp"

namespace thresher {
namespace {

using Packets = std::vector<std::pair<char, std::string>>;

Packets decode_in_pieces(std::string_view bytes, std::size_t piece_size, MailPool& pool) {
  PacketDecoder decoder(pool);
  Packets packets;
  std::string data;
  for (std::size_t at = 0; at < bytes.size(); at += piece_size) {
    std::string_view piece = bytes.substr(at, piece_size);
    while (const auto packet = decoder.next(piece)) {
      data += packet->data;
      if (packet->ends) packets.emplace_back(packet->command, std::exchange(data, {}));
    }
  }
  return packets;
}

std::string encoded(const Packets& packets) {
  std::string bytes;
  for (const auto& [command, data] : packets) append_packet(bytes, command, data);
  return bytes;
}

TEST(PacketDecoder, GivesTheSamePacketsHoweverTheStreamIsCut) {
  std::mt19937 random(1);
  Packets packets;
  for (int i = 0; i < 40; ++i) {
    const std::size_t size = i % 4 == 0 ? 0 : random() % 6000;
    packets.emplace_back("BELD"[random() % 4], std::string(size, static_cast<char>(random())));
  }
  MailPool pool(kMailPoolBytes);
  for (const std::size_t piece_size : {1, 3, 4, 5, 4097, 1'000'000}) {
    EXPECT_EQ(decode_in_pieces(encoded(packets), piece_size, pool), packets) << piece_size;
  }
  EXPECT_EQ(pool.used(), 0);
}

TEST(PacketDecoder, WithoutMemoryALongHeaderLosesItsEndAndTheStreamStaysInStep) {
  MailPool empty(0);
  const std::string text(10'000, 'x');
  EXPECT_EQ(decode_in_pieces(encoded({{'L', text}, {'B', text}, {'E', ""}}), 1000, empty),
            (Packets{{'L', text.substr(0, 4096)}, {'B', text}, {'E', ""}}));
}

TEST(PacketDecoder, RefusesAnImpossibleLengthBeforeItsDataComes) {
  MailPool pool(kMailPoolBytes);
  for (const std::size_t length : {std::size_t{0}, kLongestPacket + 1}) {
    EXPECT_THAT(failure_of([&] { decode_in_pieces(milter_number(length), 4, pool); }),
                testing::HasSubstr("the limit is"));
  }
}

TEST(MailBuffer, LeavesNoGapWhenThePoolFillsUpAgain) {
  MailPool pool(4);
  MailBuffer greedy(pool, {.own = 0, .most = 10});
  MailBuffer late(pool, {.own = 2, .most = 10});
  greedy.append("1234");
  late.append("abc");
  greedy.clear();
  late.append("d");
  EXPECT_EQ(late.bytes(), "ab");
  EXPECT_TRUE(late.cut());
}

}  // namespace
}  // namespace thresher
