#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "daemon/milter/mail_buffer.hpp"

namespace thresher {

/// On the wire: the length of the rest in four bytes, a command byte, and data.
struct Packet {
  char command = 0;
  std::string_view data;
  bool ends = true;  ///< False while more pieces of a body chunk are to come.
};

/// Cuts a stream of bytes into packets. It copies only those that arrive in parts, and never a body chunk,
/// which it passes on piece by piece. When the pool is empty, a long packet loses its end.
class PacketDecoder {
 public:
  explicit PacketDecoder(MailPool& pool);

  /// Consumes `input` up to the end of the next packet. The data is good until the next call, and only
  /// as long as the input. Throws if a length is impossible.
  std::optional<Packet> next(std::string_view& input);

  bool inside_packet() const { return !head_.empty(); }

 private:
  bool read_head(std::string_view& input);

  std::string head_;
  std::size_t missing_ = 0;
  MailBuffer parts_;
};

void append_packet(std::string& out, char command, std::string_view data = {});

/// A number as the protocol writes it.
std::string milter_number(std::uint32_t number);
/// Removes a number from the front of `data`. Throws if it is too short.
std::uint32_t take_number(std::string_view& data);
/// Removes everything up to and with the first NUL from `data`, and returns it without the NUL.
std::string_view take_string(std::string_view& data);

}  // namespace thresher
