#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/feedback/folders.hpp"
#include "core/time.hpp"

namespace thresher {

struct ImapSettings {
  std::string url;
  std::string user;
  std::string password_file;
  std::string users_file;
  std::string ca_file;

  bool operator==(const ImapSettings&) const = default;
};

struct FeedbackSettings {
  std::vector<std::string> maildirs;
  ImapSettings imap;
  std::string hook_queue;
  FolderNames folders;
  Duration kept_for = std::chrono::days(7);
  std::int64_t import = 20'000;

  bool operator==(const FeedbackSettings&) const = default;
};

}  // namespace thresher
