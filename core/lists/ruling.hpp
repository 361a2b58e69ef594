#pragma once

#include <span>

#include "core/lists/entry.hpp"
#include "core/origin/proof.hpp"
#include "core/policy/policy.hpp"

namespace thresher {

/// Where the entries are looked up: in the daemon's memory, or in the database.
class ListSource {
 public:
  virtual ~ListSource() = default;
  /// Null if it has no entries. It lasts as long as the source.
  virtual const ListPart* part(std::size_t number) const = 0;
  /// Takes a name as `domain_name_of` gives it.
  virtual bool is_own_domain(const std::string& name) const = 0;
};

/// The facts about a message that the lists depend on.
struct ListedMail {
  std::span<const std::string> authors;   ///< As `authors_of` gives them.
  std::span<const Addressee> addressees;  ///< With none, only the site's entries count.
  std::string_view checked_sender;        ///< The address that `proof` and `is_forged` are about.
  Proof proof = Proof::unchecked;
  bool is_forged = false;
};

struct ListRuling {
  std::optional<ListKind> kind;  ///< Nothing if the message is judged as usual.
  /// Names the entry that decided, or says why one that allows the sender does not apply. Else it is empty.
  std::string reason;
};

/// Each recipient has the most specific entry, and their own before the site's. The message is allowed if it
/// is for any of them, and blocked if it is for all.
ListRuling ruling_of_lists(const ListedMail& mail, const ListSource& lists);

/// Whether its From is disowned, disguised or ambiguous, so that no entry can allow it.
bool has_forged_sender(const ListedMail& mail);

/// A policy with `filter: off` is like an entry that allows every sender.
std::string reason_not_to_filter(const Policy& policy);

/// Whether this text is that reason, or the reason of a ruling that decided.
bool is_listed_verdict(std::string_view reason);

}  // namespace thresher
