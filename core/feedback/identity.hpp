#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace thresher {

/// The name of a user or a folder without its letter case, in any script, and in one Unicode form. Invalid
/// UTF-8 is replaced.
std::string folded_name(std::string_view name);

/// The canonical names of the users who are known to have a mailbox.
using Owners = std::set<std::string, std::less<>>;

/// Maps addresses and login names to users.
class Identities {
 public:
  Identities() = default;
  /// From a Postfix virtual table or an /etc/aliases file. Throws an Error that names the line at fault.
  explicit Identities(std::string_view alias_map);

  /// The canonical name: the same across letter case, +tags and aliases, and `printable`. An address
  /// with no mailbox of its own belongs to the owner who is named like its local part, if there is one.
  /// The milter, the commands and the API all name users by this.
  std::string user_of(std::string_view address, const Owners& owners) const;

 private:
  void add_alias(std::string_view entry, std::size_t line_number);
  std::optional<std::string> forwarded(const std::string& name, const Owners& owners) const;

  std::map<std::string, std::string, std::less<>> aliases_;
  Owners local_targets_;
};

/// The canonical name of whoever has the mailbox with this login name. Aliases play no part: one that
/// forwards a mailbox's mail does not hand its folders to somebody else.
std::string owner_named(std::string_view login);

/// The login name that a mailbox's path implies: "pat" for /home/pat/Maildir, and "pat@example.org"
/// for /var/vmail/example.org/pat/Maildir, /var/vmail/example.org/p/a/pat or /srv/mail/pat@example.org.
/// The shell pattern that the path matched, if any, tells a user called "mail" from a folder of that name.
std::string login_in_path(std::string_view path, std::string_view pattern = {});

}  // namespace thresher
