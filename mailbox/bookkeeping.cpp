#include "mailbox/bookkeeping.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <utility>

#include "core/mail/fields.hpp"
#include "core/text/ascii.hpp"
#include "core/text/lines.hpp"
#include "core/text/split.hpp"

namespace thresher {
namespace {

bool has_mail_header(std::string_view bytes) {
  constexpr std::array kUsualHeaders{"from", "subject", "received", "date", "message-id"};
  bytes = without_postmark(bytes);
  while (const auto field = take_field(bytes)) {
    const auto is_it = [&](const char* name) { return ascii::equals(field->name, name); };
    if (std::ranges::any_of(kUsualHeaders, is_it)) return true;
  }
  return false;
}

bool is_row_of_counts(std::string_view line) {
  const auto cells = split(line, " \t,;\"");
  const auto numbers = std::ranges::count_if(cells, [](std::string_view cell) {
    return ascii::is_digit(cell.front()) && cell.find_first_not_of("0123456789.") == std::string_view::npos;
  });
  return numbers >= 2 && std::ssize(cells) - numbers <= numbers + 1;
}

bool has_hex_flag(std::string_view digits, std::uint32_t flag) {
  std::uint32_t flags = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), flags, 16);
  return (flags & flag) != 0;
}

}  // namespace

bool is_named_as_bookkeeping(std::string_view name) {
  return name.starts_with('.') || name.ends_with(".msf") || name.ends_with(".lock");
}

bool is_control_file(std::string_view name, std::string_view bytes) {
  constexpr std::array kStarts{"dovecot-", "dovecot.", "courierimap", "courierpop3", "cyrus."};
  constexpr std::array<std::string_view, 5> kNames{"maildirsize", "maildirfolder", "subscriptions",
                                                   "msgFilterRules.dat", "popstate.dat"};
  const bool is_suspect =
      std::ranges::count(kNames, name) > 0 ||
      std::ranges::any_of(kStarts, [&](const char* start) { return name.starts_with(start); });
  return is_suspect && !name.ends_with(".txt") && !name.ends_with(".eml") && !has_mail_header(bytes);
}

bool is_token_dump(std::string_view bytes) {
  constexpr std::size_t kSampled = 4096;
  constexpr std::size_t kFewestRows = 3;
  constexpr std::size_t kMostOtherLines = 8;  // A dump begins with its version and totals.
  std::string_view rest = without_postmark(bytes).substr(0, kSampled);
  if (rest.starts_with("{\"")) return true;
  std::size_t rows = 0;
  std::size_t others = 0;
  while (!rest.empty() && others <= kMostOtherLines) {
    const std::string_view line = ascii::trim(take_line(rest));
    if (line.empty() && !ascii::trim(rest).empty()) return false;  // A body or a paragraph follows.
    if (!line.empty()) ++(is_row_of_counts(line) ? rows : others);
  }
  return rows >= kFewestRows && rows >= others && others <= kMostOtherLines;
}

bool is_hidden_in_mbox(std::string_view bytes) {
  constexpr std::uint32_t kMozillaExpunged = 0x8;
  constexpr std::uint32_t kMozillaImapDeleted = 0x200000;
  if (!starts_with_postmark(bytes)) return false;
  bytes = without_postmark(bytes);
  // The mailbox writes its own header first, so a later one is the sender's.
  bool has_mozilla_status = false;
  bool has_mozilla_status2 = false;
  while (const auto field = take_field(bytes)) {
    const std::string_view value = ascii::trim(field->value);
    const auto is_first = [&](std::string_view name, bool& has_come) {
      return ascii::equals(field->name, name) && !std::exchange(has_come, true);
    };
    if ((is_first("x-mozilla-status", has_mozilla_status) && has_hex_flag(value, kMozillaExpunged)) ||
        (is_first("x-mozilla-status2", has_mozilla_status2) && has_hex_flag(value, kMozillaImapDeleted))) {
      return true;
    }
    // Other software writes words there, such as "Delivered".
    const bool is_flag_list = value.find_first_not_of("ADFT ") == std::string_view::npos;
    if (ascii::equals(field->name, "x-status") && is_flag_list && value.find('D') != std::string_view::npos) {
      return true;
    }
    // Real mail that carries the server's state does so as X-IMAPbase.
    if (ascii::equals(field->name, "x-imap") && !value.empty() && ascii::is_digit(value.front())) return true;
  }
  return false;
}

}  // namespace thresher
