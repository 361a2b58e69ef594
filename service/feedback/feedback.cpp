#include "service/feedback/feedback.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/eventfd.h>

#include <cerrno>
#include <thread>

#include "core/error.hpp"
#include "platform/clock.hpp"
#include "platform/descriptor.hpp"
#include "platform/log.hpp"
#include "platform/priority.hpp"
#include "service/feedback/source.hpp"
#include "storage/tables/erasures.hpp"
#include "storage/tables/folders.hpp"
#include "storage/tables/owners.hpp"

namespace thresher {
namespace {

using namespace std::chrono_literals;

constexpr const char* kReportsKind = "reports";
// After an event, this is long enough for both halves of a move to be seen together.
constexpr auto kSettlePause = 50ms;
constexpr auto kFailurePause = 1s;
constexpr auto kUpkeepPause = 500ms;
constexpr auto kErasureCheckPause = 250ms;
// Mail can come back from Trash, and a mailbox from a disk that was away.
constexpr std::chrono::days kRememberDeparted{30};
// The hook names a user only when they correct something.
constexpr std::chrono::days kRememberOwners{365};

}  // namespace

/// The thread of one source.
class Feedback::Runner {
 public:
  using MakeSource = std::unique_ptr<FeedbackSource> (*)(SourceContext&);

  Runner(Filter& filter, const std::string& kind, std::string name, MakeSource make,
         const std::atomic<std::int64_t>& erasures_checksum)
      : erasures_checksum_(erasures_checksum),
        context_(filter, kind, std::move(name), stop_.get_token()),
        failures_("learning from " + kind) {
    if (!stopping_) throw system_failure("cannot start feedback", errno);
    thread_ = std::thread([this, make] {
      // A new source knows nothing of an erased user: no mailbox, no unfinished sync and no problem.
      while (!stop_.stop_requested()) {
        known_erasures_ = erasures_checksum_;
        run(*make(context_));
      }
    });
  }

  ~Runner() {
    stop_.request_stop();
    eventfd_write(stopping_.get(), 1);
    thread_.join();
  }

  SourceReport report() const {
    SourceReport report = context_.status.report();
    if (report.kind == kReportsKind) report.unused = context_.reports.unused();
    return report;
  }

 private:
  bool is_source_current() const { return !stop_.stop_requested() && known_erasures_ == erasures_checksum_; }

  void run(FeedbackSource& source) {
    give_way_to_milter();
    for (bool has_totals = false; is_source_current();) {
      try {
        if (!has_totals) load_totals();
        has_totals = true;
        const FeedbackSource::Wait next = source.work();
        context_.status.set_failure("");
        failures_.succeeded();

        if (wait(next)) wait({instant_now() + kSettlePause});
      } catch (const std::exception& error) {
        if (stop_.stop_requested()) return;
        context_.status.set_failure(cause_of(error));
        failures_.failed(cause_of(error));
        wait({instant_now() + kFailurePause});
      }
    }
  }

  void load_totals() {
    auto transaction = context_.store.read();
    context_.status.set_totals(source_totals(transaction, context_.status.kind()));
  }

  // Returns whether input ended the wait.
  bool wait(const FeedbackSource::Wait& next) const {
    std::vector<pollfd> inputs{{stopping_.get(), POLLIN, 0}};
    for (const int descriptor : next.descriptors) inputs.push_back({descriptor, POLLIN, 0});
    while (is_source_current()) {
      const auto pause = std::chrono::ceil<std::chrono::milliseconds>(next.until - instant_now());
      if (pause <= 0ms) break;
      const auto step = static_cast<int>(std::min(pause, kErasureCheckPause).count());
      if (poll(inputs.data(), inputs.size(), step) > 0) return true;
    }
    return false;
  }

  const std::atomic<std::int64_t>& erasures_checksum_;
  std::int64_t known_erasures_ = 0;
  Descriptor stopping_{eventfd(0, EFD_CLOEXEC)};
  std::stop_source stop_;
  SourceContext context_;
  FailureLog failures_;
  std::thread thread_;
};

Feedback::Feedback(Filter& filter)
    : filter_(filter),
      store_(filter.settings()->database, Access::existing),
      next_pruning_(now() + 1h),  // By then, the sources have renewed the records that are in use.
      upkeep_("following the mailboxes' owners", kUpkeepPause, [this] {
        refresh_owners();
        prune();
      }) {
  const auto settings = filter.settings();
  const FeedbackSettings& sources = settings->feedback;
  const auto start = [&](const char* kind, std::string name, Runner::MakeSource make) {
    if (!name.empty())
      runners_.push_back(std::make_unique<Runner>(filter, kind, std::move(name), make, erasures_checksum_));
  };
  start("maildir", fmt::to_string(fmt::join(sources.maildirs, " ")), maildir_source);
  start("imap", sources.imap.url, imap_source);
  start("hook", sources.hook_queue, hook_source);
  std::vector<std::string> addresses = settings->reports.spam;
  addresses.insert(addresses.end(), settings->reports.ham.begin(), settings->reports.ham.end());
  start(kReportsKind, fmt::to_string(fmt::join(addresses, " ")), report_source);
}

Feedback::~Feedback() = default;

std::vector<SourceReport> Feedback::report() const {
  std::vector<SourceReport> reports;
  reports.reserve(runners_.size());
  for (const auto& runner : runners_) reports.push_back(runner->report());
  return reports;
}

void Feedback::refresh_owners() {
  auto transaction = store_.read();
  std::int64_t erasures = 0;
  for (const std::int64_t hash : erased_users(transaction, now()).hashes) erasures ^= hash;
  erasures_checksum_ = erasures;
  const std::int64_t checksum = owners_checksum(transaction);
  if (checksum == owners_checksum_) return;
  filter_.set_owners(stored_owners(transaction));
  owners_checksum_ = checksum;
}

void Feedback::prune() {
  const Time time = clock_.now();
  if (time < next_pruning_) return;
  auto transaction = store_.write();
  const bool has_more = prune_folders(transaction, time - kRememberDeparted);
  delete_owners_unseen_since(transaction, time - kRememberOwners);
  delete_past_erasures(transaction, time);
  transaction.commit();
  if (!has_more) next_pruning_ = time + std::chrono::days(1);
}

}  // namespace thresher
