#include "core/lists/ruling.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/feedback/identity.hpp"
#include "core/origin/domain.hpp"
#include "core/policy/address_pattern.hpp"
#include "core/sent/sent_record.hpp"
#include "core/text/ascii.hpp"

namespace thresher {
namespace {

constexpr std::string_view kAllowedBy = "allowed by ";
constexpr std::string_view kBlockedBy = "blocked by ";
constexpr std::string_view kNotAllowedBy = "not allowed by ";
constexpr std::string_view kNotFiltered = " is not filtered";

// Everybody's entries for each pattern that matches one address, the most specific pattern first.
using MatchingEntries = std::vector<std::span<const ListEntry>>;

MatchingEntries entries_matching(const std::string& address, const ListSource& lists) {
  MatchingEntries matching;
  if (address.find('@') == std::string::npos) return matching;
  for (const std::string& pattern : patterns_matching(address)) {
    const ListPart* part = lists.part(part_of_sender(pattern));
    if (part == nullptr) continue;
    if (const auto entries = part->entries_of(pattern); !entries.empty()) matching.push_back(entries);
  }
  return matching;
}

const ListEntry* entry_for(const Addressee& addressee, const MatchingEntries& matching) {
  // An entry may date from before it was known whose mailbox the address leads to.
  const std::string address = owner_named(addressee.address);
  for (const auto entries : matching) {
    for (const std::string_view user : std::initializer_list<std::string_view>{addressee.user, address, ""}) {
      const auto found = std::ranges::lower_bound(entries, user, std::less<>(), &ListEntry::user);
      if (found != entries.end() && found->user == user) return &*found;
    }
  }
  return nullptr;
}

bool is_from_own_domain(const ListedMail& mail, const ListSource& lists) {
  const std::string domain = domain_name_of(mail.checked_sender);
  return lists.is_own_domain(domain) || std::ranges::any_of(mail.addressees, [&](const Addressee& addressee) {
           return domain_name_of(addressee.address) == domain || domain_name_of(addressee.user) == domain;
         });
}

// Such an address can match an entry, though no checker has looked up the entry's domain.
bool has_disguised_domain(std::string_view address) {
  return !ascii::is_7bit(domain_of_address(in_punycode(address))) || patterns_matching(address).size() == 1;
}

std::string_view sign_of_forgery(const ListedMail& mail) {
  if (mail.authors.size() > 1 || mail.authors.front() != mail.checked_sender)
    return "From can be read as more than one address";
  if (has_disguised_domain(mail.checked_sender)) return "the domain in From only looks like that one";
  return mail.is_forged ? "the message appears to be forged" : "";
}

// Why the message may not be from the sender that an entry allows. Empty if nothing says so.
std::string_view doubt_about_sender(const ListedMail& mail, const ListSource& lists) {
  if (const std::string_view sign = sign_of_forgery(mail); !sign.empty()) return sign;
  if (mail.proof != Proof::proven && is_from_own_domain(mail, lists))
    return "mail from our own domain needs proof of its sender";
  return {};
}

}  // namespace

ListRuling ruling_of_lists(const ListedMail& mail, const ListSource& lists) {
  std::vector<MatchingEntries> by_author;
  for (const std::string& author : mail.authors) {
    if (auto matching = entries_matching(author, lists); !matching.empty())
      by_author.push_back(std::move(matching));
  }
  if (by_author.empty()) return {};

  const Addressee anybody;
  const ListEntry* allowing = nullptr;
  const ListEntry* blocking = nullptr;
  bool is_blocked_for_all = true;
  for (const Addressee& addressee : mail.addressees.empty() ? std::span(&anybody, 1) : mail.addressees) {
    bool is_blocked = false;
    for (const MatchingEntries& matching : by_author) {
      const ListEntry* entry = entry_for(addressee, matching);
      if (entry == nullptr) continue;
      is_blocked |= entry->kind == ListKind::block;
      const ListEntry*& first = entry->kind == ListKind::block ? blocking : allowing;
      if (first == nullptr) first = entry;
    }
    is_blocked_for_all &= is_blocked;
  }
  if (is_blocked_for_all && blocking != nullptr)
    return {ListKind::block, std::string(kBlockedBy) + describe(*blocking)};
  if (allowing == nullptr) return {};
  if (const std::string_view doubt = doubt_about_sender(mail, lists); !doubt.empty())
    return {.reason = fmt::format("{}{}, since {}", kNotAllowedBy, describe(*allowing), doubt)};
  return {ListKind::allow, std::string(kAllowedBy) + describe(*allowing)};
}

bool has_forged_sender(const ListedMail& mail) {
  return !mail.authors.empty() && !sign_of_forgery(mail).empty();
}

std::string reason_not_to_filter(const Policy& policy) {
  return fmt::format("mail for {}{}", policy.name, kNotFiltered);
}

bool is_listed_verdict(std::string_view reason) {
  return reason.starts_with(kAllowedBy) || reason.starts_with(kBlockedBy) || reason.ends_with(kNotFiltered);
}

}  // namespace thresher
