#pragma once

#include "daemon/milter/packet.hpp"
#include "daemon/milter/session.hpp"

namespace thresher {

/// The milter's side of the protocol, as bytes in and bytes out, without a socket.
class MilterProtocol {
 public:
  enum class Next {
    read,         ///< The input is used up.
    end_message,  ///< A message has ended: call `end_message`, then go on with the rest of the input.
    close,
  };

  explicit MilterProtocol(SharedMilterState& shared) : decoder_(shared.pool), session_(shared) {}

  /// Consumes `input` and appends the replies to `output`. Throws if the peer breaks the protocol.
  Next receive(std::string_view& input, std::string& output);
  /// Judges the message and appends the actions to `output`. This is the only call that can take long.
  void end_message(std::string& output);

  bool negotiated() const { return agreed_.has_value(); }
  /// Whether a packet or a message's content has begun, so that the rest should follow without a pause.
  bool in_transfer() const { return decoder_.inside_packet() || session_.size() > 0; }
  std::size_t message_size() const { return session_.size(); }

 private:
  Next handle(const Packet& packet, std::string& output);
  void answer_negotiation(std::string_view data, std::string& output);
  void define_macros(std::string_view data);
  void acknowledge(std::uint32_t unless_step, std::string& output) const;

  PacketDecoder decoder_;
  Session session_;
  std::optional<Capabilities> agreed_;
  std::string login_;  ///< For the next sender.
  std::string queue_id_;
};

}  // namespace thresher
