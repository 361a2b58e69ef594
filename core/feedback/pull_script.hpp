#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/feedback/identity.hpp"
#include "core/scan_id.hpp"

namespace thresher {

/// Messages to pull into Junk, and whose inboxes to search for them.
struct PullGroup {
  std::vector<ScanId> messages;
  Owners users;
  /// Also search every account that Dovecot lists. That finds the copies for which history has no login: it
  /// sees neither what an alias expands to, nor more than so many recipients.
  bool searches_all = false;
};

/// A script for sh that moves the untouched copies from each INBOX to the folder `junk` with `doveadm`.
/// It never moves a copy twice. Names may hold any printable text. Throws if `junk` cannot name one folder.
std::string pull_script(std::span<const PullGroup> groups, const std::string& junk);

}  // namespace thresher
