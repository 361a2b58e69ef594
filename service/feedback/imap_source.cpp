#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "config/load.hpp"
#include "core/error.hpp"
#include "core/text/ascii.hpp"
#include "core/text/charset.hpp"
#include "core/text/split.hpp"
#include "mailbox/imap/imap_mailbox.hpp"
#include "service/clock.hpp"
#include "service/feedback/source.hpp"
#include "service/feedback/visit.hpp"

namespace thresher {
namespace {

constexpr std::size_t kMostImapConnections = 100;
// For a server without NOTIFY.
constexpr Duration kImapPollPause{5};
// For accounts beyond the connections, as a keep-alive for the others, and as the longest back-off.
constexpr Duration kImapRoundPause = std::chrono::minutes(5);
constexpr Duration kUsersFilePause = std::chrono::minutes(1);

std::vector<std::string> lines_in_file(const std::string& path) {
  std::string text = read_config_file(path);
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  const auto lines = split(text, "\r\n");
  return {lines.begin(), lines.end()};
}

std::string imap_password(const ImapSettings& settings) {
  std::string path = settings.password_file;
  if (path.empty()) {
    const char* credentials = std::getenv("CREDENTIALS_DIRECTORY");
    if (credentials == nullptr) throw Error(Fault::config, "feedback.imap.password_file is not set");
    path = std::string(credentials) + "/imap-password";
  }
  const auto lines = lines_in_file(path);
  if (lines.empty()) throw Error(Fault::config, path + " holds no password");
  return lines.front();
}

std::set<std::string> imap_logins(const ImapSettings& settings) {
  if (settings.user.empty()) throw Error(Fault::config, "feedback.imap.user is not set");
  if (settings.users_file.empty()) return {settings.user};
  std::set<std::string> logins;
  for (const std::string& line : lines_in_file(settings.users_file)) {
    const std::string_view login = ascii::trim(line);
    if (!login.starts_with('#') && !owner_named(login).empty()) logins.emplace(login);
  }
  return logins;
}

ImapLogin login_for(const ImapSettings& settings, const std::string& login) {
  return {.url = settings.url,
          .user = settings.user,
          .password = imap_password(settings),
          .acting_for = settings.users_file.empty() ? "" : login,
          .ca_file = settings.ca_file};
}

MailboxProblem imap_problem(const std::string& login, const Error& error) {
  if (error.fault() == Fault::permission) {
    return {login, error.what(), "check feedback.imap.user and its password"};
  }
  return {login, error.what(), ""};
}

struct ImapAccount {
  MailboxName name;
  std::unique_ptr<ImapMailbox> mailbox;  ///< While it is connected.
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
    const auto next =
        std::ranges::min_element(accounts_, {}, [](const auto& pair) { return turn_of(pair.second); });
    if (next != accounts_.end() && wanted_visit(next->second) <= instant_now())
      visit(next->first, next->second);

    Rest rest{next_reading_};
    std::vector<MailboxProblem> problems;
    for (auto& [login, account] : accounts_) {
      if (account.mailbox) account.mailbox->listen();
      if (account.mailbox && !account.mailbox->has_news())
        rest.descriptors.push_back(account.mailbox->descriptor());
      rest.until = std::min(rest.until, wanted_visit(account));
      std::ranges::copy(account.problems, std::back_inserter(problems));
    }
    teacher_.set_state(accounts_.size(), std::move(problems));
    return rest;
  }

 private:
  static bool has_news(const ImapAccount& account) { return account.mailbox && account.mailbox->has_news(); }
  static Instant wanted_visit(const ImapAccount& account) {
    return has_news(account) ? account.earliest_visit : account.next_visit;
  }
  // What a user has just done comes before the round of all the others.
  static std::pair<bool, Instant> turn_of(const ImapAccount& account) {
    return {!has_news(account) || account.earliest_visit > instant_now(), wanted_visit(account)};
  }

  void read_logins() {
    const std::set<std::string> logins = imap_logins(settings_);
    std::erase_if(accounts_, [&](const auto& pair) { return !logins.contains(pair.first); });
    for (const std::string& login : logins) {
      accounts_[login].name = {fmt::format("{} {}", settings_.url, login), owner_named(login)};
    }
    next_reading_ = instant_now() + kUsersFilePause;
  }

  void visit(const std::string& login, ImapAccount& account) {
    constexpr std::chrono::milliseconds kShortestPause{250};
    try {
      if (!account.mailbox)
        account.mailbox = std::make_unique<ImapMailbox>(login_for(settings_, login), teacher_.stop());
      Visit visit(teacher_, *account.mailbox, account.name, accounts_.size(), now());
      while (visit.step()) continue;
      account.mailbox->close_folder();
      account.problems = account.mailbox->problems();
      for (MailboxProblem& problem : account.problems) problem.where.insert(0, login + ", ");
      account.back_off = {};
      const bool stays = std::ranges::count_if(accounts_, [](const auto& pair) {
                           return pair.second.mailbox != nullptr;
                         }) <= static_cast<std::ptrdiff_t>(kMostImapConnections);
      const bool polls = stays && !account.mailbox->is_notified();
      const bool went_well = account.problems.empty();
      account.next_visit =
          next_visit(polls ? kImapPollPause : kImapRoundPause, went_well ? visit.next_due() : std::nullopt);
      account.earliest_visit = instant_now() + (went_well ? kShortestPause : kImapPollPause);
      if (!stays) account.mailbox.reset();
    } catch (const Error& error) {
      teacher_.check_stop();
      account.mailbox.reset();
      account.problems = {imap_problem(login, error)};
      account.back_off = std::clamp(2 * account.back_off, Duration(1), kImapRoundPause);
      account.next_visit = instant_now() + account.back_off;
    }
  }

  Teacher& teacher_;
  const ImapSettings& settings_;
  std::map<std::string, ImapAccount> accounts_;
  Instant next_reading_;
};

}  // namespace

std::unique_ptr<FeedbackSource> imap_source(Teacher& teacher) {
  return std::make_unique<ImapSource>(teacher);
}

}  // namespace thresher
