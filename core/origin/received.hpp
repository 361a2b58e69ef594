#pragma once

#include <string_view>

#include "core/origin/envelope.hpp"

namespace thresher {

/// The clauses of a Received header.
struct Received {
  std::string_view from;      ///< All that it says about the client.
  std::string_view by;        ///< The server's name.
  std::string_view protocol;  ///< What follows "with", such as "ESMTPS".
  std::string_view whole;

  explicit Received(std::string_view value);

  /// In the forms of Postfix, Sendmail, Exim, qmail and Exchange.
  Client client() const;
  /// Whether the message went into a mailbox or came out of one, by LMTP, POP3 or IMAP.
  bool is_delivery() const;
};

}  // namespace thresher
