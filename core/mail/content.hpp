#pragma once

#include <string>
#include <string_view>

#include "core/mail/fields.hpp"
#include "core/mail/message.hpp"

namespace thresher {

/// The headers that describe a part's content, as written. The first of each counts.
struct ContentFields {
  std::string_view type;
  std::string_view encoding;
  std::string_view disposition;

  /// Returns whether the field is one of these three.
  bool keep_if_content_field(const Field& field);

  /// As declared, in lower case. May be empty.
  std::string charset() const;
};

/// The part that these headers describe. Notes defects in `message`.
Part describe_part(const ContentFields& fields, std::string_view default_type, Message& message);

/// The bytes of the parameter with this lower-case name, with quoting and RFC 2231 undone.
std::string parameter_of(std::string_view value, std::string_view name);

}  // namespace thresher
