#include "core/feedback/delivery.hpp"

#include <xxhash.h>

#include "core/feedback/identity.hpp"
#include "core/text/ascii.hpp"
#include "core/text/split.hpp"

namespace thresher {
namespace {

bool another_filter_says_spam(const Message& message) {
  for (const auto& [name, value] : message.headers) {
    const bool is_flag = name == "x-spam-flag" || name == "x-spam" || name == "x-spam-status";
    if (is_flag && ascii::lower(value).starts_with("yes")) return true;
    if (name == "x-bogosity" && value.starts_with("Spam")) return true;
  }
  return false;
}

}  // namespace

bool is_sent_by(const Delivery& delivery, std::string_view user) {
  return !delivery.author.empty() && Identities().user_of(delivery.author, {std::string(user)}) == user;
}

Delivery delivery_of(const Message& message, HashKey key) {
  std::string identity;
  for (const std::string_view name :
       {"x-thresher", "received", "message-id", "date", "from", "to", "subject"}) {
    identity.append(message.header(name)).append("\n");
  }
  Delivery delivery{
      .fingerprint = XXH3_64bits_withSeed(identity.data(), identity.size(), static_cast<std::uint64_t>(key)),
      .marked_by = another_filter_says_spam(message) ? MarkedBy::another_filter : MarkedBy::nobody,
      .category = std::string(message.header("x-thresher-category")),
      .author = message.header("received").empty() ? sender_address(message) : ""};
  const std::string_view stamp = message.header("x-thresher");
  if (verdict_named(stamp.substr(0, stamp.find(';'))) == Verdict::spam) delivery.marked_by = MarkedBy::us;
  for (const std::string_view word : split(stamp, "; ")) {
    if (word.starts_with("id=")) delivery.scan = parse_scan_id(word.substr(word.find('=') + 1));
  }
  return delivery;
}

}  // namespace thresher
