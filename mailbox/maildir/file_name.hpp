#pragma once

#include <array>
#include <string>

#include "mailbox/mailbox.hpp"
#include "platform/descriptor.hpp"

namespace thresher {

/// Dovecot's list of what the letters a to z mean in one folder's file names.
inline constexpr std::string_view kKeywordsFile = "dovecot-keywords";

/// Reads the flags in the file names of one folder.
class MaildirFlags {
 public:
  explicit MaildirFlags(const Descriptor& folder);

  /// A keyword is unknown if Dovecot has yet to add it to its list, or keeps the list elsewhere, as it does
  /// with CONTROL= in mail_location.
  MessageFlags flags(const ListedMessage& message) const;

 private:
  std::array<std::string, 26> keywords_;
};

/// Whether a file is named like a message in a Maildir that has the flag T.
bool is_flagged_as_deleted(std::string_view file);

/// Splits the name of a file in `part`, "cur" or "new", into its unique name and its place, which holds its
/// flags.
ListedMessage message_in_file(std::string_view part, std::string_view file);

/// These two put the path together again.
std::string part_of(const ListedMessage& message);
std::string file_of(const ListedMessage& message);

}  // namespace thresher
