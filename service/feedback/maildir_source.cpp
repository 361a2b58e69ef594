#include <sys/inotify.h>

#include <algorithm>
#include <cerrno>
#include <list>

#include "mailbox/maildir/find.hpp"
#include "mailbox/maildir/maildir.hpp"
#include "platform/clock.hpp"
#include "service/feedback/mailbox_sync.hpp"
#include "service/feedback/renamed_user.hpp"
#include "service/feedback/source.hpp"

namespace thresher {
namespace {

// Leaves time to have learnt within a minute what no event tells.
constexpr Duration kRescanPause{50};
constexpr Duration kWatchedRescanPause = std::chrono::days(1);
constexpr Duration kShortestSearchPause{1};
constexpr Duration kFailedSyncPause{2};

struct WatchedMaildir {
  WatchedMaildir(const std::string& path, const std::string& owner, Inotify& inotify)
      : name{path, owner}, maildir(path, &inotify) {}

  MailboxName name;
  Maildir maildir;
  std::optional<MailboxSync> sync;
  Instant next_sync;
  bool has_failed = false;
};

class MaildirSource final : public FeedbackSource {
 public:
  explicit MaildirSource(FeedbackWriter& writer) : writer_(writer) {}

  Rest work() override {
    take_events();
    if (instant_now() >= next_search_) search();
    begin_syncs();
    if (!syncing_.empty()) continue_sync();
    Instant until = syncing_.empty() ? next_search_ : Instant();
    for (const auto& [path, box] : mailboxes_) until = std::min(until, wanted_sync(box));
    if (until > instant_now()) departed_.hand_over(writer_, owners_);
    // With thousands to go through, it is enough to tell now and then.
    if (until > instant_now() || instant_now() >= next_report_) report();
    return {until, {changes_.descriptor(), arrivals_.descriptor()}};
  }

 private:
  static bool is_urgent(const WatchedMaildir& box) { return box.maildir.has_news() && !box.has_failed; }
  static Instant wanted_sync(const WatchedMaildir& box) { return is_urgent(box) ? Instant() : box.next_sync; }

  void take_events() {
    if (!arrivals_.dispatch()) search_soon();
    if (changes_.dispatch()) return;
    for (auto& [path, box] : mailboxes_) {
      box.maildir.distrust_events();
      box.next_sync = {};
    }
  }

  void search_soon() { next_search_ = last_search_ + kShortestSearchPause; }

  void search() {
    last_search_ = instant_now();
    next_search_ = last_search_ + kRescanPause;
    std::optional<MailboxProblem> unwatched;
    FoundMaildirs found =
        find_maildirs(writer_.settings().feedback.maildirs, [&](const std::string& directory) {
          const auto watch = arrivals_.watch(directory, [this](std::uint32_t mask, std::string_view) {
            if ((mask & IN_ISDIR) != 0) search_soon();
          });
          if (const int failure = errno; !watch && (failure == ENOSPC || failure == EBADF)) {
            unwatched = watch_limit_problem(directory, failure);
          }
        });
    search_problems_ = std::move(found.problems);
    if (unwatched) search_problems_.push_back(*unwatched);
    std::erase_if(mailboxes_,
                  [&](const auto& pair) { return !pair.second.sync && !found.owners.contains(pair.first); });
    owners_.clear();
    for (const auto& [path, owner] : found.owners) {
      owners_.insert(owner);
      mailboxes_.try_emplace(path, path, owner, changes_).first->second.maildir.check_path();
    }
  }

  // Mailboxes with events go first. The others, as at the start, go one at a time.
  void begin_syncs() {
    const Instant time = instant_now();
    WatchedMaildir* longest_due = nullptr;
    for (auto& [path, box] : mailboxes_) {
      if (box.sync) continue;
      if (is_urgent(box)) {
        if (syncing_.size() < kMostSyncsAtOnce) syncing_.push_front(&begin_sync(box));
      } else if (box.next_sync <= time &&
                 (longest_due == nullptr || box.next_sync < longest_due->next_sync)) {
        longest_due = &box;
      }
    }
    if (longest_due == nullptr || syncing_.size() > 1) return;
    longest_due->maildir.distrust_events();
    syncing_.push_back(&begin_sync(*longest_due));
  }

  WatchedMaildir& begin_sync(WatchedMaildir& box) {
    // Unless the sync ends well, the events that it has used up are made up for from the disk.
    box.has_failed = true;
    box.next_sync = instant_now() + kFailedSyncPause;
    box.sync.emplace(writer_, box.maildir, box.name, mailboxes_.size(), now(), owners_);
    return box;
  }

  void continue_sync() {
    WatchedMaildir& box = *syncing_.front();
    syncing_.pop_front();
    try {
      if (box.sync->step()) return syncing_.push_back(&box);
    } catch (...) {
      box.sync.reset();
      throw;
    }
    const bool has_problems = !box.maildir.problems().empty();
    const bool is_complete = box.sync->is_complete();
    is_complete ? box.maildir.settle() : box.maildir.distrust_events();
    if (has_problems) {
      // A folder that cannot be read stays overdue, which must not bring a sync every second.
      box.next_sync =
          next_sync(kRescanPause, box.sync->next_due() > now() ? box.sync->next_due() : std::nullopt);
    } else if (is_complete) {
      box.next_sync =
          next_sync(box.maildir.is_watched() ? kWatchedRescanPause : kRescanPause, box.sync->next_due());
    }
    box.has_failed = false;
    box.sync.reset();
  }

  void report() {
    std::vector<MailboxProblem> problems = search_problems_;
    for (const auto& [path, box] : mailboxes_) {
      std::ranges::copy(box.maildir.problems(), std::back_inserter(problems));
      if (box.maildir.holds_ciphertext()) {
        problems.push_back({path, "its files are encrypted, or compressed with neither gzip nor zstd",
                            "use feedback.imap or the hook for this store"});
      }
    }
    // One setting of Dovecot's is behind it, so one mailbox stands for all.
    const auto hiding = std::ranges::find_if(
        mailboxes_, [](const auto& pair) { return pair.second.maildir.hides_keywords(); });
    if (hiding != mailboxes_.end()) {
      problems.push_back(
          {hiding->first,
           "the names of its keywords cannot be read, as with CONTROL= in Dovecot's mail_location, "
           "so only moves teach about mail that has any",
           "use feedback.imap for this store"});
    }
    writer_.set_state(mailboxes_.size(), std::move(problems));
    next_report_ = instant_now() + std::chrono::seconds(1);
  }

  FeedbackWriter& writer_;
  Inotify arrivals_;  ///< Of new mailboxes. One directory can need a watch in both.
  Inotify changes_;
  std::map<std::string, WatchedMaildir> mailboxes_;
  Owners owners_;  ///< As the last search found them.
  DepartedUsers departed_;
  std::list<WatchedMaildir*> syncing_;
  std::vector<MailboxProblem> search_problems_;
  Instant last_search_;
  Instant next_search_;
  Instant next_report_;
};

}  // namespace

std::unique_ptr<FeedbackSource> maildir_source(FeedbackWriter& writer) {
  return std::make_unique<MaildirSource>(writer);
}

}  // namespace thresher
