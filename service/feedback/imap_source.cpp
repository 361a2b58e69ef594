#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "config/load.hpp"
#include "core/error.hpp"
#include "core/text/ascii.hpp"
#include "core/text/split.hpp"
#include "mailbox/imap/imap_mailbox.hpp"

#include "service/feedback/scheduler.hpp"

namespace thresher {
namespace {

constexpr std::ptrdiff_t kMostImapConnections = 100;
// For a server without NOTIFY.
constexpr Duration kImapPollPause{5};
// Every account is synced this often, which also keeps connections alive. It is the longest back-off too.
constexpr Duration kImapRoundPause = std::chrono::minutes(5);
constexpr Duration kUsersFilePause = std::chrono::minutes(1);

std::vector<std::string> lines_in_file(const std::string& path) {
  const std::string text = read_config_file(path);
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

// The accounts to learn from.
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

struct ImapAccount : ScheduledMailbox {
  explicit ImapAccount(std::string its_login) : login(std::move(its_login)) {}
  bool has_news() const { return mailbox && mailbox->has_news(); }

  std::string login;
  std::unique_ptr<ImapMailbox> mailbox;  ///< Null while it is not connected.
  bool stays_connected = false;
  Duration back_off{};
  std::vector<MailboxProblem> problems;
};

class ImapSource final : public SyncScheduler<ImapAccount> {
 public:
  explicit ImapSource(SourceContext& context)
      : SyncScheduler(context), settings_(context.settings->feedback.imap) {}

  Wait work() override {
    if (instant_now() >= next_reading_) read_logins();
    take_turn();
    std::vector<int> descriptors;
    std::vector<MailboxProblem> problems;
    for (auto& [login, account] : boxes_) {
      if (account.mailbox && !account.is_queued) account.mailbox->listen();
      if (account.mailbox && !account.has_news()) descriptors.push_back(account.mailbox->descriptor());
      std::ranges::copy(account.problems, std::back_inserter(problems));
    }
    context_.status.set_mailboxes(boxes_.size(), std::move(problems));
    return {std::min(next_reading_, next_turn()), std::move(descriptors)};
  }

 private:
  void read_logins() {
    std::map<std::string, MailboxName> names;
    for (const std::string& login : imap_logins(settings_)) {
      names[login] = {fmt::format("{} {}", settings_.url, login), owner_named(login)};
    }
    set_mailboxes(std::move(names));
    next_reading_ = instant_now() + kUsersFilePause;
  }

  Mailbox& open(ImapAccount& account) override {
    if (!account.mailbox) {
      account.mailbox = std::make_unique<ImapMailbox>(login_for(settings_, account.login), context_.stop);
    }
    return *account.mailbox;
  }

  void finished(ImapAccount& account, const MailboxSync& sync) override {
    constexpr std::chrono::milliseconds kShortestPause{250};
    account.mailbox->close_folder();
    account.problems = account.mailbox->problems();
    for (MailboxProblem& problem : account.problems) problem.where.insert(0, account.login + ", ");
    account.back_off = {};
    const auto connected =
        std::ranges::count_if(boxes_, [](const auto& pair) { return pair.second.stays_connected; });
    account.stays_connected |= connected < kMostImapConnections;
    const bool polls = account.stays_connected && !account.mailbox->is_notified();
    const bool went_well = account.problems.empty();
    account.sync_after(polls ? kImapPollPause : kImapRoundPause, went_well ? sync.next_due() : std::nullopt);
    account.earliest_sync = instant_now() + (went_well ? kShortestPause : kImapPollPause);
    if (!account.stays_connected) account.mailbox.reset();
  }

  void failed(ImapAccount& account, const std::exception& failure) override {
    const auto* error = dynamic_cast<const Error*>(&failure);
    const bool is_refused = error != nullptr && error->fault() == Fault::permission;
    account.problems = {
        {account.login, failure.what(), is_refused ? "check feedback.imap.user and its password" : ""}};
    account.mailbox.reset();
    account.stays_connected = false;
    account.back_off = std::clamp(2 * account.back_off, Duration(1), kImapRoundPause);
    account.sync_after(account.back_off);
  }

  const ImapSettings& settings_;
  Instant next_reading_;
};

}  // namespace

std::unique_ptr<FeedbackSource> imap_source(SourceContext& context) {
  return std::make_unique<ImapSource>(context);
}

}  // namespace thresher
