#pragma once

#include <chrono>
#include <memory>
#include <stop_token>
#include <vector>

#include "core/error.hpp"
#include "service/feedback/writer.hpp"
#include "service/scanning/filter.hpp"

namespace thresher {

using Instant = std::chrono::steady_clock::time_point;

inline Instant instant_now() {
  return std::chrono::steady_clock::now();
}

/// What one source's thread works with. Other threads may use only `status`.
struct SourceContext {
  SourceContext(Filter& filter, const std::string& kind, std::string name, std::stop_token stop_token)
      : settings(filter.settings()),
        stop(std::move(stop_token)),
        store(settings->database, Access::existing),
        status(kind, std::move(name)),
        writer(filter.model(), status) {}

  /// Throws once the source is to stop.
  void check_stop() const {
    if (stop.stop_requested()) throw Error(Fault::try_again, "stopping");
  }

  const std::shared_ptr<const Settings> settings;
  const std::stop_token stop;
  Store store;
  SourceStatus status;
  FeedbackWriter writer;
};

/// Where users' feedback comes from: Maildirs, an IMAP server or the hook's queue.
class FeedbackSource {
 public:
  /// The next call of `work` is due at this time, or when any of the descriptors has input.
  struct Wait {
    Instant until;
    std::vector<int> descriptors;
  };

  FeedbackSource() = default;
  FeedbackSource(const FeedbackSource&) = delete;
  FeedbackSource& operator=(const FeedbackSource&) = delete;
  virtual ~FeedbackSource() = default;

  /// Does a part of what is due. After it throws, it is called again a little later.
  virtual Wait work() = 0;
};

std::unique_ptr<FeedbackSource> maildir_source(SourceContext& context);
std::unique_ptr<FeedbackSource> imap_source(SourceContext& context);
std::unique_ptr<FeedbackSource> hook_source(SourceContext& context);

}  // namespace thresher
