#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/feedback/identity.hpp"
#include "core/origin/envelope.hpp"
#include "core/time.hpp"

namespace thresher {

/// A message to more people than this is a circular, and does not make them correspondents.
inline constexpr std::size_t kMostPersonalRecipients = 50;

/// What is worth remembering of a message that a user wrote.
struct SentMail {
  std::string writer;  ///< The canonical user who logged in, or whose Sent folder has it.
  Time time;
  std::string id;                       ///< Spelt as in `Citations`. May be empty.
  std::vector<std::string> sent_as;     ///< The addresses in From and in the envelope.
  std::string reply_to;                 ///< May be empty, or an address elsewhere, such as a list's.
  std::vector<std::string> recipients;  ///< In lower case. At most one more than `kMostPersonalRecipients`.
};

/// Who has logged in. The login "pat" may be short for the mailbox "pat@example.org", if that is the
/// `sender`.
std::string user_of_login(std::string_view login, std::string_view sender, const Owners& owners);

// Both of these need only the headers, and return nothing for automatic replies, bulk and redirected mail.

/// For mail that was handed to our server after a login.
std::optional<SentMail> submitted_mail(std::string_view headers, const Envelope& envelope,
                                       std::string_view login, const Identities& identities,
                                       const Owners& owners, Time time);
/// For a message in the Sent folder of `owner`, which was put there at `arrival`.
std::optional<SentMail> mail_in_sent_folder(std::string_view headers, const std::string& owner,
                                            const Identities& identities, Time arrival);

}  // namespace thresher
