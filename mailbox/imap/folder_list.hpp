#pragma once

#include "mailbox/imap/session.hpp"
#include "mailbox/mailbox.hpp"

namespace thresher {

/// How the names of public folders, and of other users', begin.
std::vector<std::string> shared_prefixes(ImapSession& session);

/// The folders that can hold mail, but for those under `shared` prefixes.
std::vector<Folder> own_folders(ImapSession& session, std::span<const std::string> shared);

}  // namespace thresher
