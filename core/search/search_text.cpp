#include "core/search/search_text.hpp"

#include <fmt/format.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <xxhash.h>

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "core/mail/message.hpp"
#include "core/origin/domain.hpp"
#include "core/origin/ip_address.hpp"
#include "core/text/ascii.hpp"
#include "core/text/printable.hpp"
#include "core/text/split.hpp"

namespace thresher {
namespace {

constexpr std::size_t kLongestSearch = 1000;
// Folding can shrink a text to a quarter, so a subject that was cut holds at least this much.
constexpr std::size_t kBytesSureToBeKept = 60;
constexpr std::string_view kSearchSeparators = " \t\r\n<>()[]\",;*";

// Unicode does not decompose these letters, and mail clients exchange these signs.
UChar32 plainest_form(UChar32 c) {
  constexpr std::u32string_view kFancy = U"ıłøđς‘’‚“”„«»";
  constexpr std::u32string_view kPlain = U"ilodσ'''\"\"\"\"\"";
  if (const auto index = kFancy.find(c); index != std::u32string_view::npos) return kPlain[index];
  if (U_GET_GC_MASK(c) & U_GC_PD_MASK) return '-';
  return U_GET_GC_MASK(c) & (U_GC_Z_MASK | U_GC_CC_MASK) ? ' ' : c;
}

// The marks of lower classes, such as the voicing of kana, make another letter.
bool is_optional_mark(UChar32 c) {
  constexpr int kFirstClassOfAccents = 10;
  return u_getCombiningClass(c) >= kFirstClassOfAccents;
}

std::string folded_for_search(std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; })) return ascii::lower(text);
  UErrorCode status = U_ZERO_ERROR;
  const auto* composing = icu::Normalizer2::getNFKCCasefoldInstance(status);
  const auto* decomposing = icu::Normalizer2::getInstance(nullptr, "nfkc_cf", UNORM2_DECOMPOSE, status);
  if (U_FAILURE(status)) throw Error(Fault::internal, "ICU lacks its case folding data");
  const icu::UnicodeString parts = decomposing->normalize(icu::UnicodeString::fromUTF8(text), status);
  icu::UnicodeString plain;
  for (int at = 0; at < parts.length(); at = parts.moveIndex32(at, 1)) {
    if (const UChar32 c = parts.char32At(at); !is_optional_mark(c)) plain.append(plainest_form(c));
  }
  std::string folded;
  return composing->normalize(plain, status).toUTF8String(folded);
}

bool has_punycode(std::string_view folded) {
  return folded.find("xn--") != std::string_view::npos;
}

std::string with_unicode_domain(std::string_view word) {
  const std::size_t domain = word.rfind('@') + 1;
  return std::string(word.substr(0, domain)) + folded_for_search(unicode_domain(word.substr(domain)));
}

std::string_view without_label(std::string_view word) {
  constexpr auto kLabels = std::to_array<std::string_view>(
      {"from", "to", "cc", "orig_to", "subject", "mailto", "message-id", "id",
       // Replies and forwards, as mail programs mark them in several languages.
       "re", "fw", "fwd", "aw", "wg", "sv", "tr", "rv"});
  const std::size_t end = word.find_first_of(":=");
  const bool is_labelled =
      end != std::string_view::npos && std::ranges::count(kLabels, ascii::lower(word.substr(0, end))) > 0;
  return is_labelled ? word.substr(end + 1) : word;
}

std::string_view without_punctuation(std::string_view word) {
  while (!word.empty() && std::string_view(".:'").find(word.back()) != std::string_view::npos)
    word.remove_suffix(1);
  return word.substr(word.starts_with('\'') ? 1 : 0);
}

std::vector<std::string_view> unlabelled_words(std::string_view text) {
  std::vector<std::string_view> words;
  for (const std::string_view written : split(text, kSearchSeparators)) {
    // A log has "client=name[address]", of which history keeps the address.
    if (written.starts_with("client=")) {
      const std::string_view client = written.substr(written.find('=') + 1);
      if (parse_ip_address(client)) words.push_back(client);
    } else if (const auto word = without_label(written); !without_punctuation(word).empty()) {
      words.push_back(word);
    }
  }
  return words;
}

std::string words_to_find(std::string_view folded) {
  std::vector<std::string> words;
  for (const std::string_view written : unlabelled_words(folded)) {
    const std::string_view word = without_punctuation(written);
    if (const auto address = parse_ip_address(word)) {
      words.push_back(format_ip_address(*address));
    } else {
      words.push_back(has_punycode(word) ? with_unicode_domain(word) : std::string(word));
    }
  }
  // A text of nothing but labels and punctuation is meant as it stands.
  if (words.empty()) return fmt::to_string(fmt::join(split(folded, " "), " "));
  // The longest word is the likeliest to rule a message out.
  std::ranges::stable_sort(words, std::greater(), &std::string::size);
  return fmt::to_string(fmt::join(words, " "));
}

}  // namespace

std::string searchable(std::string_view text) {
  std::string folded = folded_for_search(text);
  if (!has_punycode(folded)) return folded;
  std::string decoded;
  for (const std::string_view word : split(folded, kSearchSeparators)) {
    if (has_punycode(word)) decoded += ' ' + with_unicode_domain(without_punctuation(word));
  }
  return folded + decoded;
}

std::optional<std::int64_t> hash_of_message_id(std::string_view id) {
  const auto words = split(id, "<> \t");
  if (words.empty()) return std::nullopt;
  const std::string bare = ascii::lower(words.front());
  return static_cast<std::int64_t>(XXH3_64bits(bare.data(), bare.size()));
}

SearchTerms search_terms_in(std::string_view text) {
  text = ascii::trim(first_bytes(text, kLongestSearch));
  // A subject that is copied from a mailbox may have been tagged after the scan.
  const Message pasted{.headers = {{"subject", std::string(ascii::trim(without_label(text)))}}};
  const std::string_view untagged = untagged_subject(pasted);
  const std::string folded = folded_for_search(untagged.empty() ? text : untagged);
  SearchTerms terms{.words = words_to_find(folded),
                    .first_words = words_to_find(first_bytes(folded, kBytesSureToBeKept)),
                    .message_id = hash_of_message_id(without_label(text))};
  const auto words = unlabelled_words(text);
  for (const std::string_view word : words) {
    const bool starts_log_line = word.ends_with(':');
    if (words.size() == 1 || starts_log_line) terms.ids.push_back(printable(without_punctuation(word)));
  }
  return terms;
}

}  // namespace thresher
