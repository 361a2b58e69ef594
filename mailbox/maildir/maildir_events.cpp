#include <sys/inotify.h>

#include <cerrno>

#include "mailbox/maildir/directory.hpp"
#include "mailbox/maildir/file_name.hpp"
#include "mailbox/maildir/maildir.hpp"

namespace thresher {
namespace {

constexpr std::uint32_t kLayoutChange = IN_ISDIR | IN_MOVE_SELF | IN_IGNORED;

}  // namespace

// Returns whether all changes there will be seen. If the directory does not exist, its parent's watch will
// report its creation.
bool Maildir::watch(const std::string& directory, Inotify::Handler handler) {
  if (!is_watched_) return false;
  if (const auto number = inotify_->watch(directory, std::move(handler), this)) {
    watches_.insert(*number);
    return true;
  }
  const int failure = errno;
  if (is_absence(failure)) return true;
  if (failure == EACCES) return false;  // Reading it will fail too, and report the problem.
  add_problem(watch_limit_problem(path_, failure));
  is_watched_ = trusts_events_ = false;
  return false;
}

bool Maildir::watch_directory(const std::string& directory) {
  return watch(directory, [this](std::uint32_t mask, std::string_view name) { directory_event(mask, name); });
}

bool Maildir::watch_folder(const Folder& folder) {
  const auto watch_part = [&](const char* part) {
    return watch(directory_of(folder.id, part),
                 [this, id = folder.id, part](std::uint32_t mask, std::string_view file) {
                   file_event(id, part, mask, file);
                 });
  };

  return watch_directory(directory_of(folder.id)) && watch_part("new") && watch_part("cur");
}

void Maildir::directory_event(std::uint32_t mask, std::string_view name) {
  // After a rename, a watch may belong to another folder than before.
  if ((mask & kLayoutChange) != 0) trusts_events_ = false;
  has_news_ |= (mask & kLayoutChange) != 0 || name == kKeywordsFile;
  if (name != kKeywordsFile) return;
  for (auto& [id, news] : news_) {
    if (std::exchange(news.awaits_keywords, false)) news.listed = false;
  }
}

void Maildir::check_path() {
  if (!is_watched_ || device_and_inode(path_) == root_) return;
  trusts_events_ = false;
  has_news_ = true;
}

void Maildir::file_event(const std::string& folder_id, std::string_view part, std::uint32_t mask,
                         std::string_view file) {
  if ((mask & kLayoutChange) != 0) return directory_event(mask, file);
  if (file.empty() || file.starts_with('.')) return;
  has_news_ = true;
  FolderNews& news = news_[folder_id];
  if (news.files.size() >= kMostFileNews) news.listed = false;
  ListedMessage message = message_in_file(part, file);
  const bool has_arrived = (mask & (IN_CREATE | IN_MOVED_TO)) != 0;
  const std::pair passage(folder_id, message.name);
  if (has_arrived) {
    if (has_left_.size() < kMostFileNews) has_left_[passage] = false;
  } else if (const auto came = has_left_.find(passage); came != has_left_.end()) {
    came->second = true;
  }
  if (!news.listed) return;
  FileNews& known = news.files[message.name];
  if (has_arrived) {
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

void Maildir::sync_completed() {
  if (!has_news_) has_left_.clear();
}

void Maildir::forget_watches() {
  for (const int number : std::exchange(watches_, {})) inotify_->forget(number, this);
  news_.clear();
}

}  // namespace thresher
