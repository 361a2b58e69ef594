#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/mail/message.hpp"

// Messages inside a message. Only learning looks at them apart; the milter always judges the whole.
namespace thresher {

struct Enclosures {
  std::vector<std::string> messages;  ///< Decoded, in order. What these enclose in turn stays inside them.
  std::string own_text;               ///< What the enclosing message shows beside them.
};

/// Whether the part is an attached message or an .eml file.
bool is_enclosed_message(const Part& part);

Enclosures enclosures_of(std::string_view bytes);

/// The original, if `message`, parsed from `bytes`, has the form of SpamAssassin's `report_safe` wrapper.
/// Any sender can imitate that form.
std::optional<std::string> inside_report_safe(const Message& message, std::string_view bytes);

}  // namespace thresher
