#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/mail/message.hpp"
#include "core/origin/envelope.hpp"

namespace thresher {

/// How a message reached us, as of the moment when the milter saw it. It refers to the message.
struct Trace {
  std::span<const Header> headers;     ///< Without those that were put on top after the milter.
  std::vector<std::string_view> hops;  ///< The first Received headers below our own server's, newest first.
  /// The first one outside the site, or else the furthest inside. It has no address if there is none.
  Client client;
  std::optional<std::string> envelope_sender;  ///< Empty for a bounce. Nothing if it is not known.
};

/// The milter passes the `envelope`. Without one, the same facts come from the headers that our own server
/// has added since. `relays` are the hosts with public addresses that take in the site's mail.
Trace trace_of(const Message& message, const Envelope* envelope, std::span<const Network> relays);

}  // namespace thresher
