#pragma once

#include <string>
#include <vector>

namespace thresher {

/// What the mail server knows beside the message. All empty for a message read from a file.
struct Envelope {
  std::string queue_id;
  std::string sender;
  std::vector<std::string> recipients;
};

}  // namespace thresher
