#pragma once

#include <map>

#include "mailbox/imap/session.hpp"
#include "mailbox/mailbox.hpp"

namespace thresher {

/// From how folders' names begin to whether they are the user's own, as against public or other users'.
using Namespaces = std::map<std::string, bool>;

Namespaces namespaces_of(ImapSession& session);

/// The user's own folders that can hold mail.
std::vector<Folder> own_folders(ImapSession& session, const Namespaces& namespaces);

}  // namespace thresher
