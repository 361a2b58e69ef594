#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/mail/message.hpp"

namespace thresher {

/// The earlier messages that a message claims to be about. Anybody can make such a claim.
struct Citations {
  std::vector<std::string> ids;  ///< In lower case, without angle brackets.
  bool is_bounce = false;
};

/// Reads In-Reply-To and References, and in a bounce also the headers that it attaches or quotes.
Citations citations_in(const Message& message, std::string_view bytes, bool has_null_sender);

/// Its Message-ID, spelt as in `Citations`. Empty if it has none.
std::string own_id_of(const Message& message);

/// Stands for the Message-ID that the mail server makes from this queue id, after the milter has seen a
/// message without one. Empty if the queue id is short enough to guess.
std::string id_supplied_for(std::string_view queue_id);

}  // namespace thresher
