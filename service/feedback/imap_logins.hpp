#pragma once

#include <set>

#include "config/feedback_settings.hpp"
#include "mailbox/imap/connection.hpp"

namespace thresher {

// Both read their files afresh, and throw if that fails.

/// The accounts to learn from.
std::set<std::string> imap_logins(const ImapSettings& settings);
/// How to get into one of them.
ImapLogin login_for(const ImapSettings& settings, const std::string& login);

}  // namespace thresher
