#pragma once

#include <string_view>

#include "core/mail/message.hpp"

namespace thresher {

/// Adds a link to `message`. At the limit it notes that instead, and returns false.
bool add_link(Message& message, Link::Kind kind, std::string_view url);

/// Adds the URLs that are written out in `message.text`.
void add_written_links(Message& message);

}  // namespace thresher
