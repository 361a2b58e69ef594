#include <fmt/core.h>

#include <algorithm>
#include <list>

#include "core/error.hpp"
#include "mailbox/imap/imap_mailbox.hpp"
#include "platform/clock.hpp"
#include "service/feedback/imap_logins.hpp"
#include "service/feedback/renamed_user.hpp"
#include "service/feedback/source.hpp"
#include "service/feedback/visit.hpp"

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
  std::optional<Visit> visit;
  bool stays_connected = false;
  Instant next_visit;
  Instant earliest_visit;  ///< However much the server has to tell.
  Duration back_off{};
  std::vector<MailboxProblem> problems;
};

class ImapSource final : public FeedbackSource {
 public:
  explicit ImapSource(Teacher& teacher) : teacher_(teacher), settings_(teacher.settings().feedback.imap) {}

  Rest work() override {
    if (instant_now() >= next_reading_) read_logins();
    if (ImapAccount* account = next_to_visit()) visiting_.push_front(account);
    if (!visiting_.empty()) take_turn();

    Rest rest{visiting_.empty() ? next_reading_ : Instant()};
    std::vector<MailboxProblem> problems;
    for (auto& [login, account] : accounts_) {
      if (account.mailbox && !account.visit) account.mailbox->listen();
      if (account.mailbox && !account.mailbox->has_news())
        rest.descriptors.push_back(account.mailbox->descriptor());
      rest.until = std::min(rest.until, wanted_visit(account));
      std::ranges::copy(account.problems, std::back_inserter(problems));
    }
    if (rest.until > instant_now()) departed_.hand_over(teacher_, owners_);
    teacher_.set_state(accounts_.size(), std::move(problems));
    return rest;
  }

 private:
  static bool has_news(const ImapAccount& account) { return account.mailbox && account.mailbox->has_news(); }
  static Instant wanted_visit(const ImapAccount& account) {
    return has_news(account) ? account.earliest_visit : account.next_visit;
  }

  void read_logins() {
    const std::set<std::string> logins = imap_logins(settings_);
    std::erase_if(accounts_,
                  [&](const auto& pair) { return !pair.second.visit && !logins.contains(pair.first); });
    owners_.clear();
    for (const std::string& login : logins) {
      owners_.insert(owner_named(login));
      accounts_[login].login = login;
      accounts_[login].name = {fmt::format("{} {}", settings_.url, login), owner_named(login)};
    }
    next_reading_ = instant_now() + kUsersFilePause;
  }

  // What a user has just done comes before the round of all the others, which leaves a place free for it.
  ImapAccount* next_to_visit() {
    const auto turn = [](const ImapAccount& account) {
      return std::pair(!has_news(account), wanted_visit(account));
    };
    const Instant time = instant_now();
    ImapAccount* next = nullptr;
    for (auto& [login, account] : accounts_) {
      if (account.visit || wanted_visit(account) > time) continue;
      if (next == nullptr || turn(account) < turn(*next)) next = &account;
    }
    return next != nullptr && visiting_.size() < kMostVisitsAtOnce - (has_news(*next) ? 0 : 1) ? next
                                                                                               : nullptr;
  }

  void take_turn() {
    ImapAccount& account = *visiting_.front();
    visiting_.pop_front();
    try {
      if (!account.visit) begin_visit(account);
      if (account.visit->step()) return visiting_.push_back(&account);
      end_visit(account);
    } catch (const std::exception& error) {
      teacher_.check_stop();
      account.visit.reset();
      account.mailbox.reset();
      account.stays_connected = false;
      account.problems = {imap_problem(account.login, error)};
      account.back_off = std::clamp(2 * account.back_off, Duration(1), kImapRoundPause);
      account.next_visit = instant_now() + account.back_off;
    }
  }

  void begin_visit(ImapAccount& account) {
    if (!account.mailbox) {
      account.mailbox = std::make_unique<ImapMailbox>(login_for(settings_, account.login), teacher_.stop());
    }
    account.visit.emplace(teacher_, *account.mailbox, account.name, accounts_.size(), now(), owners_);
  }

  void end_visit(ImapAccount& account) {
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
    account.next_visit = next_visit(polls ? kImapPollPause : kImapRoundPause,
                                    went_well ? account.visit->next_due() : std::nullopt);
    account.earliest_visit = instant_now() + (went_well ? kShortestPause : kImapPollPause);
    account.visit.reset();
    if (!account.stays_connected) account.mailbox.reset();
  }

  Teacher& teacher_;
  const ImapSettings& settings_;
  std::map<std::string, ImapAccount> accounts_;
  Owners owners_;  ///< Of the logins that are listed now.
  DepartedUsers departed_;
  std::list<ImapAccount*> visiting_;
  Instant next_reading_;
};

}  // namespace

std::unique_ptr<FeedbackSource> imap_source(Teacher& teacher) {
  return std::make_unique<ImapSource>(teacher);
}

}  // namespace thresher
