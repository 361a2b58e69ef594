#include <sys/inotify.h>

#include <algorithm>
#include <cerrno>
#include <list>

#include "mailbox/maildir/find.hpp"
#include "mailbox/maildir/maildir.hpp"
#include "platform/clock.hpp"
#include "service/feedback/renamed_user.hpp"
#include "service/feedback/source.hpp"
#include "service/feedback/visit.hpp"

namespace thresher {
namespace {

// Leaves time to have learnt within a minute what no event tells.
constexpr Duration kRescanPause{50};
constexpr Duration kWatchedRescanPause = std::chrono::days(1);
constexpr Duration kShortestSearchPause{1};
constexpr Duration kFailedVisitPause{2};

struct WatchedMaildir {
  WatchedMaildir(const std::string& path, const std::string& owner, Inotify& inotify)
      : name{path, owner}, maildir(path, &inotify) {}

  MailboxName name;
  Maildir maildir;
  std::optional<Visit> visit;
  Instant next_visit;
  bool has_failed = false;
};

class MaildirSource final : public FeedbackSource {
 public:
  explicit MaildirSource(Teacher& teacher) : teacher_(teacher) {}

  Rest work() override {
    take_events();
    if (instant_now() >= next_search_) search();
    begin_visits();
    if (!visiting_.empty()) continue_visit();
    Instant until = visiting_.empty() ? next_search_ : Instant();
    for (const auto& [path, box] : mailboxes_) until = std::min(until, wanted_visit(box));
    if (until > instant_now()) departed_.hand_over(teacher_, owners_);
    // With thousands to go through, it is enough to tell now and then.
    if (until > instant_now() || instant_now() >= next_report_) report();
    return {until, {changes_.descriptor(), arrivals_.descriptor()}};
  }

 private:
  static bool is_urgent(const WatchedMaildir& box) { return box.maildir.has_news() && !box.has_failed; }
  static Instant wanted_visit(const WatchedMaildir& box) {
    return is_urgent(box) ? Instant() : box.next_visit;
  }

  void take_events() {
    if (!arrivals_.dispatch()) search_soon();
    if (changes_.dispatch()) return;
    for (auto& [path, box] : mailboxes_) {
      box.maildir.distrust_events();
      box.next_visit = {};
    }
  }

  void search_soon() { next_search_ = last_search_ + kShortestSearchPause; }

  void search() {
    last_search_ = instant_now();
    next_search_ = last_search_ + kRescanPause;
    std::optional<MailboxProblem> unwatched;
    FoundMaildirs found =
        find_maildirs(teacher_.settings().feedback.maildirs, [&](const std::string& directory) {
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
                  [&](const auto& pair) { return !pair.second.visit && !found.owners.contains(pair.first); });
    owners_.clear();
    for (const auto& [path, owner] : found.owners) {
      owners_.insert(owner);
      mailboxes_.try_emplace(path, path, owner, changes_).first->second.maildir.check_path();
    }
  }

  // Mailboxes with events go first. The others, as at the start, go one at a time.
  void begin_visits() {
    const Instant time = instant_now();
    WatchedMaildir* longest_due = nullptr;
    for (auto& [path, box] : mailboxes_) {
      if (box.visit) continue;
      if (is_urgent(box)) {
        if (visiting_.size() < kMostVisitsAtOnce) visiting_.push_front(&begin_visit(box));
      } else if (box.next_visit <= time &&
                 (longest_due == nullptr || box.next_visit < longest_due->next_visit)) {
        longest_due = &box;
      }
    }
    if (longest_due == nullptr || visiting_.size() > 1) return;
    longest_due->maildir.distrust_events();
    visiting_.push_back(&begin_visit(*longest_due));
  }

  WatchedMaildir& begin_visit(WatchedMaildir& box) {
    // Unless the visit ends well, the events that it has used up are made up for from the disk.
    box.has_failed = true;
    box.next_visit = instant_now() + kFailedVisitPause;
    box.visit.emplace(teacher_, box.maildir, box.name, mailboxes_.size(), now(), owners_);
    return box;
  }

  void continue_visit() {
    WatchedMaildir& box = *visiting_.front();
    visiting_.pop_front();
    try {
      if (box.visit->step()) return visiting_.push_back(&box);
    } catch (...) {
      box.visit.reset();
      throw;
    }
    const bool has_problems = !box.maildir.problems().empty();
    const bool is_complete = box.visit->is_complete();
    is_complete ? box.maildir.settle() : box.maildir.distrust_events();
    if (has_problems) {
      // A folder that cannot be read stays overdue, which must not bring a visit every second.
      box.next_visit =
          next_visit(kRescanPause, box.visit->next_due() > now() ? box.visit->next_due() : std::nullopt);
    } else if (is_complete) {
      box.next_visit =
          next_visit(box.maildir.is_watched() ? kWatchedRescanPause : kRescanPause, box.visit->next_due());
    }
    box.has_failed = false;
    box.visit.reset();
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
    teacher_.set_state(mailboxes_.size(), std::move(problems));
    next_report_ = instant_now() + std::chrono::seconds(1);
  }

  Teacher& teacher_;
  Inotify arrivals_;  ///< Of new mailboxes. One directory can need a watch in both.
  Inotify changes_;
  std::map<std::string, WatchedMaildir> mailboxes_;
  Owners owners_;  ///< As the last search found them.
  DepartedUsers departed_;
  std::list<WatchedMaildir*> visiting_;
  std::vector<MailboxProblem> search_problems_;
  Instant last_search_;
  Instant next_search_;
  Instant next_report_;
};

}  // namespace

std::unique_ptr<FeedbackSource> maildir_source(Teacher& teacher) {
  return std::make_unique<MaildirSource>(teacher);
}

}  // namespace thresher
