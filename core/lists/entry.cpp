#include "core/lists/entry.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/origin/domain.hpp"
#include "core/origin/ip_address.hpp"
#include "core/policy/address_pattern.hpp"
#include "core/text/ascii.hpp"

namespace thresher {
namespace {

std::uint64_t hash_of_sender(std::string_view sender) {
  return XXH3_64bits(sender.data(), sender.size());
}

bool is_public_suffix(const std::string& pattern) {
  return pattern.find('@') == std::string::npos && organisational_domain("x." + pattern) == "x." + pattern;
}

}  // namespace

std::string_view name_of(ListKind kind) {
  return kind == ListKind::allow ? "allow" : "block";
}

std::optional<ListKind> list_kind_named(std::string_view name) {
  for (const ListKind kind : {ListKind::allow, ListKind::block}) {
    if (ascii::equals(name, name_of(kind))) return kind;
  }
  return std::nullopt;
}

std::string parse_listed_sender(std::string_view text) {
  std::string sender = parse_address_pattern(text);
  if (parse_ip_address(sender)) {
    throw Error(Fault::bad_data,
                fmt::format(R"("{}" is an IP address, and entries match the address in From)", sender));
  }
  if (is_public_suffix(sender) && text.find("*.") == std::string_view::npos) {
    throw Error(
        Fault::bad_data,
        fmt::format(R"("{0}" is nobody's own domain; write "*.{0}" if you mean every domain under it)",
                    sender));
  }
  return sender;
}

std::string written_sender(const std::string& sender) {
  if (sender.starts_with('#')) return "<" + sender + ">";  // It would start a comment.
  return is_public_suffix(sender) ? "*." + sender : sender;
}

std::string describe(const ListEntry& entry) {
  return fmt::format("{}'s entry {}", entry.user.empty() ? "the site" : entry.user,
                     written_sender(entry.sender));
}

std::size_t part_of_sender(std::string_view sender) {
  return hash_of_sender(sender) % kListParts;
}

ListPart::ListPart(std::size_t number, std::vector<ListEntry> entries)
    : number_(number), entries_(std::move(entries)) {
  for (const ListEntry& entry : entries_) hashes_.set(hash_of_sender(entry.sender) / kListParts % kBits);
}

std::span<const ListEntry> ListPart::entries_of(const std::string& sender) const {
  if (!hashes_[hash_of_sender(sender) / kListParts % kBits]) return {};
  const auto found = std::ranges::equal_range(entries_, sender, {}, &ListEntry::sender);
  return {found.begin(), found.end()};
}

}  // namespace thresher
