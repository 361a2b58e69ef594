#include "service/erasure/history.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text/split.hpp"

namespace thresher {
namespace {

constexpr std::size_t kScansErasedAtOnce = 2000;

// An alias that leads to nobody by now may have been the erased user's.
std::string addresses_of_the_others(const ScanRecord& scan, const ErasedUsers& erased) {
  const auto others = split(scan.recipients, " ");
  auto addresses = split(scan.addressed_to, " ");
  std::erase_if(addresses, [&](std::string_view address) {
    return erased.identities == nullptr ||
           std::ranges::count(others, erased.identities->user_of(address, erased.owners)) == 0;
  });
  return fmt::to_string(fmt::join(addresses, " "));
}

}  // namespace

ScanErasure erase_from_scan(ScanRecord& scan, const ErasedUsers& erased) {
  std::vector<std::string_view> recipients = split(scan.recipients, " ");
  bool is_named = std::erase_if(recipients, [&](std::string_view user) {
                    return erased.user_behind(user).has_value();
                  }) > 0;
  if (is_named && recipients.empty()) return ScanErasure::dropped;
  if (is_named) {
    scan.recipients = fmt::to_string(fmt::join(recipients, " "));
    scan.addressed_to = addresses_of_the_others(scan, erased);
    scan.envelope_sender.clear();  // Mailing lists spell the recipient into it.
  }

  const auto blank = [&](std::string& text) {
    std::string blanked = erased.blanked(text);
    const bool has_changed = blanked != text;
    text = std::move(blanked);
    is_named |= has_changed;
    return has_changed;
  };
  // The name in From and the client's address are theirs too.
  if (blank(scan.sender) || blank(scan.envelope_sender) || blank(scan.sender_name)) {
    for (std::string* text : {&scan.sender_name, &scan.envelope_sender, &scan.client}) text->clear();
  }
  for (std::string* text : {&scan.addressed_to, &scan.subject, &scan.decided_by, &scan.policy}) blank(*text);
  for (NamedReason& reason : examples_in(scan.totals)) blank(reason.feature);
  if (!is_named) return ScanErasure::untouched;
  for (TopicTotal& total : scan.totals)
    total.examples.clear();  // They can hold pieces of an address or a name.
  return ScanErasure::blanked;
}

ErasedHistory erase_from_history(Store& store, const ErasedUsers& erased) {
  ErasedHistory counts;
  for (ScanId last{};;) {
    std::vector<ScanRecord> scans = [&] {
      auto transaction = store.read();
      return scans_after(transaction, last, kScansErasedAtOnce);
    }();
    if (scans.empty()) return counts;
    last = scans.back().id;
    std::vector<ScanId> dropped;
    std::vector<ScanRecord> blanked;
    for (ScanRecord& scan : scans) {
      const ScanErasure erasure = erase_from_scan(scan, erased);
      if (erasure == ScanErasure::dropped) dropped.push_back(scan.id);
      if (erasure == ScanErasure::blanked) blanked.push_back(std::move(scan));
    }
    if (dropped.empty() && blanked.empty()) continue;
    auto transaction = store.write();
    delete_scans(transaction, dropped);
    rewrite_scan_texts(transaction, blanked);
    transaction.commit();
    counts.deleted += dropped.size();
    counts.blanked += blanked.size();
  }
}

}  // namespace thresher
