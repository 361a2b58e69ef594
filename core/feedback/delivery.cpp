#include "core/feedback/delivery.hpp"

#include <xxhash.h>

#include <charconv>

#include "core/feedback/identity.hpp"
#include "core/text/ascii.hpp"
#include "core/text/split.hpp"

namespace thresher {
namespace {

// Nothing if no header has a verdict. Any mark counts, as it does for a delivery rule, so a sender gains
// nothing by adding a "No".
std::optional<Label> verdict_in_headers(const Message& message) {
  std::optional<Label> verdict;
  for (const auto& [name, value] : message.headers) {
    if (name != "x-spam-flag" && name != "x-spam" && name != "x-spam-status" && name != "x-bogosity")
      continue;
    if (ascii::starts_with(value, "yes") || (name == "x-bogosity" && ascii::starts_with(value, "spam")))
      return Label::spam;
    verdict = Label::ham;
  }
  return verdict;
}

}  // namespace

// When rspamd tags a subject, it writes no header.
Label other_filters_verdict(const Message& message) {
  const bool is_tagged = untagged_subject(message) != message.header("subject");
  return verdict_in_headers(message).value_or(is_tagged ? Label::spam : Label::ham);
}

bool is_sent_by(const Delivery& delivery, std::string_view user) {
  return !delivery.author.empty() && Identities().user_of(delivery.author, {std::string(user)}) == user;
}

std::optional<Stamp> stamp_of(const Message& message) {
  std::string_view header = message.header("x-thresher");
  if (header.starts_with(kTrialStamp)) header.remove_prefix(kTrialStamp.size());
  auto verdict = verdict_named(header.substr(0, header.find(';')));
  std::optional<ScanId> id;
  double probability = -1;
  for (const std::string_view word : split(header, "; ")) {
    const std::string_view value = word.substr(word.find('=') + 1);
    if (word.starts_with("id=")) id = parse_scan_id(value);
    if (word.starts_with("probability=")) std::from_chars(value.begin(), value.end(), probability);
    if (word == "held") verdict = Verdict::spam;  // It says "unsure", to reach the inbox once released.
  }
  const bool is_probability = probability >= 0 && probability <= 1;
  if (!id || !verdict || !is_probability) return std::nullopt;
  return Stamp{*id, *verdict, probability};
}

Delivery delivery_of(const Message& message, HashKey key) {
  std::string identity;
  for (const std::string_view name :
       {"x-thresher", "received", "message-id", "date", "from", "to", "subject"}) {
    identity.append(message.header(name)).append("\n");
  }
  const std::string_view stamp = message.header("x-thresher");
  const bool is_of_trial = stamp.starts_with(kTrialStamp);
  // Outside a trial, a tag in the subject may be our own.
  const auto verdict = is_of_trial ? other_filters_verdict(message) : verdict_in_headers(message);
  Delivery delivery{
      .fingerprint = XXH3_64bits_withSeed(identity.data(), identity.size(), static_cast<std::uint64_t>(key)),
      .marked_by = verdict == Label::spam ? MarkedBy::another_filter : MarkedBy::nobody,
      .is_of_trial = is_of_trial,
      .category = std::string(message.header("x-thresher-category")),
      .author = message.header("received").empty() ? sender_address(message) : ""};
  if (verdict_named(stamp.substr(0, stamp.find(';'))) == Verdict::spam) delivery.marked_by = MarkedBy::us;
  for (const std::string_view word : split(stamp, "; ")) {
    if (word.starts_with("id=")) delivery.scan = parse_scan_id(word.substr(word.find('=') + 1));
  }
  return delivery;
}

}  // namespace thresher
