#include "core/features/shapes.hpp"

#include <array>
#include <bit>

#include "core/text/ascii.hpp"

namespace thresher {
namespace {

char class_of_byte(char c) {
  if (ascii::is_digit(c)) return '9';
  if (ascii::is_letter(c)) return ascii::is_upper(c) ? 'A' : 'a';
  return ascii::is_8bit(c) ? 'u' : c;
}

}  // namespace

std::string shape_of(std::string_view text, std::size_t length) {
  std::string shape;
  for (std::size_t i = 0; i < text.size() && shape.size() < length; ++i) {
    const char kind = class_of_byte(text[i]);
    if (!shape.ends_with(kind)) shape += kind;
  }
  return shape;
}

std::string magnitude_of(std::size_t count) {
  return std::to_string(std::bit_floor(count));
}

std::string_view domain_of(std::string_view host) {
  const std::size_t last_dot = host.rfind('.');
  if (last_dot == std::string_view::npos || last_dot == 0) return host;
  const std::size_t second = host.rfind('.', last_dot - 1) + 1;
  constexpr std::size_t kCountryCodeLetters = 2;
  constexpr std::array<std::string_view, 9> kSecondLevels{"co",  "com", "org", "net", "ac",
                                                          "gov", "edu", "ne",  "or"};
  const bool takes_three =
      second > 1 && host.size() - last_dot - 1 == kCountryCodeLetters &&
      std::ranges::find(kSecondLevels, host.substr(second, last_dot - second)) != kSecondLevels.end();
  return host.substr(takes_three ? host.rfind('.', second - 2) + 1 : second);
}

bool is_noise(const Word& word) {
  constexpr std::size_t kMinCodeBytes = 12;
  constexpr std::size_t kMinDigitRuns = 3;
  if (word.text.size() < kMinCodeBytes) return false;
  if (word.cut) return true;
  std::size_t digit_runs = 0;
  for (std::size_t i = 1; i < word.text.size(); ++i) {
    if (ascii::is_digit(word.text[i]) && ascii::is_letter(word.text[i - 1])) ++digit_runs;
  }
  return digit_runs >= kMinDigitRuns;
}

}  // namespace thresher
