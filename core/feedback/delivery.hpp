#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/feedback/rules.hpp"
#include "core/hash_key.hpp"
#include "core/mail/message.hpp"
#include "core/stamp.hpp"

namespace thresher {

/// In a trial, X-Thresher has this before the verdict, so that no rule which looks for "spam;" files the
/// mail.
inline constexpr std::string_view kTrialStamp = "trial; verdict=";

/// What the headers of a delivered message say. A sender can forge all of it in mail that got past
/// the milter.
struct Delivery {
  /// The same wherever the user moves or copies the message, and different if it is sent again.
  std::uint64_t fingerprint = 0;
  MarkedBy marked_by = MarkedBy::nobody;
  bool is_of_trial = false;  ///< We scanned it in a trial, so whatever we thought of it, we did not mark it.
  std::optional<ScanId> scan;
  std::string category;  ///< As we stamped it.
  std::string author;    ///< The address in From, if there is no Received header.
};

/// Whether it is the user's own copy of mail that they sent: it is from them, and no server has handled it.
bool is_sent_by(const Delivery& delivery, std::string_view user);

/// Spam if SpamAssassin, rspamd, Amavis or bogofilter has marked the message, in a header or in the subject.
/// Some of them write nothing on good mail, so all other mail is ham.
Label other_filters_verdict(const Message& message);

/// Nothing unless the message has a whole X-Thresher header.
std::optional<Stamp> stamp_of(const Message& message);

/// Needs only the message's headers.
Delivery delivery_of(const Message& message, HashKey key);

}  // namespace thresher
