#pragma once

#include <bitset>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace thresher {

/// The values are stored.
enum class ListKind { allow, block };

std::string_view name_of(ListKind kind);
/// In any letter case.
std::optional<ListKind> list_kind_named(std::string_view name);

/// A sender on the site's list or on a user's.
struct ListEntry {
  std::string sender;  ///< A canonical pattern.
  std::string user;    ///< Empty for the site.
  ListKind kind = ListKind::allow;

  auto operator<=>(const ListEntry&) const = default;
};

/// Like `parse_address_pattern`, but a public suffix such as "com" is more likely a slip than a wish, so it
/// has to be written as "*.com".
std::string parse_listed_sender(std::string_view text);
/// The form of a canonical pattern that `parse_listed_sender` reads back.
std::string written_sender(const std::string& sender);

/// As in "the site's entry example.com".
std::string describe(const ListEntry& entry);

/// All entries are spread over this many parts by their senders, so that a change or a look-up reads few.
inline constexpr std::size_t kListParts = 256;
std::size_t part_of_sender(std::string_view sender);

/// The entries of one part.
class ListPart {
 public:
  /// The entries must be sorted.
  ListPart(std::size_t number, std::vector<ListEntry> entries);

  std::size_t number() const { return number_; }
  /// Everybody's entries with this very pattern, sorted by user.
  std::span<const ListEntry> entries_of(const std::string& sender) const;

 private:
  static constexpr std::size_t kBits = 1 << 14;

  std::size_t number_;
  std::vector<ListEntry> entries_;
  std::bitset<kBits> hashes_;  ///< Most senders are on no list, and this spares them the search.
};

}  // namespace thresher
