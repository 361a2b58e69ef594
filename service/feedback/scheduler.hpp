#pragma once

#include <algorithm>
#include <deque>
#include <map>

#include "platform/clock.hpp"
#include "service/feedback/mailbox_sync.hpp"
#include "storage/tables/erasures.hpp"

namespace thresher {

/// What the scheduler knows about each mailbox. A source derives from it, and adds `bool has_news() const`,
/// which says whether inotify or the server has reported a change.
struct ScheduledMailbox {
  MailboxName name;
  Instant next_sync;      ///< When it is due if there is no news.
  Instant earliest_sync;  ///< When it is due if there is news.
  bool is_queued = false;

  /// Sets `next_sync` to after `pause`, or to `due` if that is sooner.
  void sync_after(Duration pause, std::optional<Time> due = std::nullopt) {
    next_sync = instant_now() + (due ? std::clamp(*due - now(), Duration(1), pause) : pause);
  }
};

/// The base of the Maildir and IMAP sources, which decides which mailbox to sync next. Syncs take turns, a
/// batch at a time, so that one user's 50,000 messages do not hold up another user's one.
template <class Box>
class SyncScheduler : public FeedbackSource {
 protected:
  explicit SyncScheduler(SourceContext& context) : context_(context) {}

  /// Called before each sync.
  virtual Mailbox& open(Box& box) = 0;
  /// One of these two is called after it, and sets when the mailbox is due again. `failed` may rethrow.
  virtual void finished(Box& box, const MailboxSync& sync) = 0;
  virtual void failed(Box& box, const std::exception& error) = 0;

  /// Makes `boxes_` hold these mailboxes, except those of erased users. A new one is constructed from its key
  /// and the `arguments`.
  template <class... Arguments>
  void set_mailboxes(std::map<std::string, MailboxName> names, Arguments&... arguments) {
    auto transaction = context_.store.read();
    const ErasedUsers erased = erased_users(transaction, now());
    std::erase_if(names, [&](const auto& pair) { return erased.contains(pair.second.user); });
    std::erase_if(boxes_,
                  [&](const auto& pair) { return !pair.second.is_queued && !names.contains(pair.first); });
    owners_.clear();
    for (const auto& [key, name] : names) {
      owners_.insert(name.user);
      const auto [entry, is_new] = boxes_.try_emplace(key, key, arguments...);
      if (is_new) entry->second.name = name;
    }
  }

  /// Queues the most urgent mailbox that is due, and does one step of the first sync in the queue.
  void take_turn() {
    queue_most_urgent();
    if (!queue_.empty()) step();
  }

  /// When `take_turn` will have work, unless news comes sooner.
  Instant next_turn() const {
    if (!queue_.empty()) return {};
    Instant next = Instant::max();
    for (const auto& [key, box] : boxes_) next = std::min(next, due_at(box));
    return next;
  }

  SourceContext& context_;
  std::map<std::string, Box> boxes_;

 private:
  /// The difference leaves room for what a user has just done, even during long imports.
  static constexpr std::size_t kMostSyncs = 5;
  static constexpr std::size_t kMostSyncsWithoutNews = 3;

  struct Turn {
    Box* box = nullptr;
    std::unique_ptr<MailboxSync> sync;  ///< Null until its first step.
  };

  static Instant due_at(const Box& box) { return box.has_news() ? box.earliest_sync : box.next_sync; }

  void queue_most_urgent() {
    const auto rank = [](const Box& box) { return std::pair(!box.has_news(), due_at(box)); };
    const Instant time = instant_now();
    Box* next = nullptr;
    std::size_t queued = 0;
    for (auto& [key, box] : boxes_) {
      queued += box.is_queued ? 1 : 0;
      if (!box.is_queued && due_at(box) <= time && (next == nullptr || rank(box) < rank(*next))) next = &box;
    }
    if (next == nullptr || queued >= (next->has_news() ? kMostSyncs : kMostSyncsWithoutNews)) return;
    next->is_queued = true;
    // If news always went first, a stream of short syncs would keep the others from their next step.
    queue_.insert(next->has_news() && !has_just_finished_ ? queue_.begin() : queue_.end(), Turn{next});
  }

  void step() {
    Turn turn = std::move(queue_.front());
    queue_.pop_front();
    Box& box = *turn.box;
    try {
      if (!turn.sync) {
        turn.sync =
            std::make_unique<MailboxSync>(context_, open(box), box.name, boxes_.size(), now(), owners_);
      }
      has_just_finished_ = !turn.sync->step();
      if (!has_just_finished_) {
        queue_most_urgent();  // A mailbox that is due goes before this one's next step.
        return queue_.push_back(std::move(turn));
      }
      box.is_queued = false;
      finished(box, *turn.sync);
    } catch (const std::exception& error) {
      box.is_queued = false;
      context_.check_stop();
      failed(box, error);
    }
  }

  std::deque<Turn> queue_;
  bool has_just_finished_ = false;  ///< The last step ended a sync.
  Owners owners_;
};

}  // namespace thresher
