#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace thresher {

/// What it means that a message is in a folder. The values are stored.
enum class FolderRole {
  neutral,  ///< Trash, Drafts, Sent and the like, which say nothing about a message.
  ordinary,
  junk,
  not_junk,
};

/// A site's own folder names, beside the usual ones. Each is one level's name, or a path with "/".
struct FolderNames {
  std::vector<std::string> junk;
  std::vector<std::string> not_junk;
  std::vector<std::string> ignored;
  std::map<std::string, std::string> categories;  ///< From a folder's name to its category.

  bool operator==(const FolderNames&) const = default;
};

/// A folder's name in UTF-8, from IMAP's modified UTF-7 or from UTF-8, with "/" for each `separator`.
std::string folder_path(std::string_view name, char separator);

/// `path` is as `folder_path` gives it. `special_use` holds the IMAP attributes, such as
/// "\Junk", of the folder or else its nearest parent with any. A subfolder has its parent's role.
FolderRole role_of_folder(std::string_view path, std::span<const std::string> special_use,
                          const FolderNames& names);

/// Whether it is Trash, one of its subfolders, or neutral only because its name hints at junk or trash. One
/// that the site ignores is not.
bool is_like_trash(std::string_view path, std::span<const std::string> special_use, const FolderNames& names);

/// Whether it is Sent or one of its subfolders, and the site does not ignore it.
bool is_sent_folder(std::string_view path, std::span<const std::string> special_use,
                    const FolderNames& names);

/// Whether it has a usual name of a view, such as "All Mail". A view shows the mail of other folders.
bool is_named_like_view(std::string_view path);

/// The category that the folder, or its nearest parent with one, teaches. Empty if there is none.
std::string category_of_folder(std::string_view path, const FolderNames& names);

}  // namespace thresher
