#include "daemon/milter/packet.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <libmilter/mfapi.h>

#include <cstring>

#include "core/error.hpp"
#include "daemon/milter/session.hpp"

namespace thresher {
namespace {

constexpr std::size_t kHeadBytes = MILTER_LEN_BYTES + 1;
constexpr MailBuffer::Limits kPacketLimits{.own = 4 << 10, .most = kLongestPacket};

std::string_view take_bytes(std::string_view& data, std::size_t most) {
  const std::string_view taken = data.substr(0, most);
  data.remove_prefix(taken.size());
  return taken;
}

}  // namespace

PacketDecoder::PacketDecoder(MailPool& pool) : parts_(pool, kPacketLimits) {}

std::optional<Packet> PacketDecoder::next(std::string_view& input) {
  if (head_.size() < kHeadBytes && !read_head(input)) return std::nullopt;
  Packet packet{.command = head_.back(), .data = take_bytes(input, missing_)};
  missing_ -= packet.data.size();
  packet.ends = missing_ == 0;
  if (packet.ends) head_.clear();

  if (packet.command == SMFIC_BODY || packet.command == SMFIC_BODYEOB) {
    return packet.ends || !packet.data.empty() ? std::optional(packet) : std::nullopt;
  }
  if (packet.ends && parts_.bytes().empty()) return packet;
  parts_.append(packet.data);
  packet.data = parts_.bytes();
  return packet.ends ? std::optional(packet) : std::nullopt;
}

bool PacketDecoder::read_head(std::string_view& input) {
  if (!parts_.bytes().empty()) parts_.clear();
  head_.append(take_bytes(input, kHeadBytes - head_.size()));
  if (head_.size() < MILTER_LEN_BYTES) return false;
  std::string_view head = head_;
  const std::uint32_t length = take_number(head);
  if (length == 0 || length > kLongestPacket) {
    throw Error(Fault::bad_data,
                fmt::format("a packet claims {} bytes; the limit is 1 to {}", length, kLongestPacket));
  }
  missing_ = length - 1;
  return head_.size() == kHeadBytes;
}

void append_packet(std::string& out, char command, std::string_view data) {
  out.append(milter_number(data.size() + 1)).append(1, command).append(data);
}

std::string milter_number(std::uint32_t number) {
  number = htonl(number);
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

std::uint32_t take_number(std::string_view& data) {
  std::uint32_t number = 0;
  if (data.size() < sizeof number) throw Error(Fault::bad_data, "a packet is too short");
  std::memcpy(&number, take_bytes(data, sizeof number).data(), sizeof number);
  return ntohl(number);
}

std::string_view take_string(std::string_view& data) {
  const std::string_view text = take_bytes(data, data.find('\0'));
  take_bytes(data, 1);
  return text;
}

}  // namespace thresher
