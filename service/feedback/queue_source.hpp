#pragma once

#include "mailbox/maildir/inotify.hpp"
#include "service/feedback/queue.hpp"
#include "service/feedback/source.hpp"

namespace thresher {

/// A source that learns from the files in a queue, and removes them afterwards. After a crash between the
/// commit and the removal, they are learnt again, which changes nothing.
class QueueSource : public FeedbackSource {
 public:
  Wait work() override;

 protected:
  QueueSource(SourceContext& context, std::string queue) : context_(context), queue_(std::move(queue)) {}

  SourceContext& context() const { return context_; }
  const std::string& queue() const { return queue_; }

 private:
  // A step calls `begin_step`, then `take` for each file, and then `end_step`. By then all must be committed.
  virtual void begin_step() {}
  /// Returns false to see the file again a little later.
  virtual bool take(const std::string& path, const QueuedMove& move, HashKey key) = 0;
  virtual void end_step(HashKey /*key*/) {}
  /// Sets the source's status, with the queue's own `problems`.
  virtual void show(std::vector<MailboxProblem> problems) = 0;

  virtual std::string command_to_mend_queue() const { return command_to_make_queue(queue_); }

  Instant learn_oldest();

  SourceContext& context_;
  std::string queue_;
  Inotify inotify_;
  std::optional<MailboxProblem> problem_;
};

}  // namespace thresher
