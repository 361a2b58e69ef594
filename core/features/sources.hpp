#pragma once

#include <string_view>

#include "core/features/collector.hpp"
#include "core/mail/message.hpp"

namespace thresher {

// Each function adds the features of one aspect of a message, and lies in the file of that name.

/// The relays that a message passed before it reached our own mail server.
void add_route_features(const Message& message, FeatureCollector& out);

/// The headers that senders write, and our own server's Authentication-Results.
void add_header_features(const Message& message, std::string_view authserv_id, FeatureCollector& out);

/// MIME parts, defects, links and markup.
void add_structure_features(const Message& message, FeatureCollector& out);

/// The text that a reader sees.
void add_text_features(const Message& message, FeatureCollector& out);

}  // namespace thresher
