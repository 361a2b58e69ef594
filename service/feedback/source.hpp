#pragma once

#include <chrono>
#include <memory>
#include <vector>

#include "service/feedback/writer.hpp"

namespace thresher {

/// Long syncs take turns, so that one user's 50,000 messages do not hold up another's one.
inline constexpr std::size_t kMostSyncsAtOnce = 4;

using Instant = std::chrono::steady_clock::time_point;

inline Instant instant_now() {
  return std::chrono::steady_clock::now();
}

/// When to sync a mailbox next: after `pause`, or at `due` if that is sooner.
Instant next_sync(Duration pause, std::optional<Time> due);

/// A place where users' feedback shows. Each lives on a thread of its own.
class FeedbackSource {
 public:
  /// What to wait for before the next call: a time, or input on any of the descriptors.
  struct Rest {
    Instant until;
    std::vector<int> descriptors;
  };

  FeedbackSource() = default;
  FeedbackSource(const FeedbackSource&) = delete;
  FeedbackSource& operator=(const FeedbackSource&) = delete;
  virtual ~FeedbackSource() = default;

  /// Does a share of what is due. After it throws, it is called again a little later.
  virtual Rest work() = 0;
};

std::unique_ptr<FeedbackSource> maildir_source(FeedbackWriter& writer);
std::unique_ptr<FeedbackSource> imap_source(FeedbackWriter& writer);
std::unique_ptr<FeedbackSource> hook_source(FeedbackWriter& writer);

}  // namespace thresher
