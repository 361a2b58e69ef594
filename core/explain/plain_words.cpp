#include "core/explain/plain_words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/text/ascii.hpp"

namespace thresher {
namespace {

// "{}" stands for what follows the prefix. Of two prefixes that both match, the longer comes first.
constexpr auto kPhrases = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"client:", "it came from the address {}"},
    {"client network:", "it came from the network {}"},
    {"client name:none", "the sending server has no verified name"},
    {"client name:", "it came from a server of {}"},
    {"client name shape:", "the pattern of the sending server's name"},
    {"helo:an address", "the sending server gave an address in place of its name"},
    {"helo:no host name", "the sending server gave no proper name"},
    {"helo:", "the sending server said that it belongs to {}"},
    {"helo and client name:differ", "the sending server gave another name than its verified one"},
    {"helo and client name:", "the sending server gave its true name"},
    {"tls:yes", "it came over an encrypted connection"},
    {"tls:no", "it came without encryption"},
    {"received:", "\"{}\" in the record of its route"},
    {"hops:", "the number of servers that it passed before ours ({})"},

    {"envelope:none", "it has no return address"},
    {"envelope:", "its return address is at {}"},
    {"envelope and from:differ", "its return address is in another domain than its sender"},
    {"envelope and from:", "its return address is in its sender's domain"},
    {"our authentication:sender proven", "its sender is proven"},
    {"our authentication:sender failed", "its sender's domain disowns it"},
    {"our authentication:sender ", "its sender is not proven"},
    {"our authentication:", "the check of its sender gave {}"},
    {"authentication:", "the check of its sender gave {}"},
    {"dkim=pass for:", "a valid signature of {}"},
    {"spf=pass for:", "{} vouches for the sending server"},
    {"dmarc=pass for:", "it is proven to be from {}"},
    {"proven sender:", "it is proven to be from {}"},
    {"proven domain:", "it is proven to be from {}"},
    {"unproven sender:", "it is not proven to be from {}"},
    {"unproven domain:", "it is not proven to be from {}"},
    {"signer:", "a signature in the name of {}"},
    {"from:", "\"{}\" in the sender's name or address"},
    {"from part:", "how the sender's name or address is written"},
    {"from shape:", "how the sender's name or address is written"},
    {"reply-to:", "\"{}\" in the address for replies"},
    {"reply-to shape:", "how the address for replies is written"},

    {"subject:", "\"{}\" in the subject"},
    {"subject style:", "a disguised word in the subject"},
    {"subject shape:", "the capitals and signs with which the subject begins"},

    {"greeting:", "it begins with \"{}\""},
    {"capitals:", "\"{}\" in capitals"},
    {"capitals percent:0", "hardly any words in capitals"},
    {"capitals percent:", "its share of words in capitals"},
    {"style:disguised", "a disguised word"},
    {"number:", "a number written like {}"},
    {"signs:", "its punctuation and line breaks"},
    {"length:", "the length of the text"},
    {"limit:words", "the length of the text"},

    {"link:", "a link to {}"},
    {"link text:", "a link that shows one site and leads to another"},
    {"links:0", "it has no links"},
    {"links:", "the number of links"},
    {"path:", "\"{}\" in a link"},
    {"anchor shape:", "the pattern of a linked site's name"},
    {"written link shape:", "the pattern of a linked site's name"},
    {"image shape:", "where its pictures come from"},
    {"form shape:", "a form to fill in"},

    {"to:", "\"{}\" among the recipients"},
    {"cc:", "\"{}\" among the recipients"},
    {"to shape:", "how the recipients are written"},
    {"cc shape:", "how the recipients are written"},
    {"recipients:0", "it names no recipient"},
    {"recipients:", "the number of recipients"},
    {"header:in-reply-to", "it is written as a reply"},
    {"header:references", "it is written as a reply"},
    {"header:list-", "it is marked as mail from a list"},
    {"header:", "it has the header {}"},
    {"order:", "the order of its headers"},
    {"x-mailer:", "it was written with a program that calls itself \"{}\""},
    {"user-agent:", "it was written with a program that calls itself \"{}\""},
    {"part:text/html", "it is formatted like a web page"},
    {"part:text/plain", "how its plain text is encoded"},
    {"part:", "a part of the type {}"},
    {"parts:", "which parts it has"},
    {"file:", "an attached {} file"},
    {"defect:", "it is malformed ({})"},
    {"html:", "how its formatting is written"},
    {"font size:", "text of {} pixels"},
    {"colour:", "the colour of its text"},
    {"hidden text:", "hidden text"},
});

// In the order of `Topic`.
constexpr std::array<TopicWords, kTopicCount> kTopicWords{{
    {"sender", "Sender", "its sender"},
    {"route", "Route", "the servers that it came through"},
    {"subject", "Subject", "its subject"},
    {"text", "Text", "its text"},
    {"links", "Links", "its links"},
    {"form", "Headers and format", "the way it is put together"},
    {"own_history", "This user's own history", "what the recipient has done with similar mail"},
    {"baseline", "Starting point of all mail", ""},
    {"rules", "Lists and rules", "a fixed rule"},
    {"undivided", "The whole message", "what it has in common with earlier mail"},
}};

}  // namespace

std::string in_plain_words(std::string_view feature) {
  if (feature == kOwnLessons)
    return "what they have junked, rescued or kept of this sender's or similar mail";
  if (feature == kProvenSender || feature == kUnprovenSender || feature == kLoneReport)
    return std::string(feature);
  if (feature.starts_with("link:") && feature.find('.') == std::string_view::npos)
    return fmt::format("a link to a site that ends in \"{}\"", feature.substr(feature.find(':') + 1));
  for (const auto& [prefix, phrase] : kPhrases) {
    if (feature.starts_with(prefix)) return fmt::format(fmt::runtime(phrase), feature.substr(prefix.size()));
  }
  // What is left is a word of a header, or one or two words of the text.
  const std::size_t colon = feature.find(':');
  if (colon != std::string_view::npos && ascii::is_letter(feature.front()))
    return fmt::format("\"{}\" in the header {}", feature.substr(colon + 1), feature.substr(0, colon));
  return fmt::format("\"{}\"", feature);
}

const TopicWords& words_for(Topic topic) {
  return kTopicWords.at(static_cast<std::size_t>(topic));
}

}  // namespace thresher
