#include "mailbox/maildir/maildir.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>

#include "core/error.hpp"
#include "core/mail/message.hpp"

#include "mailbox/maildir/directory.hpp"
#include "mailbox/maildir/file_name.hpp"
#include "mailbox/source.hpp"
#include "platform/file_status.hpp"

namespace thresher {
namespace {

constexpr std::size_t kDeepestFolder = 16;
// In this order, a message that moves from new/ to cur/ during a listing is not missed.
constexpr std::array<std::string_view, 2> kMaildirParts{"new", "cur"};

// The stamp is made of the directories' change times. It is empty if they are so recent that a further change
// could fall into the same tick of the file system's clock.
std::string stamp_of_folder(const Descriptor& folder) {
  constexpr std::time_t kCoarsestTick = 2;
  std::string stamp;
  for (const std::string_view name : {kMaildirParts[0], kMaildirParts[1], kKeywordsFile}) {
    struct stat status {};
    if (fstatat(folder.get(), name.data(), &status, AT_SYMLINK_NOFOLLOW) != 0 && errno != ENOENT) return {};
    if (status.st_ctim.tv_sec + kCoarsestTick > std::time(nullptr)) return {};
    stamp += fmt::format("{}.{} ", status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
  }
  return stamp;
}

}  // namespace

std::string Maildir::directory_of(std::string_view id, std::string_view part) const {
  std::string directory = path_;
  for (const std::string_view level : {id, part}) {
    if (!level.empty()) directory.append("/").append(level);
  }
  return directory;
}

// Reports any error but that the path does not exist. Returns false if it has reported one.
bool Maildir::check_error(const std::string& path, int error_number) {
  if (error_number == 0 || is_absence(error_number)) return true;
  add_problem(unreadable(path, error_number, command_to_read(path_)));
  return false;
}

std::vector<Folder> Maildir::folders() {
  clear_problems();
  has_news_ = false;
  const Descriptor root = open_directory(path_);
  // A mailbox that is missing, as on a disk that is not mounted, must not look like an empty one.
  if (!root) add_problem(unreadable(path_, errno));
  if (!std::exchange(trusts_events_, true)) {
    forget_watches();
    root_ = device_and_inode(path_);
    is_watched_ = root && inotify_ != nullptr && is_on_local_disk(root);
  }
  std::vector<Folder> found;
  if (root) find_folders("", 0, found);
  if (found.size() >= kMostFolders) {
    add_problem({path_, fmt::format("only its first {} folders are read", kMostFolders), ""});
  }
  return found;
}

// Whether a directory below the root, with these subdirectories, is a whole mailbox and not a plain folder.
bool Maildir::is_mailbox_itself(const std::string& id, std::span<const std::string> names) const {
  if (id.empty()) return false;
  if (id == "Maildir" || id.ends_with("/Maildir")) return true;
  const auto is_maildir_plus_folder = [&](const std::string& name) {
    return name.starts_with('.') && open_directory(directory_of(id, name + "/cur"));
  };
  return std::ranges::any_of(names, is_maildir_plus_folder) && !open_directory(directory_of("", "cur"));
}

void Maildir::find_folders(const std::string& id, std::size_t depth, std::vector<Folder>& found) {
  const std::string path = directory_of(id);
  watch_directory(path);
  std::vector<std::string> names;
  const Descriptor directory = open_directory(path);
  check_error(path, !directory ? errno : list_directory(directory, [&](const char* name, FileKind kind) {
                if (kind == FileKind::directory && names.size() < kMostFolders) names.emplace_back(name);
              }));
  if (is_mailbox_itself(id, names)) {
    // If we read it as a plain folder, we would see its inbox and miss its Junk.
    return add_problem({path_, "it is a folder above the Maildirs",
                        "make the pattern in feedback.maildirs reach them, as /var/vmail/*/*/Maildir does"});
  }
  found.push_back({.id = id, .path = id.empty() ? "INBOX" : folder_path(id, '/')});
  for (const std::string& name : names) {
    if (found.size() >= kMostFolders) return;
    if (name == "cur" || name == "new" || name == "tmp" || name.starts_with("..")) continue;
    if (name.starts_with('.')) {
      if (id.empty()) found.push_back({.id = name, .path = folder_path(name.substr(1), '.')});
    } else if (depth < kDeepestFolder) {
      find_folders(id.empty() ? name : fmt::format("{}/{}", id, name), depth + 1, found);
    }
  }
}

std::optional<Listing> Maildir::changes(const Folder& folder, std::string_view stamp) {
  FolderNews& news = news_[folder.id];
  std::optional<Listing> listing = Listing();
  auto files = std::exchange(news.files, {});
  if (news.listed && !stamp.empty()) {
    for (auto& [name, file] : files) {
      if (file.unlinked || file.message.place.empty()) listing->removed.push_back(name);
      if (!file.message.place.empty()) listing->messages.push_back(std::move(file.message));
    }
  } else {
    const bool watched = watch_folder(folder);
    listing = list_from_disk(folder, stamp);
    news.listed = watched && listing;
  }
  if (listing && !listing->messages.empty()) add_flags(folder, *listing, news);
  return listing;
}

std::optional<Listing> Maildir::list_from_disk(const Folder& folder, std::string_view known_stamp) {
  const Descriptor directory = open_directory(directory_of(folder.id));
  const std::string stamp = stamp_of_folder(directory);
  if (!stamp.empty() && stamp == known_stamp) return Listing();
  Listing listing{.whole = true, .stamp = stamp.empty() ? "unsettled" : stamp};
  for (const std::string_view part : kMaildirParts) {
    const Descriptor files = open_directory(directory_of(folder.id, part));
    const int failure = !files ? errno : list_directory(files, [&](const char* name, FileKind kind) {
      if (kind == FileKind::file && name[0] != '.') listing.messages.push_back(message_in_file(part, name));
    });
    if (!check_error(directory_of(folder.id), failure)) return std::nullopt;
  }
  return listing;
}

void Maildir::add_flags(const Folder& folder, Listing& listing, FolderNews& news) {
  const Descriptor directory = open_directory(directory_of(folder.id));
  const MaildirFlags letters(directory);
  for (ListedMessage& message : listing.messages) {
    message.flags = letters.flags(message);
    // Dovecot renames the file first, and lists a new keyword afterwards.
    news.awaits_keywords |= message.flags.has_unknown_keyword;
  }
  // Dovecot keeps its lists of UIDs and of keywords together, so if one is elsewhere, both are.
  if (news.awaits_keywords)
    hides_keywords_ = directory && !file_status(directory.get(), "dovecot-uidlist", AT_SYMLINK_NOFOLLOW);
}

std::int64_t Maildir::identity(const Folder& folder) {
  const Descriptor directory = open_directory(directory_of(folder.id));
  const auto status = directory ? file_status(directory.get(), "", AT_EMPTY_PATH) : std::nullopt;
  return status ? status->identity : 0;
}

Time Maildir::arrival(const Folder& folder, const ListedMessage& message) {
  struct stat status {};
  const std::string path = directory_of(folder.id, part_of(message)) + "/" + file_of(message);
  return Time(Duration(lstat(path.c_str(), &status) == 0 ? status.st_mtime : std::time(nullptr)));
}

// A mail server puts every file in place by way of the folder's tmp/, whether it links or copies it. A
// restore writes straight into cur/ or new/, and dates the file back. If the file was renamed later, a user
// has handled it since.
bool Maildir::is_restored(const Folder& folder, const ListedMessage& message) {
  constexpr std::chrono::seconds kLongestWrite{5};
  const std::string path = directory_of(folder.id, part_of(message)) + "/" + file_of(message);
  const auto file = file_status(AT_FDCWD, path.c_str(), AT_SYMLINK_NOFOLLOW);
  if (!file || !file->born) return false;
  if (*file->born < file->modified + kLongestWrite || *file->born + kLongestWrite < file->changed)
    return false;
  const auto tmp = file_status(AT_FDCWD, directory_of(folder.id, "tmp").c_str(),
                               AT_SYMLINK_NOFOLLOW | AT_STATX_FORCE_SYNC);
  return tmp && tmp->modified < *file->born;
}

// Returns an empty string if it is not mail, and nothing if the disk fails.
std::optional<std::string> Maildir::bytes_in(const Descriptor& file, Extent extent, const Folder& folder) {
  const std::size_t most = extent == Extent::headers ? kMostHeaderBytes : kMaxMessageBytes;
  std::string bytes;
  try {
    Source source(file.get());
    while (bytes.size() < most && source.read_more(bytes)) continue;
  } catch (const Error& error) {
    if (error.fault() == Fault::bad_data) return "";
    add_problem({directory_of(folder.id), error.what(), ""});
    return std::nullopt;
  }
  bytes.resize(looks_like_mail(bytes) ? std::min(bytes.size(), most) : 0);
  return bytes;
}

bool Maildir::read(const Folder& folder, std::span<const ListedMessage* const> messages, Extent extent,
                   const Receiver& receive) {
  bool complete = true;
  for (const std::string_view part : kMaildirParts) {
    const Descriptor directory = open_directory(directory_of(folder.id, part));
    if (!directory) {
      complete &= check_error(directory_of(folder.id), errno);
      continue;
    }
    for (std::size_t i = 0; i < messages.size(); ++i) {
      if (part_of(*messages[i]) != part) continue;
      const Descriptor file(openat(directory.get(), file_of(*messages[i]).c_str(),
                                   O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
      struct stat status {};
      if (!file || fstat(file.get(), &status) != 0) {
        const int failure = errno;
        complete &= check_error(directory_of(folder.id), failure);
      } else if (S_ISREG(status.st_mode)) {
        const auto bytes = bytes_in(file, extent, folder);
        complete &= bytes.has_value();
        if (!bytes) continue;
        holds_ciphertext_ = bytes->empty() && status.st_size > 0;
        receive(i, *bytes);
      }
    }
  }
  return complete;
}

}  // namespace thresher
