#include "core/feedback/forwards.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/mail/enclosures.hpp"
#include "core/origin/domain.hpp"
#include "core/search/search_text.hpp"
#include "core/sent/sent_mail.hpp"
#include "core/text/ascii.hpp"
#include "core/text/lines.hpp"

namespace thresher {
namespace {

// A later one would be the original's own text, which its sender chose.
std::optional<ScanId> first_quoted_id(std::string_view text) {
  constexpr std::size_t kLongestStamp = 200;
  constexpr std::size_t kIdDigits = 16;
  constexpr std::string_view kField = "id=";
  const std::size_t name = ascii::find(text, "x-thresher:");
  if (name == std::string_view::npos) return std::nullopt;
  const std::string_view stamp = text.substr(name, kLongestStamp);
  const std::size_t field = stamp.find(kField);
  if (field == std::string_view::npos) return std::nullopt;
  return parse_scan_id(stamp.substr(field + kField.size(), kIdDigits));
}

// The start of what follows the first colon, as in "Fwd: Offer" and "Betreff: Offer". Clients wrap the rest.
std::optional<std::string_view> text_after_label(std::string_view line) {
  constexpr std::size_t kComparedBytes = 40;
  const std::size_t colon = line.find(':');
  if (colon == std::string_view::npos) return std::nullopt;
  const std::size_t start =
      ascii::skip(line, colon + 1, [](char c) { return c == '*' || ascii::is_blank(c); });
  return ascii::trim_end(line.substr(start, kComparedBytes));
}

// In every language, an inline forward quotes the subject that it repeats in its own.
bool is_inline_forward(const Message& forward, std::string_view own_text) {
  const auto subject = text_after_label(forward.header("subject"));
  while (subject && !own_text.empty()) {
    if (text_after_label(take_line(own_text)) == subject) return true;
  }
  return false;
}

// The earlier ones in References are other messages of the thread.
std::optional<std::int64_t> forwarded_message_id(const Message& forward) {
  for (const std::string_view name : {"x-forwarded-message-id", "in-reply-to", "references"}) {
    const std::string_view ids = forward.header(name);
    if (const auto hash = hash_of_message_id(ids.substr(ids.rfind('<') + 1))) return hash;
  }
  return std::nullopt;
}

bool has_stamp(const Message& message) {
  return !message.header("x-thresher").empty();
}

bool is_redirected(const Message& message, const ReportSettings& settings) {
  return !message.header("resent-from").empty() || !message.header("resent-to").empty() ||
         (has_stamp(message) && !settings.label_in_headers(message));
}

// An outsider can provoke a bounce or an automatic reply, and choose where it goes and what it encloses.
bool is_automatic_answer(const Message& message) {
  const std::string_view automatic = message.header("auto-submitted");
  return (!automatic.empty() && !ascii::starts_with(automatic, "no")) ||
         ascii::starts_with(message.header("content-type"), "multipart/report");
}

std::string first_address_in(const Message& message, std::string_view header) {
  const auto addresses = addresses_in(message.header(header));
  return addresses.empty() ? "" : addresses.front();
}

bool share_a_domain(std::string_view one, std::string_view other) {
  return organisational_domain(domain_of_address(one)) == organisational_domain(domain_of_address(other));
}

// A name is shortened and folded, so it can have another domain than the one that was proven.
bool has_mailbox(std::string_view address, const Owners& owners) {
  const std::string name = owner_named(address);
  const std::string domain = ascii_domain(domain_of_address(address));
  return !domain.empty() && ascii_domain(domain_of_address(name)) == domain && owners.contains(name);
}

std::string user_who_logged_in(const Submission& submission, const Identities& identities,
                               const Owners& owners) {
  std::string user = user_of_login(submission.login, submission.envelope.sender, owners);
  if (owners.contains(user)) return user;
  // No mailbox is known, as with POP3, so take the name under which the user's incoming mail is judged.
  const std::string sender = owner_named(submission.envelope.sender);
  return identities.user_of(sender.starts_with(user + '@') ? sender : user, owners);
}

bool was_received_by_forwarder(const Message& attached, const Message& forward) {
  const std::string forwarder = owner_named(sender_address(forward));
  const auto is_forwarder = [&](const std::string& address) { return owner_named(address) == forwarder; };
  for (const std::string_view name : {"to", "cc", "delivered-to", "x-original-to"}) {
    if (std::ranges::any_of(addresses_in(attached.header(name)), is_forwarder)) return true;
  }
  return (has_stamp(attached) || !attached.header("received").empty()) &&
         share_a_domain(forwarder, first_address_in(forward, "to"));
}

// Mail that the milter has stamped came without a login.
bool may_be_outsiders(const Message& message, Proof proof, const ReportSettings& settings,
                      std::span<const Network> relays) {
  if (!has_stamp(message)) return false;
  const auto client = trace_of(message, nullptr, relays).client.address;
  if (!client || is_internal(*client) || is_in_any(settings.networks, *client)) return false;
  // The sender chooses To, but our own server writes the first Delivered-To.
  const char* header = message.header("delivered-to").empty() ? "to" : "delivered-to";
  const std::string sender = sender_address(message);
  return proof != Proof::proven ||
         !(settings.is_in_our_domain(sender) || share_a_domain(sender, first_address_in(message, header)));
}

}  // namespace

std::optional<Label> ReportSettings::label_for(std::string_view address) const {
  if (!is_on()) return std::nullopt;
  const std::string name = owner_named(address);
  if (std::ranges::count(spam, name) > 0) return Label::spam;
  return std::ranges::count(ham, name) > 0 ? std::optional(Label::ham) : std::nullopt;
}

std::optional<Label> ReportSettings::label_in_headers(const Message& message) const {
  if (!is_on()) return std::nullopt;
  for (const std::string_view name : {"to", "cc"}) {
    for (const std::string& address : addresses_in(message.header(name))) {
      if (const auto label = label_for(address)) return label;
    }
  }
  return std::nullopt;
}

bool ReportSettings::is_in_our_domain(std::string_view address) const {
  const std::string domain = ascii_domain(domain_of_address(address));
  const auto is_beside = [&](const std::string& ours) {
    const std::string own = ascii_domain(domain_of_address(ours));
    return domain == own || domain == organisational_domain(own);
  };
  return std::ranges::any_of(spam, is_beside) || std::ranges::any_of(ham, is_beside);
}

Originals originals_in(std::string_view bytes, const ReportSettings& settings) {
  const Message forward = parse_headers(bytes);
  if (is_redirected(forward, settings)) return {{std::string(bytes)}};
  Enclosures enclosures = enclosures_of(bytes);
  // An inline forward also passes on whatever its original had attached.
  if (const auto id = first_quoted_id(enclosures.own_text)) return {.quoted_id = id};
  if (enclosures.messages.empty() || is_inline_forward(forward, enclosures.own_text))
    return {.cited_id = forwarded_message_id(forward)};
  return {std::move(enclosures.messages)};
}

std::string reporter_of(const Submission& submission, const ReportSettings& settings,
                        const Identities& identities, const Owners& owners) {
  const auto refusal = [](const char* why) { return Error(Fault::bad_data, why); };
  const Message& message = submission.message;
  const Envelope& envelope = submission.envelope;
  const bool is_redirect = is_redirected(message, settings);
  if (envelope.sender.empty() || (!is_redirect && is_automatic_answer(message)))
    throw refusal("it is a bounce or an automatic reply");
  if (!submission.login.empty()) return user_who_logged_in(submission, identities, owners);

  std::string author = is_redirect ? first_address_in(message, "resent-from") : sender_address(message);
  if (author.empty()) author = envelope.sender;
  const Proof proof = is_redirect ? Proof::unchecked : submission.proof;
  const bool is_from_named_network =
      envelope.client.address && is_in_any(settings.networks, *envelope.client.address);
  // Whoever has a user's signed mail can send it again to any address, so it must name this one itself.
  const bool is_proven = proof == Proof::proven && settings.label_in_headers(message);
  if (!is_from_named_network && !is_proven)
    throw refusal("its sender has no login, is not in reports.networks, and is not proven");
  if (proof == Proof::failed) throw refusal("its From is forged");
  if (!has_mailbox(author, owners) && !settings.is_in_our_domain(author))
    throw refusal("its sender is not in the domain of a report address");
  return identities.user_of(author, owners);
}

// A spammer may shape mail like a forward, to keep their own text from being learnt or to choose what is.
ForwardKind forward_kind(const Message& message, std::string_view bytes, Proof proof,
                         const ReportSettings& settings, std::span<const Network> relays) {
  if (settings.label_in_headers(message)) {
    const bool may_be_ours = settings.is_in_our_domain(sender_address(message)) && proof != Proof::failed;
    if (!has_stamp(message) || may_be_ours)
      return may_be_outsiders(message, proof, settings, relays) ? ForwardKind::unproven_report
                                                                : ForwardKind::report;
  }
  if (std::ranges::none_of(message.parts, is_enclosed_message) || is_automatic_answer(message) ||
      !message.header("list-id").empty() || may_be_outsiders(message, proof, settings, relays)) {
    return ForwardKind::none;
  }
  const bool is_likely = std::ranges::any_of(enclosures_of(bytes).messages, [&](const std::string& attached) {
    return was_received_by_forwarder(parse_headers(attached), message);
  });
  return is_likely ? ForwardKind::likely : ForwardKind::none;
}

}  // namespace thresher
