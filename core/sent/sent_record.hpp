#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/features/features.hpp"
#include "core/hash_key.hpp"
#include "core/sent/sent_mail.hpp"

namespace thresher {

/// Anybody may cite a Message-ID for this long, or for `sent.keep` if that is less. It outlasts the five days
/// for which servers try before they bounce. Later, the recipients are still trusted as correspondents.
inline constexpr std::chrono::days kKeepMessageIds{7};

/// Something that a user has written to or written, as a keyed hash. It is stored as it is.
struct SentEntry {
  FeatureId hash = 0;
  std::uint32_t seconds = 0;  ///< Since 1970.

  Time time() const { return Time(Duration(seconds)); }
  bool operator==(const SentEntry&) const = default;
};

/// A Message-ID, with one of the message's recipients.
struct MessageEntry : SentEntry {
  FeatureId recipient = 0;

  bool operator==(const MessageEntry&) const = default;
};

/// All that is remembered of one user's outgoing mail.
struct SentRecord {
  std::string writer;
  std::vector<SentEntry> correspondents;  ///< Sorted by hash. Each has the time of the last message to them.
  std::vector<MessageEntry> messages;     ///< Sorted by hash.
  /// The addresses that the user sends from, and the users that these stand for, with the time of their last
  /// use. One such as "@example.org" is a domain that is known to be the site's own.
  std::map<std::string, Time> names;

  /// Takes a message whose recipients are all outside the site. Repeating it changes nothing.
  void add(const SentMail& mail, HashKey key);
  void add_name(const std::string& name, Time time);

  /// Drops what is too old at `time`.
  void expire(Duration keep, Time time);
  void forget_since(Time time);
  /// Drops what was written to each of these addresses up to its time.
  void forget_recipients(const std::map<FeatureId, Time>& until);
  /// Drops the oldest entries until they take no more than this.
  void shrink_to(std::size_t bytes);

  bool is_empty() const { return correspondents.empty() && messages.empty() && names.empty(); }
  bool operator==(const SentRecord&) const = default;
};

/// "@example.org" for pat@mail.example.org. Empty for a name without a domain.
std::string domain_name_of(std::string_view address);

}  // namespace thresher
