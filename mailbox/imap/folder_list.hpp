#pragma once

#include <map>

#include "mailbox/imap/session.hpp"
#include "mailbox/mailbox.hpp"

namespace thresher {

/// Maps each namespace's prefix to whether it is the user's own, and not a public or shared one.
using Namespaces = std::map<std::string, bool>;

Namespaces namespaces_of(ImapSession& session);

/// The user's own folders that can hold mail.
std::vector<Folder> own_folders(ImapSession& session, const Namespaces& namespaces);

}  // namespace thresher
