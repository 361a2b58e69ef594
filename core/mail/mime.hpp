#pragma once

#include <string_view>

#include "core/mail/content.hpp"
#include "core/mail/message.hpp"

namespace thresher {

/// Fills all of `message` but its headers, in one pass over a body that `fields` describe.
void read_body(const ContentFields& fields, std::string_view body, Message& message);

}  // namespace thresher
