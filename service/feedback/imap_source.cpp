#include <fmt/core.h>

#include <algorithm>
#include <list>

#include "core/error.hpp"
#include "mailbox/imap/imap_mailbox.hpp"
#include "platform/clock.hpp"
#include "service/feedback/imap_logins.hpp"
#include "service/feedback/mailbox_sync.hpp"
#include "service/feedback/renamed_user.hpp"
#include "service/feedback/source.hpp"

namespace thresher {
namespace {

constexpr std::ptrdiff_t kMostImapConnections = 100;
// For a server without NOTIFY.
constexpr Duration kImapPollPause{5};
// For accounts beyond the connections, as a keep-alive for the others, and as the longest back-off.
constexpr Duration kImapRoundPause = std::chrono::minutes(5);
constexpr Duration kUsersFilePause = std::chrono::minutes(1);

MailboxProblem imap_problem(const std::string& login, const std::exception& failure) {
  const auto* error = dynamic_cast<const Error*>(&failure);
  const bool is_refused = error != nullptr && error->fault() == Fault::permission;
  return {login, failure.what(), is_refused ? "check feedback.imap.user and its password" : ""};
}

struct ImapAccount {
  std::string login;
  MailboxName name;
  std::unique_ptr<ImapMailbox> mailbox;  ///< While it is connected.
  std::optional<MailboxSync> sync;
  bool stays_connected = false;
  Instant next_sync;
  Instant earliest_sync;  ///< However much the server has to tell.
  Duration back_off{};
  std::vector<MailboxProblem> problems;
};

class ImapSource final : public FeedbackSource {
 public:
  explicit ImapSource(FeedbackWriter& writer) : writer_(writer), settings_(writer.settings().feedback.imap) {}

  Rest work() override {
    if (instant_now() >= next_reading_) read_logins();
    if (ImapAccount* account = next_to_sync()) syncing_.push_front(account);
    if (!syncing_.empty()) take_turn();

    Rest rest{syncing_.empty() ? next_reading_ : Instant()};
    std::vector<MailboxProblem> problems;
    for (auto& [login, account] : accounts_) {
      if (account.mailbox && !account.sync) account.mailbox->listen();
      if (account.mailbox && !account.mailbox->has_news())
        rest.descriptors.push_back(account.mailbox->descriptor());
      rest.until = std::min(rest.until, wanted_sync(account));
      std::ranges::copy(account.problems, std::back_inserter(problems));
    }
    if (rest.until > instant_now()) departed_.hand_over(writer_, owners_);
    writer_.set_state(accounts_.size(), std::move(problems));
    return rest;
  }

 private:
  static bool has_news(const ImapAccount& account) { return account.mailbox && account.mailbox->has_news(); }
  static Instant wanted_sync(const ImapAccount& account) {
    return has_news(account) ? account.earliest_sync : account.next_sync;
  }

  void read_logins() {
    const std::set<std::string> logins = imap_logins(settings_);
    std::erase_if(accounts_,
                  [&](const auto& pair) { return !pair.second.sync && !logins.contains(pair.first); });
    owners_.clear();
    for (const std::string& login : logins) {
      owners_.insert(owner_named(login));
      accounts_[login].login = login;
      accounts_[login].name = {fmt::format("{} {}", settings_.url, login), owner_named(login)};
    }
    next_reading_ = instant_now() + kUsersFilePause;
  }

  // What a user has just done comes before the round of all the others, which leaves a place free for it.
  ImapAccount* next_to_sync() {
    const auto turn = [](const ImapAccount& account) {
      return std::pair(!has_news(account), wanted_sync(account));
    };
    const Instant time = instant_now();
    ImapAccount* next = nullptr;
    for (auto& [login, account] : accounts_) {
      if (account.sync || wanted_sync(account) > time) continue;
      if (next == nullptr || turn(account) < turn(*next)) next = &account;
    }
    return next != nullptr && syncing_.size() < kMostSyncsAtOnce - (has_news(*next) ? 0 : 1) ? next : nullptr;
  }

  void take_turn() {
    ImapAccount& account = *syncing_.front();
    syncing_.pop_front();
    try {
      if (!account.sync) begin_sync(account);
      if (account.sync->step()) return syncing_.push_back(&account);
      end_sync(account);
    } catch (const std::exception& error) {
      writer_.check_stop();
      account.sync.reset();
      account.mailbox.reset();
      account.stays_connected = false;
      account.problems = {imap_problem(account.login, error)};
      account.back_off = std::clamp(2 * account.back_off, Duration(1), kImapRoundPause);
      account.next_sync = instant_now() + account.back_off;
    }
  }

  void begin_sync(ImapAccount& account) {
    if (!account.mailbox) {
      account.mailbox = std::make_unique<ImapMailbox>(login_for(settings_, account.login), writer_.stop());
    }
    account.sync.emplace(writer_, *account.mailbox, account.name, accounts_.size(), now(), owners_);
  }

  void end_sync(ImapAccount& account) {
    constexpr std::chrono::milliseconds kShortestPause{250};
    account.mailbox->close_folder();
    account.problems = account.mailbox->problems();
    for (MailboxProblem& problem : account.problems) problem.where.insert(0, account.login + ", ");
    account.back_off = {};
    const auto connected =
        std::ranges::count_if(accounts_, [](const auto& pair) { return pair.second.stays_connected; });
    account.stays_connected |= connected < kMostImapConnections;
    const bool polls = account.stays_connected && !account.mailbox->is_notified();
    const bool went_well = account.problems.empty();
    account.next_sync = next_sync(polls ? kImapPollPause : kImapRoundPause,
                                  went_well ? account.sync->next_due() : std::nullopt);
    account.earliest_sync = instant_now() + (went_well ? kShortestPause : kImapPollPause);
    account.sync.reset();
    if (!account.stays_connected) account.mailbox.reset();
  }

  FeedbackWriter& writer_;
  const ImapSettings& settings_;
  std::map<std::string, ImapAccount> accounts_;
  Owners owners_;  ///< Of the logins that are listed now.
  DepartedUsers departed_;
  std::list<ImapAccount*> syncing_;
  Instant next_reading_;
};

}  // namespace

std::unique_ptr<FeedbackSource> imap_source(FeedbackWriter& writer) {
  return std::make_unique<ImapSource>(writer);
}

}  // namespace thresher
