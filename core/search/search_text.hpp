#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What is stored for a search and what a person types pass through the same folding, so that two spellings
// of one text meet.
namespace thresher {

/// `text` without letter case, accents, styles and invisible characters, and with plain spaces, quotes and
/// dashes. Each domain in punycode also follows in Unicode.
std::string searchable(std::string_view text);

/// Stands for a Message-ID, with or without its angle brackets and in any letter case. Nothing for none.
std::optional<std::int64_t> hash_of_message_id(std::string_view id);

/// What a typed or pasted text asks for.
struct SearchTerms {
  /// Each must be part of the `searchable` text. They have a space between, and the longest comes first.
  std::string words;
  /// Those that must be there if only the start of the subject was kept.
  std::string first_words;
  std::optional<std::int64_t> message_id;
  std::vector<std::string> ids;  ///< The words that may be an id or a queue id, as they were written.
};

/// Accepts any bytes. It leaves out what surrounds a fact in a header or a log, as in
/// "from=<pat@example.org>,".
SearchTerms search_terms_in(std::string_view text);

}  // namespace thresher
