#include <fmt/core.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/feedback/delivery.hpp"

#include "mailbox/maildir/find.hpp"
#include "mailbox/maildir/inotify.hpp"
#include "platform/clock.hpp"
#include "platform/log.hpp"
#include "service/feedback/queue.hpp"
#include "service/feedback/source.hpp"
#include "storage/tables/model_heads.hpp"
#include "storage/tables/owners.hpp"

namespace thresher {
namespace {

constexpr std::size_t kMovesPerStep = 1024;
constexpr Duration kQueueRescanPause{10};

// The hook is not told the server's separator, so both "." and "/" count as one.
FolderRole role_of_hooked(const std::string& folder, const FolderNames& names) {
  return role_of_folder(folder_path(folder, '.'), {}, names);
}

Owners maildir_owners(const FeedbackSettings& settings) {
  Owners owners;
  for (const auto& [path, owner] : find_maildirs(settings.maildirs, [](const std::string&) {}).owners) {
    owners.insert(owner);
  }
  return owners;
}

// A Maildir's owner is named after its path, which can differ from the login. The hook must use the same
// name, or a move that both sources see would be two lessons.
std::string user_of_move(const QueuedMove& move, const Owners& maildir_owners) {
  const std::string owner = owner_named(login_in_path(move.home));
  return maildir_owners.contains(owner) ? owner : owner_named(move.login);
}

class HookSource final : public FeedbackSource {
 public:
  explicit HookSource(SourceContext& context)
      : context_(context), queue_(context.settings->feedback.hook_queue) {}

  Wait work() override {
    inotify_.watch(queue_ + "/", [](auto, auto) {});
    inotify_.dispatch();
    problem_ = queue_problem(queue_);
    const bool has_more = !problem_ && learn_oldest();
    std::vector<MailboxProblem> problems;
    for (const auto& problem : {problem_, unknown_folder_}) {
      if (problem) problems.push_back(*problem);
    }
    context_.status.set_mailboxes(users_.size(), std::move(problems));
    return {has_more ? Instant() : instant_now() + kQueueRescanPause, {inotify_.descriptor()}};
  }

 private:
  // Returns whether more moves may be waiting. After a crash between the commit and the removal of the files,
  // those moves are learnt again, which changes nothing.
  bool learn_oldest() {
    const std::vector<std::string> paths = queued_moves(queue_);
    if (paths.empty()) return false;
    const HashKey key = hash_key(context_.store);
    const Owners owners = maildir_owners(context_.settings->feedback);
    std::vector<std::string> done;
    std::vector<PendingLesson> lessons;
    for (const std::string& path : paths) {
      if (done.size() == kMovesPerStep) break;
      context_.check_stop();
      try {
        const auto move = read_move(path);
        if (move && move->is_of_later_version) {
          problem_ = {queue_, "it holds moves from a later version, which wait there",
                      "systemctl restart thresher  # with that version installed"};
          continue;
        }
        if (auto lesson = lesson_in(path, move, key, owners)) lessons.push_back(std::move(*lesson));
        done.push_back(path);
      } catch (const Error& error) {
        problem_ = {queue_, error.what(), command_to_make_queue(queue_)};
      }
    }
    if (done.empty()) return false;
    commit(key, std::move(lessons));
    for (const std::string& path : done) {
      if (unlink(path.c_str()) != 0 && errno != ENOENT)
        throw system_failure("cannot remove a queued message", errno);
    }
    return done.size() == kMovesPerStep;
  }

  std::optional<PendingLesson> lesson_in(const std::string& path, const std::optional<QueuedMove>& move,
                                         HashKey key, const Owners& owners) {
    const std::string user = move ? user_of_move(*move, owners) : "";
    if (user.empty()) {
      log(Level::warning, fmt::format("feedback: dropping {}, which the hook did not write", path));
      return std::nullopt;
    }
    const FolderNames& names = context_.settings->feedback.folders;
    const FolderRole from = role_of_hooked(move->from, names);
    const FolderRole to = role_of_hooked(move->to, names);
    if (from == FolderRole::ordinary && to == FolderRole::ordinary) {
      unknown_folder_ = {queue_,
                         fmt::format(R"(neither "{}" nor "{}" is known as Junk)", move->from, move->to),
                         "add your Junk folder's name to feedback.junk_folders"};
    }
    const MarkedBy marked_by = delivery_of(parse_headers(move->message), key).marked_by;
    const RuleOutcome outcome =
        apply_rules_to_hooked_move(move->from.empty() ? std::nullopt : std::optional(from), to, marked_by);
    if (!outcome.lesson) return std::nullopt;
    return pending_lesson(read_message(move->message, key, *context_.settings), key, outcome, user, now());
  }

  void commit(HashKey key, std::vector<PendingLesson> lessons) {
    Owners users;
    for (const PendingLesson& pending : lessons) users.insert(pending.lesson.user);
    auto transaction = context_.store.write();
    for (const std::string& user : users) note_owner(transaction, user, now());
    context_.writer.commit(transaction, key, {std::move(lessons)});
    users_.merge(users);
  }

  SourceContext& context_;
  std::string queue_;
  Inotify inotify_;
  Owners users_;
  std::optional<MailboxProblem> problem_;
  std::optional<MailboxProblem> unknown_folder_;
};

}  // namespace

std::unique_ptr<FeedbackSource> hook_source(SourceContext& context) {
  return std::make_unique<HookSource>(context);
}

}  // namespace thresher
