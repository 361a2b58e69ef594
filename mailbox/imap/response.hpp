#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace thresher {

/// A piece of a response. Lists stay flat, so that no nesting can exhaust the stack.
struct ImapToken {
  enum class Kind { atom, string, list };  ///< `list` stands for an opening parenthesis.

  Kind kind = Kind::atom;
  std::size_t depth = 0;  ///< How many lists it is inside.
  std::string text;
};

/// One response of a server, with its literals in place.
struct ImapResponse {
  std::vector<ImapToken> tokens;

  /// Empty past the end.
  std::string_view text(std::size_t index) const;
  /// Whether there is this atom at `index`, in any case.
  bool has(std::size_t index, std::string_view atom) const;
  /// The index of what follows an atom that starts with `name` in an outermost list, as in
  /// "(UID 7 FLAGS (\Seen))".
  std::optional<std::size_t> value_of(std::string_view name) const;
  std::optional<std::uint64_t> number_of(std::string_view name) const;
  /// The texts in the list at `index`.
  std::vector<std::string> list_at(std::size_t index) const;
};

std::optional<std::uint64_t> imap_number(std::string_view text);

/// Splits a server's bytes into responses. Throws on one that is past its limits.
class ImapReader {
 public:
  static constexpr std::size_t kLongestLine = 4 << 20;
  static constexpr std::size_t kMostTokens = 10'000;

  /// `receive` appends at least one byte, or throws.
  explicit ImapReader(std::function<void(std::string&)> receive) : receive_(std::move(receive)) {}

  /// The text of OK, NO, BAD and BYE is one token.
  ImapResponse next();

  /// What has come and is not yet used.
  std::string& pending() { return pending_; }

 private:
  std::string take_line();
  std::string take_bytes(std::size_t size);

  std::function<void(std::string&)> receive_;
  std::string pending_;
};

}  // namespace thresher
