#pragma once

#include <map>
#include <set>

#include "mailbox/mailbox.hpp"
#include "mailbox/maildir/directory.hpp"
#include "mailbox/maildir/inotify.hpp"

namespace thresher {

/// A Maildir with its subfolders, in the Maildir++ or the plain layout. It follows no symbolic link.
/// Once a folder has been listed, its changes are taken from inotify's events, which maildir_events.cpp
/// handles.
class Maildir final : public Mailbox {
 public:
  /// `path` is absolute and has no links in it. Without `inotify`, nothing is watched.
  Maildir(std::string path, Inotify* inotify) : path_(std::move(path)), inotify_(inotify) {}
  ~Maildir() override { forget_watches(); }

  std::vector<Folder> folders() override;
  std::optional<Listing> changes(const Folder& folder, std::string_view stamp) override;
  std::int64_t identity(const Folder& folder) override;
  Time arrival(const Folder& folder, const ListedMessage& message) override;
  bool is_restored(const Folder& folder, const ListedMessage& message) override;
  bool read(const Folder& folder, std::span<const ListedMessage* const> messages, Extent extent,
            const Receiver& receive) override;
  bool has_passed_through(const Folder& folder, const std::string& name) const override;

  /// Whether events have come since the last sync began.
  bool has_news() const { return has_news_; }
  /// False if some changes show only when it is synced.
  bool is_watched() const { return is_watched_; }
  /// Whether the last file read was not mail, as in a store that is encrypted.
  bool holds_ciphertext() const { return holds_ciphertext_; }
  /// Whether it has met keywords whose names are kept elsewhere, as with CONTROL= in Dovecot's mail_location.
  bool hides_keywords() const { return hides_keywords_; }
  /// Makes the next sync read the directories. Call it when events were lost, or a sync did not finish.
  void distrust_events() { trusts_events_ = false; }
  /// Counts it as news if the path now leads to another directory, as when a parent was renamed or a disk was
  /// mounted there. No event reports that, and the watches stay with the old directory.
  void check_path();
  /// Call it when a sync has handled all that happened before it began.
  void sync_completed();

 private:
  /// Past this many changed files, a folder is listed afresh.
  static constexpr std::size_t kMostFileNews = 4096;

  struct FileNews {
    ListedMessage message;  ///< Its place is empty if it is gone.
    bool unlinked = false;  ///< It left the folder, even if it is back.
  };
  struct FolderNews {
    bool listed = false;           ///< The last listing and `files` together give the folder's content.
    bool awaits_keywords = false;  ///< It must be listed again when Dovecot writes its keywords' names.
    std::map<std::string, FileNews> files;
  };

  bool is_mailbox_itself(const std::string& id, std::span<const std::string> names) const;
  void find_folders(const std::string& id, std::size_t depth, std::vector<Folder>& found);
  std::optional<Listing> list_from_disk(const Folder& folder, std::string_view known_stamp);
  void add_flags(const Folder& folder, Listing& listing, FolderNews& news);
  std::optional<std::string> bytes_in(const Descriptor& file, Extent extent, const Folder& folder);

  bool watch(const std::string& directory, Inotify::Handler handler);
  bool watch_directory(const std::string& directory);
  bool watch_folder(const Folder& folder);
  void file_event(const std::string& folder_id, std::string_view part, std::uint32_t mask,
                  std::string_view file);
  void directory_event(std::uint32_t mask, std::string_view name);
  void forget_watches();

  std::string directory_of(std::string_view id, std::string_view part = {}) const;
  bool check_error(const std::string& path, int error_number);

  std::string path_;
  Inotify* inotify_;
  DeviceAndInode root_;  ///< Where `path_` led when the watches were set.
  std::set<int> watches_;
  std::map<std::string, FolderNews> news_;
  /// For each folder id and message name that has arrived since the last complete sync, whether it has left
  /// again. The disk does not show this, so it is kept even when the events are distrusted.
  std::map<std::pair<std::string, std::string>, bool> has_left_;
  bool has_news_ = false;
  bool is_watched_ = false;
  bool trusts_events_ = false;
  bool holds_ciphertext_ = false;
  bool hides_keywords_ = false;
};

}  // namespace thresher
