#include <sys/inotify.h>

#include <algorithm>
#include <cerrno>

#include "mailbox/maildir/find.hpp"
#include "mailbox/maildir/maildir.hpp"
#include "service/feedback/scheduler.hpp"

namespace thresher {
namespace {

// Short enough that a change which raises no event is still learnt within a minute.
constexpr Duration kRescanPause{50};
constexpr Duration kWatchedRescanPause = std::chrono::days(1);
constexpr Duration kShortestSearchPause{1};
constexpr Duration kRetrySyncPause{2};

struct WatchedMaildir : ScheduledMailbox {
  WatchedMaildir(const std::string& path, Inotify& inotify) : maildir(path, &inotify) {}
  bool has_news() const { return maildir.has_news(); }

  Maildir maildir;
};

class MaildirSource final : public SyncScheduler<WatchedMaildir> {
 public:
  explicit MaildirSource(SourceContext& context) : SyncScheduler(context) {}
  ~MaildirSource() override { boxes_.clear(); }  // They need `changes_` to remove their watches.

  Wait work() override {
    read_events();
    if (instant_now() >= next_search_) search();
    take_turn();
    const Instant until = std::min(next_search_, next_turn());
    // The report goes through every mailbox, so while there is more work it is made only once a second.
    if (until > instant_now() || instant_now() >= next_report_) report();
    return {until, {changes_.descriptor(), new_mailboxes_.descriptor()}};
  }

 private:
  void read_events() {
    if (!new_mailboxes_.dispatch()) search_soon();
    if (changes_.dispatch()) return;
    // The kernel has lost events, so every mailbox must be read from the disk.
    for (auto& [path, box] : boxes_) {
      box.maildir.distrust_events();
      box.next_sync = {};
    }
  }

  void search_soon() { next_search_ = last_search_ + kShortestSearchPause; }

  void search() {
    last_search_ = instant_now();
    std::optional<MailboxProblem> unwatched;
    FoundMaildirs found =
        find_maildirs(context_.settings->feedback.maildirs, [&](const std::string& directory) {
          const auto watch = new_mailboxes_.watch(directory, [this](std::uint32_t mask, std::string_view) {
            if ((mask & IN_ISDIR) != 0) search_soon();
          });
          if (const int failure = errno; !watch && (failure == ENOSPC || failure == EBADF)) {
            unwatched = watch_limit_problem(directory, failure);
          }
        });
    search_problems_ = std::move(found.problems);
    if (unwatched) search_problems_.push_back(*unwatched);
    std::map<std::string, MailboxName> names;
    for (const auto& [path, owner] : found.owners) names[path] = {path, owner};
    set_mailboxes(std::move(names), changes_);
    next_search_ = last_search_ + kRescanPause;
    for (auto& [path, box] : boxes_) box.maildir.check_path();
  }

  Mailbox& open(WatchedMaildir& box) override {
    if (!box.has_news()) box.maildir.distrust_events();
    return box.maildir;
  }

  void finished(WatchedMaildir& box, const MailboxSync& sync) override {
    sync.is_complete() ? box.maildir.sync_completed() : box.maildir.distrust_events();
    box.earliest_sync = instant_now();
    if (!box.maildir.problems().empty()) {
      // A folder that cannot be read stays overdue, which must not bring a sync every second.
      box.sync_after(kRescanPause, sync.next_due() > now() ? sync.next_due() : std::nullopt);
    } else if (sync.is_complete()) {
      box.sync_after(box.maildir.is_watched() ? kWatchedRescanPause : kRescanPause, sync.next_due());
    } else {
      box.sync_after(kRetrySyncPause);
    }
  }

  // A Maildir reports its own trouble as problems. So this is the database's, and holds up the whole source.
  void failed(WatchedMaildir& box, const std::exception& /*error*/) override {
    box.maildir.distrust_events();  // The failed sync has used them up.
    box.earliest_sync = box.next_sync = instant_now() + kRetrySyncPause;
    throw;
  }

  void report() {
    std::vector<MailboxProblem> problems = search_problems_;
    for (const auto& [path, box] : boxes_) {
      std::ranges::copy(box.maildir.problems(), std::back_inserter(problems));
      if (box.maildir.holds_ciphertext()) {
        problems.push_back({path, "its files are encrypted, or compressed with neither gzip nor zstd",
                            "use feedback.imap or the hook for this store"});
      }
    }
    // One setting of Dovecot's causes this in every mailbox, so it is reported once.
    const auto hiding =
        std::ranges::find_if(boxes_, [](const auto& pair) { return pair.second.maildir.hides_keywords(); });
    if (hiding != boxes_.end()) {
      problems.push_back(
          {hiding->first,
           "the names of its keywords cannot be read, as with CONTROL= in Dovecot's mail_location, "
           "so only moves teach about mail that has any",
           "use feedback.imap for this store"});
    }
    context_.status.set_mailboxes(boxes_.size(), std::move(problems));
    next_report_ = instant_now() + std::chrono::seconds(1);
  }

  // There are two, because one directory can need a watch of each kind.
  Inotify new_mailboxes_;
  Inotify changes_;
  std::vector<MailboxProblem> search_problems_;
  Instant last_search_;
  Instant next_search_;
  Instant next_report_;
};

}  // namespace

std::unique_ptr<FeedbackSource> maildir_source(SourceContext& context) {
  return std::make_unique<MaildirSource>(context);
}

}  // namespace thresher
