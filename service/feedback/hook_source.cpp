#include <fmt/core.h>

#include <utility>

#include "core/feedback/delivery.hpp"

#include "mailbox/maildir/find.hpp"
#include "platform/clock.hpp"
#include "platform/log.hpp"
#include "service/feedback/queue_source.hpp"
#include "storage/tables/owners.hpp"

namespace thresher {
namespace {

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

class HookSource final : public QueueSource {
 public:
  explicit HookSource(SourceContext& context) : QueueSource(context, context.settings->feedback.hook_queue) {}

 private:
  void begin_step() override {
    owners_ = maildir_owners(context().settings->feedback);
    lessons_.clear();
  }

  bool take(const std::string& path, const QueuedMove& move, HashKey key) override {
    const std::string user = user_of_move(move, owners_);
    if (user.empty()) {
      log(Level::warning, fmt::format("feedback: dropping {}, which the hook did not write", path));
      return true;
    }
    const FolderNames& names = context().settings->feedback.folders;
    const FolderRole from = role_of_hooked(move.from, names);
    const FolderRole to = role_of_hooked(move.to, names);
    if (from == FolderRole::ordinary && to == FolderRole::ordinary) {
      unknown_folder_ = {queue(),
                         fmt::format(R"(neither "{}" nor "{}" is known as Junk)", move.from, move.to),
                         "add your Junk folder's name to feedback.junk_folders"};
    }
    const MarkedBy marked_by = delivery_of(parse_headers(move.message), key).marked_by;
    const RuleOutcome outcome =
        apply_rules_to_hooked_move(move.from.empty() ? std::nullopt : std::optional(from), to, marked_by);
    if (outcome.lesson) context().add_lessons(move.message, key, outcome, user, now(), lessons_);
    return true;
  }

  void end_step(HashKey key) override {
    Owners users;
    for (const PendingLesson& pending : lessons_) users.insert(pending.lesson.user);
    auto transaction = context().store.write();
    for (const std::string& user : users) note_owner(transaction, user, now());
    context().writer.commit(transaction, key, {std::exchange(lessons_, {})});
    users_.merge(users);
  }

  void show(std::vector<MailboxProblem> problems) override {
    if (unknown_folder_) problems.push_back(*unknown_folder_);
    context().status.set_mailboxes(users_.size(), std::move(problems));
  }

  Owners owners_;
  std::vector<PendingLesson> lessons_;
  Owners users_;
  std::optional<MailboxProblem> unknown_folder_;
};

}  // namespace

std::unique_ptr<FeedbackSource> hook_source(SourceContext& context) {
  return std::make_unique<HookSource>(context);
}

}  // namespace thresher
