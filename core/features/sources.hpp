#pragma once

#include <string_view>

#include "core/features/collector.hpp"
#include "core/mail/message.hpp"
#include "core/origin/trace.hpp"

namespace thresher {

// Each function adds the features of one aspect of a message, and lies in the file of that name.

/// What our own server knows: the client, the envelope sender and authentication. `sender` is the address in
/// From.
SenderClaim add_origin_features(const Trace& trace, std::string_view sender, std::string_view authserv_id,
                                FeatureCollector& out);

/// The relays that a message passed before it reached our own mail server.
void add_route_features(const Trace& trace, FeatureCollector& out);

/// The headers that senders write.
void add_header_features(const Message& message, const Trace& trace, FeatureCollector& out);

/// MIME parts, defects, links and markup.
void add_structure_features(const Message& message, FeatureCollector& out);

/// The text that a reader sees.
void add_text_features(const Message& message, FeatureCollector& out);

}  // namespace thresher
