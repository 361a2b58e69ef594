#include "service/feedback/queue_source.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "platform/log.hpp"
#include "storage/tables/model_heads.hpp"

namespace thresher {
namespace {

constexpr std::size_t kMovesPerStep = 1024;
constexpr Duration kQueueRescanPause{10};
constexpr std::chrono::milliseconds kPostponedPause{500};

}  // namespace

FeedbackSource::Wait QueueSource::work() {
  inotify_.watch(queue_ + "/", [](auto, auto) {});
  inotify_.dispatch();
  problem_ = queue_problem(queue_);
  if (problem_) problem_->fix = command_to_mend_queue();
  const Instant next = problem_ ? instant_now() + kQueueRescanPause : learn_oldest();
  show(problem_ ? std::vector{*problem_} : std::vector<MailboxProblem>());
  return {next, {inotify_.descriptor()}};
}

// Returns when to look again.
Instant QueueSource::learn_oldest() {
  Instant next = instant_now() + kQueueRescanPause;
  const std::vector<std::string> paths = queued_moves(queue_);
  if (paths.empty()) return next;
  const HashKey key = hash_key(context_.store);
  begin_step();
  std::vector<std::string> done;
  for (const std::string& path : paths) {
    if (done.size() == kMovesPerStep) break;
    context_.check_stop();
    std::optional<QueuedMove> move;
    try {
      move = read_move(path);
    } catch (const Error& error) {
      problem_ = {queue_, error.what(), command_to_mend_queue()};
      continue;
    }
    if (!move) {
      log(Level::warning, fmt::format("feedback: dropping {}, which the hook did not write", path));
      done.push_back(path);
    } else if (move->is_of_later_version) {
      problem_ = {queue_, "it holds moves from a later version, which wait there",
                  "systemctl restart thresher  # with that version installed"};
    } else if (take(path, *move, key)) {
      done.push_back(path);
    } else {
      next = instant_now() + kPostponedPause;
    }
  }
  if (!done.empty()) end_step(key);
  for (const std::string& path : done) {
    if (unlink(path.c_str()) != 0 && errno != ENOENT)
      throw system_failure("cannot remove a queued message", errno);
  }
  return done.size() == kMovesPerStep ? Instant() : next;
}

}  // namespace thresher
