#include "core/mail/as_received.hpp"

#include <algorithm>
#include <charconv>

#include "core/text/ascii.hpp"

namespace thresher {
namespace {

constexpr std::array<std::string_view, 2> kConvertedEncodings{"quoted-printable", "base64"};

std::string_view field_of_stamp(const Message& message, std::string_view field) {
  std::string_view stamp = message.header("x-thresher");
  const std::size_t start = stamp.find(field);
  if (start == std::string_view::npos) return {};
  stamp.remove_prefix(start + field.size());
  return stamp.substr(0, stamp.find(';'));
}

}  // namespace

std::optional<std::size_t> longest_line_as_received(const Message& message) {
  const std::string_view digits = field_of_stamp(message, kLongestLineField);
  std::size_t length = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), length);
  return length > 0 ? std::optional(length) : std::nullopt;
}

void remove_supplied_headers(Message& message) {
  const auto has_lacked = [&](std::string_view name) {
    return field_of_stamp(message, kLackedField).find(name) != std::string_view::npos;
  };
  for (const std::string_view name : kSuppliedHeaders) {
    if (has_lacked(name))
      std::erase_if(message.headers, [&](const Header& header) { return header.name == name; });
  }
  if (!has_lacked(kLackedSenderDomain)) return;
  const auto path = std::ranges::find(message.headers, "return-path", &Header::name);
  if (path != message.headers.end() && path->value.find('@') != std::string::npos)
    path->value.replace(path->value.rfind('@'), std::string::npos, ">");
}

std::string_view encoding_before_conversion(const Message& message) {
  if (message.header("content-transfer-encoding") != "8bit") return {};
  if (!ascii::starts_with(message.header("content-type"), "text/plain")) return {};
  std::string_view original;
  for (const Header& header : message.headers) {
    if (header.name != "x-mime-autoconverted") continue;
    for (const std::string_view encoding : kConvertedEncodings) {
      if (ascii::starts_with(header.value, "from " + std::string(encoding) + " to 8bit")) original = encoding;
    }
  }
  return original;
}

bool is_convertible_to_8bit(const Message& message) {
  return !message.parts.empty() && message.parts.front().type == "text/plain" &&
         std::ranges::find(kConvertedEncodings, message.parts.front().encoding) != kConvertedEncodings.end();
}

std::string with_quoted_name(std::string_view addresses) {
  const std::size_t end = addresses.find_first_of("<\",(");
  const std::string_view name = ascii::trim_end(addresses.substr(0, end));
  const bool needs_quotes = end != std::string_view::npos && addresses[end] == '<' &&
                            name.find_first_of(".'@[]") != std::string_view::npos;
  if (!needs_quotes) return std::string(addresses);
  return '"' + std::string(name) + '"' + std::string(addresses.substr(name.size()));
}

}  // namespace thresher
