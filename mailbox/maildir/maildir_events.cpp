#include <sys/inotify.h>

#include <cerrno>

#include "mailbox/maildir/directory.hpp"
#include "mailbox/maildir/file_name.hpp"
#include "mailbox/maildir/maildir.hpp"

namespace thresher {
namespace {

constexpr std::uint32_t kLayoutChange = IN_ISDIR | IN_MOVE_SELF | IN_IGNORED;

}  // namespace

// Returns whether all changes there will be seen. The parent's watch covers a directory yet to come.
bool Maildir::watch(const std::string& directory, Inotify::Handler handler) {
  if (!is_watched_) return false;
  if (const auto number = inotify_->watch(directory, std::move(handler), this)) {
    watches_.insert(*number);
    return true;
  }
  const int failure = errno;
  if (is_absence(failure)) return true;
  if (failure == EACCES) return false;  // Reading it fails too, and says so.
  note(watch_limit_problem(path_, failure));
  is_watched_ = trusts_events_ = false;
  return false;
}

bool Maildir::watch_directory(const std::string& directory) {
  return watch(directory, [this](std::uint32_t mask, std::string_view name) { directory_event(mask, name); });
}

bool Maildir::watch_folder(const Folder& folder, FolderNews& news) {
  const auto watch_part = [&](const char* part) {
    return watch(directory_of(folder.id, part), [&news, part](std::uint32_t mask, std::string_view file) {
      news.maildir->file_event(news, part, mask, file);
    });
  };
  news.maildir = this;
  news.id = folder.id;
  return watch_directory(directory_of(folder.id)) && watch_part("new") && watch_part("cur");
}

void Maildir::directory_event(std::uint32_t mask, std::string_view name) {
  // After a rename, a watch may stand for another folder than it did.
  if ((mask & kLayoutChange) != 0) trusts_events_ = false;
  has_news_ |= (mask & kLayoutChange) != 0 || name == kKeywordsFile;
  if (name != kKeywordsFile) return;
  for (auto& [id, news] : news_) {
    if (std::exchange(news.awaits_keywords, false)) news.listed = false;
  }
}

void Maildir::check_path() {
  if (!is_watched_ || identity_at(path_) == root_) return;
  trusts_events_ = false;
  has_news_ = true;
}

void Maildir::file_event(FolderNews& news, std::string_view part, std::uint32_t mask, std::string_view file) {
  if ((mask & kLayoutChange) != 0) return directory_event(mask, file);
  if (file.empty() || file.starts_with('.')) return;
  has_news_ = true;
  if (news.files.size() >= kMostFileNews) news.listed = false;
  ListedMessage message = message_in_file(part, file);
  const std::pair passage(news.id, message.name);
  if ((mask & (IN_CREATE | IN_MOVED_TO)) != 0) {
    if (has_left_.size() < kMostFileNews) has_left_[passage] = false;
  } else if (const auto came = has_left_.find(passage); came != has_left_.end()) {
    came->second = true;
  }
  if (!news.listed) return;
  FileNews& known = news.files[message.name];
  if ((mask & (IN_CREATE | IN_MOVED_TO)) != 0) {
    known.message = std::move(message);
  } else if (known.message.place.empty() || known.message.place == message.place) {
    known.message.place.clear();
    known.unlinked |= (mask & IN_DELETE) != 0;
  }
}

bool Maildir::has_passed_through(const Folder& folder, const std::string& name) const {
  const auto found = has_left_.find({folder.id, name});
  return found != has_left_.end() && found->second;
}

void Maildir::settle() {
  if (!has_news_) has_left_.clear();
}

void Maildir::forget_watches() {
  for (const int number : std::exchange(watches_, {})) inotify_->forget(number, this);
  news_.clear();
}

}  // namespace thresher
