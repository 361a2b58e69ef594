#include <algorithm>
#include <unordered_map>
#include <utility>

#include "core/features/shapes.hpp"
#include "core/features/sources.hpp"
#include "core/mail/as_received.hpp"
#include "core/text/ascii.hpp"
#include "core/text/printable.hpp"

namespace thresher {
namespace {

constexpr std::size_t kMaxSenderHeaders = 48;
constexpr std::size_t kMaxAddressWords = 12;
constexpr std::size_t kMaxHeaderWords = 8;
constexpr std::size_t kMaxSubjectWords = 40;
constexpr std::size_t kMaxSenderBytes = 80;
constexpr std::size_t kMaxAddressListBytes = 8192;
constexpr std::size_t kAddressShape = 8;
constexpr std::size_t kSubjectShape = 4;

enum class HeaderUse { presence, words, addresses, signer };

// Only headers that senders write are listed, since there is no end to those that servers, filters and
// mail clients add. Date and Message-ID are left out because a server may supply them after the milter.
const std::unordered_map<std::string_view, HeaderUse> kSenderHeaders{
    {"auto-submitted", HeaderUse::words},
    {"cc", HeaderUse::addresses},
    {"content-class", HeaderUse::presence},
    {"content-disposition", HeaderUse::presence},
    {"content-language", HeaderUse::words},
    {"content-transfer-encoding", HeaderUse::presence},
    {"content-type", HeaderUse::presence},
    {"dkim-signature", HeaderUse::signer},
    {"errors-to", HeaderUse::presence},
    {"feedback-id", HeaderUse::presence},
    {"from", HeaderUse::addresses},
    {"importance", HeaderUse::words},
    {"in-reply-to", HeaderUse::presence},
    {"list-id", HeaderUse::presence},
    {"list-post", HeaderUse::presence},
    {"list-unsubscribe", HeaderUse::presence},
    {"list-unsubscribe-post", HeaderUse::presence},
    {"mail-followup-to", HeaderUse::presence},
    {"mailing-list", HeaderUse::presence},
    {"mime-version", HeaderUse::words},
    {"organization", HeaderUse::words},
    {"precedence", HeaderUse::presence},
    {"references", HeaderUse::presence},
    {"reply-to", HeaderUse::addresses},
    {"sender", HeaderUse::presence},
    {"subject", HeaderUse::presence},
    {"thread-index", HeaderUse::presence},
    {"to", HeaderUse::addresses},
    {"user-agent", HeaderUse::words},
    {"x-accept-language", HeaderUse::presence},
    {"x-mailer", HeaderUse::words},
    {"x-mailing-list", HeaderUse::presence},
    {"x-mimeole", HeaderUse::words},
    {"x-msmail-priority", HeaderUse::words},
    {"x-php-originating-script", HeaderUse::presence},
    {"x-priority", HeaderUse::words},
    {"x-sender", HeaderUse::presence},
};

// Calls `use` with the name and the first word of the value of each "name=value" between semicolons.
template <class Use>
void for_each_tag(std::string_view value, Use use) {
  constexpr int kMaxTags = 16;
  for (int count = 0; count < kMaxTags && !value.empty(); ++count) {
    const std::size_t end = ascii::find_or_end(value, ';');
    const std::string_view tag = value.substr(0, end);
    if (const std::size_t equals = tag.find('='); equals != std::string_view::npos) {
      const std::string_view rest = ascii::trim(tag.substr(equals + 1));
      use(ascii::trim(tag.substr(0, equals)),
          first_bytes(rest.substr(0, rest.find_first_of(" (")), kMaxWordBytes));
    }
    value.remove_prefix(std::min(end + 1, value.size()));
  }
}

void add_header_value(const Header& header, HeaderUse use, FeatureCollector& out) {
  if (use == HeaderUse::words) {
    for_first_words(header.value, kMaxHeaderWords,
                    [&](const Word& word) { out.add(Family::header_words, header.name, ":", word.text); });
  } else if (use == HeaderUse::addresses) {
    const Family family = header.name == "to" || header.name == "cc" ? Family::recipients : Family::addresses;
    for_first_words(header.value, kMaxAddressWords, [&](const Word& word) {
      out.add(family, header.name, ":", word.text);
      if (const std::size_t dot = word.text.rfind('.'); dot != std::string_view::npos) {
        out.add(family, header.name, ":", domain_of(word.text));
        out.add(family, header.name, ":", word.text.substr(dot));
      }
    });
    out.add(family, header.name, " shape:", shape_of(with_quoted_name(header.value), kAddressShape));
  } else if (use == HeaderUse::signer) {
    for_each_tag(header.value, [&](std::string_view tag, std::string_view domain) {
      if (tag == "d") out.add(Family::addresses, "signer:", ascii::lower(domain));
    });
  }
}

// Runs of four characters catch the made-up names and addresses that no whole word would repeat.
void add_sender_ngrams(std::string_view from, FeatureCollector& out) {
  constexpr std::size_t kGram = 4;
  from = first_bytes(from, kMaxSenderBytes);
  std::array<std::size_t, kGram> starts{};
  std::size_t characters = 0;
  for (std::size_t at = 0; at <= from.size(); ++at) {
    const bool continues_character = at < from.size() && (from[at] & 0xC0) == 0x80;
    if (continues_character) continue;
    const std::size_t start = std::exchange(starts[characters % kGram], at);
    if (++characters > kGram) out.add(Family::sender_grams, "from part:", from.substr(start, at - start));
  }
}

void add_subject(std::string_view subject, FeatureCollector& out) {
  for_first_words(subject, kMaxSubjectWords, [&](const Word& word) {
    out.add(Family::subject, "subject:", word.text);
    if (word.disguised) out.add(Family::subject, "subject style:disguised");
  });
  out.add(Family::subject, "subject shape:", shape_of(subject, kSubjectShape));
}

}  // namespace

void add_header_features(const Message& message, const Trace& trace, FeatureCollector& out) {
  // Sendmail may move this header, so its place is no feature.
  const std::string_view unordered = is_convertible_to_8bit(message) ? "content-transfer-encoding" : "";
  if (!unordered.empty()) out.add(Family::header_layout, "header:", unordered);
  std::string_view previous = "start";
  std::size_t read = 0;
  std::size_t recipients = 0;
  for (const Header& header : trace.headers) {
    const auto known = kSenderHeaders.find(header.name);
    if (known == kSenderHeaders.end() || header.name == unordered) continue;
    out.add(Family::header_layout, "header:", header.name);
    out.add(Family::header_layout, "order:", std::exchange(previous, header.name), ",", header.name);
    add_header_value(header, known->second, out);
    if (header.name == "to" || header.name == "cc") {
      recipients += std::ranges::count(std::string_view(header.value).substr(0, kMaxAddressListBytes), '@');
    }
    if (++read == kMaxSenderHeaders) break;
  }
  out.add(Family::recipients, "recipients:", magnitude_of(recipients));
  add_sender_ngrams(with_quoted_name(message.header("from")), out);
  add_subject(untagged_subject(message), out);
}

}  // namespace thresher
