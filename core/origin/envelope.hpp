#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/origin/ip_address.hpp"

namespace thresher {

/// The sending end of an SMTP connection.
struct Client {
  std::optional<IpAddress> address;
  std::string
      name;  ///< Its host name, if the DNS confirms it. Servers write "unknown" or the like otherwise.
  std::string helo;
  bool uses_tls = false;
};

/// What the mail server knows beside the message.
struct Envelope {
  std::string queue_id;
  std::string sender;
  std::vector<std::string> recipients;
  Client client;
  bool can_quarantine = false;  ///< Whether the server offers to hold a message.
};

}  // namespace thresher
