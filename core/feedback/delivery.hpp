#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/feedback/rules.hpp"
#include "core/hash_key.hpp"
#include "core/mail/message.hpp"
#include "core/scan_id.hpp"

namespace thresher {

/// What the headers of a delivered message say. A sender can forge all of it in mail that got past
/// the milter.
struct Delivery {
  /// The same wherever the user moves or copies the message, and different if it is sent again.
  std::uint64_t fingerprint = 0;
  MarkedBy marked_by = MarkedBy::nobody;
  std::optional<ScanId> scan;
  std::string category;  ///< As we stamped it.
  std::string author;    ///< The address in From, if there is no Received header.
};

/// Whether it is the user's own copy of mail that they sent: it is from them, and no server has handled it.
bool is_sent_by(const Delivery& delivery, std::string_view user);

/// Needs only the message's headers.
Delivery delivery_of(const Message& message, HashKey key);

}  // namespace thresher
