#include "config/feedback_settings.hpp"

#include "core/categories/name.hpp"
#include "core/error.hpp"
#include "core/text/ascii.hpp"
#include "core/text/split.hpp"

namespace thresher {
namespace {

constexpr std::int64_t kLargestImport = 1'000'000;

// The text of the URL stays out of the error: it may hold a password.
void require_imap_url(const std::string& url) {
  const auto parts = split(url, "/");
  if (url.find('@') != std::string::npos) {
    throw Error(Fault::config, "the login goes in feedback.imap.user and feedback.imap.password_file");
  }
  if (parts.size() != 2 || (ascii::lower(parts[0]) != "imaps:" && ascii::lower(parts[0]) != "imap:")) {
    throw Error(Fault::config, "expected imaps://HOST or imap://HOST, with :PORT if need be");
  }
}

Setting categories_setting(std::map<std::string, std::string>& categories) {
  return {.key = "feedback.categories",
          .help = "Folders whose mail teaches a category, as lines of the form \"folder: category\".",
          .type = "map",
          .value = "{}",
          .shape = Setting::Shape::map,
          .take =
              [&categories](const std::string& folder, const std::string& category) {
                require_category_name(category);
                categories[folder] = category;
              },
          .clear = [&categories] { categories.clear(); }};
}

}  // namespace

std::vector<Setting> settings_table(FeedbackSettings& feedback) {
  return {
      as_path(list_setting("feedback.maildirs", feedback.maildirs,
                           "Users' Maildirs to learn from, with wildcards: /var/vmail/*/*/Maildir.")),
      text_setting("feedback.imap.url", feedback.imap.url,
                   "An IMAP server to learn from: imaps://HOST, or imap://HOST for STARTTLS. Only a server "
                   "on the loopback address may go without TLS.",
                   require_imap_url),
      text_setting("feedback.imap.user", feedback.imap.user, "The account's login, or a master user's."),
      as_path(
          text_setting("feedback.imap.password_file", feedback.imap.password_file,
                       "A file that holds its password. Unless set: the systemd credential imap-password.")),
      as_path(text_setting("feedback.imap.users_file", feedback.imap.users_file,
                           "For a master user: a file that lists the logins to learn from, one a line.")),
      as_path(text_setting("feedback.imap.ca_file", feedback.imap.ca_file,
                           "Certificates to trust in place of the system's.")),
      as_path(text_setting("feedback.hook_queue", feedback.hook_queue,
                           "The folder in which `thresher hook` queues mail, usually /var/spool/thresher.")),
      list_setting("feedback.junk_folders", feedback.folders.junk,
                   "More names for Junk, beside the usual ones."),
      list_setting("feedback.not_junk_folders", feedback.folders.not_junk, "More names for Not junk."),
      list_setting("feedback.ignored_folders", feedback.folders.ignored,
                   "More names for Trash, Sent, Drafts and other folders that teach nothing."),
      categories_setting(feedback.folders.categories),
      duration_setting("feedback.kept_for", feedback.kept_for,
                       "Mail that a user has read and kept for this long is learnt as ham."),
      count_setting("feedback.import", feedback.import, 0, kLargestImport,
                    "The most existing messages to learn at the first start, shared among the mailboxes.")};
}

}  // namespace thresher
