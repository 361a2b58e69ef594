#include "service/learning/teaching.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/feedback/delivery.hpp"
#include "core/mail/enclosures.hpp"
#include "core/text/split.hpp"
#include "storage/tables/history_search.hpp"
#include "storage/tables/owners.hpp"

namespace thresher {
namespace {

Teaching::Item item_about(const StoredMail& stored, const Lesson& blank, HashKey key) {
  Lesson lesson = lesson_from(stored.mail, key, blank.label, blank.user, blank.time);
  lesson.wrapper = blank.wrapper ? blank.wrapper : stored.wrapper;
  return {std::move(lesson), delivery_of(stored.mail.message, key).scan, stored.mail.authors};
}

ForwardKind kind_of_stored(const TokenizedMessage& mail, std::string_view bytes, const Settings& settings) {
  return forward_kind(mail.message, bytes, mail.extraction.claim.proof, settings.reports, settings.relays);
}

// Only the sender of refused mail is told its id, so whoever quotes that id has it from them.
bool was_delivered_to(const ScanRecord& scan, const std::string& user, const Identities& identities,
                      const Owners& owners) {
  if (scan.action == Action::reject) return false;
  const std::string canonical = identities.user_of(user, owners);
  return std::ranges::any_of(split(scan.recipients, " "), [&](std::string_view recipient) {
    return identities.user_of(recipient, owners) == canonical;
  });
}

// A sender can copy another message's Message-ID, so nothing is guessed if the user has had two with it.
std::optional<ScanId> scan_cited_by(Transaction& transaction, std::int64_t message_id,
                                    const std::string& user, const Identities& identities,
                                    const Owners& owners) {
  constexpr std::size_t kMostCopiesCompared = 10'000;
  auto scans = scans_without_features(transaction,
                                      scans_with_message_id(transaction, message_id, kMostCopiesCompared));
  std::erase_if(scans,
                [&](const ScanRecord& scan) { return !was_delivered_to(scan, user, identities, owners); });
  const auto differs = [&](const ScanRecord& scan) { return scan.digest != scans[0].digest; };
  return scans.empty() || std::ranges::any_of(scans, differs) ? std::nullopt : std::optional(scans[0].id);
}

}  // namespace

StoredMail read_stored_mail(std::string_view bytes, HashKey key, const Settings& settings) {
  StoredMail stored{read_message(bytes, key, settings)};
  const auto original = inside_report_safe(stored.mail.message, bytes);
  if (!original) return stored;
  // spamass-milter leaves our header on the wrapper as well. No sender can know its id beforehand.
  const auto outer_scan = delivery_of(stored.mail.message, key).scan;
  if (outer_scan && outer_scan != delivery_of(parse_headers(*original), key).scan) return stored;
  return {read_message(*original, key, settings), digest_of(stored.mail.message, key)};
}

Teaching teaching_of_report(std::string_view bytes, const Lesson& blank, HashKey key,
                            const Settings& settings) {
  const Originals originals = originals_in(bytes, settings.reports);
  Teaching teaching{.forwarder = blank.user};
  if (originals.quoted_id)
    teaching.items.push_back({.lesson = blank, .scan = originals.quoted_id, .is_only_quoted = true});
  if (originals.cited_id)
    teaching.items.push_back({.lesson = blank, .is_only_quoted = true, .cited_id = originals.cited_id});
  for (const std::string& original : originals.messages) {
    teaching.items.push_back(item_about(read_stored_mail(original, key, settings), blank, key));
  }
  if (teaching.items.empty()) teaching.problem = kNoOriginal;
  return teaching;
}

Teaching teaching_of(std::string_view bytes, const Lesson& blank, Forwards forwards, HashKey key,
                     const Settings& settings) {
  const StoredMail stored = read_stored_mail(bytes, key, settings);
  const Message& message = stored.mail.message;
  if (forwards != Forwards::unwrapped) {
    const ForwardKind kind =
        stored.wrapper ? ForwardKind::none : kind_of_stored(stored.mail, bytes, settings);
    // Good mail may well enclose spam, as when a colleague asks about it.
    if (kind == ForwardKind::none || (kind == ForwardKind::likely && blank.label == Label::ham) ||
        (kind == ForwardKind::unproven_report && forwards == Forwards::left_out)) {
      return {{item_about(stored, blank, key)}};
    }
    if (kind == ForwardKind::likely && forwards == Forwards::left_out)
      return {.problem = "it is a user's forward"};
    if (kind != ForwardKind::likely && settings.reports.label_in_headers(message) != blank.label)
      return {.problem = "it is a report to the address for the other label"};
  }
  Lesson unwrapped = blank;
  unwrapped.wrapper = digest_of(message, key);
  Teaching teaching = teaching_of_report(bytes, unwrapped, key, settings);
  if (blank.user.empty()) teaching.forwarder = sender_address(message);
  return teaching;
}

void look_up_originals(Transaction& transaction, Teaching& teaching, const Identities& identities) {
  const Owners owners = stored_owners(transaction);
  for (Teaching::Item& item : teaching.items) {
    if (item.cited_id) {
      item.scan =
          scan_cited_by(transaction, *item.cited_id, teaching.forwarder.value_or(""), identities, owners);
      if (!item.scan)
        teaching.problem = "history has no single message for its sender with the Message-ID that it cites";
    }
    if (!item.scan) continue;
    auto scans = scans_numbered(transaction, {&*item.scan, 1});
    if (!scans.empty() && was_delivered_to(scans[0], teaching.forwarder.value_or(""), identities, owners)) {
      item.lesson.digest = scans[0].digest;
      item.lesson.features = std::move(scans[0].features);
      item.lesson.stamp = Stamp{scans[0].id};
      item.is_only_quoted = false;
      continue;
    }
    if (item.is_only_quoted)
      teaching.problem = fmt::format("history has no message {} for its sender", to_string(*item.scan));
    item.scan.reset();
  }
  std::erase_if(teaching.items, [](const Teaching::Item& item) { return item.is_only_quoted; });
}

void look_up_originals(Store& store, Teaching& teaching, const Identities& identities) {
  if (!teaching.forwarder) return;
  auto transaction = store.read();
  look_up_originals(transaction, teaching, identities);
}

std::vector<Digest> digests_taught_by(std::string_view bytes, HashKey key, const Settings& settings) {
  const StoredMail stored = read_stored_mail(bytes, key, settings);
  std::vector<Digest> digests{digest_of(stored.mail.message, key)};
  if (stored.wrapper) {
    digests.push_back(*stored.wrapper);
  } else if (kind_of_stored(stored.mail, bytes, settings) != ForwardKind::none) {
    for (const Teaching::Item& item : teaching_of_report(bytes, {}, key, settings).items) {
      if (!item.is_only_quoted) digests.push_back(item.lesson.digest);
    }
  }
  return digests;
}

}  // namespace thresher
