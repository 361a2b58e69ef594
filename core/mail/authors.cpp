#include "core/mail/authors.hpp"

#include <algorithm>

#include "core/mail/fields.hpp"
#include "core/mail/limits.hpp"
#include "core/mail/message.hpp"
#include "core/text/ascii.hpp"
#include "core/text/lines.hpp"

namespace thresher {

std::vector<std::string> authors_of(std::string_view bytes) {
  constexpr std::size_t kMostAuthors = 16;
  std::string copy;
  bytes = without_postmark(with_line_feeds(bytes.substr(0, kMaxMessageBytes), copy));
  std::vector<std::string> authors;
  while (const auto field = take_field(bytes)) {
    if (!ascii::equals(field->name, "from")) continue;
    for (std::string& address : addresses_in(field->value.substr(0, kMaxHeaderBytes))) {
      if (std::ranges::find(authors, address) == authors.end()) authors.push_back(std::move(address));
      if (authors.size() == kMostAuthors) return authors;
    }
  }
  return authors;
}

}  // namespace thresher
