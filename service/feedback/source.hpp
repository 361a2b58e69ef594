#pragma once

#include <algorithm>
#include <chrono>
#include <iterator>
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

/// What one source's thread works with. Other threads may use only `status` and `reports`.
struct SourceContext {
  SourceContext(Filter& filter, const std::string& kind, std::string name, std::stop_token stop_token)
      : settings(filter.settings()),
        stop(std::move(stop_token)),
        store(settings->database, Access::existing),
        status(kind, std::move(name)),
        writer(filter.model(), status),
        reports(filter.reports()) {}

  /// Adds what a message in a user's folder teaches. The outcome must have a lesson.
  void add_lessons(std::string_view bytes, HashKey key, const RuleOutcome& outcome, const std::string& user,
                   Time time, std::vector<PendingLesson>& lessons) {
    Teaching teaching = teaching_of(bytes, {.user = user, .label = *outcome.lesson, .time = time},
                                    Forwards::left_out, key, *settings);
    look_up_originals(store, teaching, settings->identities);
    std::ranges::move(pending_lessons(std::move(teaching), outcome), std::back_inserter(lessons));
  }

  /// Throws once the source is to stop.
  void check_stop() const {
    if (stop.stop_requested()) throw Error(Fault::try_again, "stopping");
  }

  const std::shared_ptr<const Settings> settings;
  const std::stop_token stop;
  Store store;
  SourceStatus status;
  FeedbackWriter writer;
  ReportDesk& reports;
};

/// Where users' feedback comes from: Maildirs, an IMAP server, the hook's queue or reports by mail.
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
std::unique_ptr<FeedbackSource> report_source(SourceContext& context);

}  // namespace thresher
