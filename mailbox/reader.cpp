#include "mailbox/reader.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <vector>

#include "core/error.hpp"
#include "core/feedback/folders.hpp"
#include "core/mail/message.hpp"
#include "core/text/ascii.hpp"
#include "core/text/printable.hpp"
#include "mailbox/bookkeeping.hpp"
#include "mailbox/maildir/file_name.hpp"
#include "mailbox/mbox.hpp"
#include "mailbox/source.hpp"
#include "platform/descriptor.hpp"

namespace thresher {
namespace {

using TakeMail = std::function<void(MailItem)>;
using MailFormat = MessageSplitter::Format;

// Whether the user named a file, or it was found in a folder.
enum class Origin { given, found };

MailItem checked_item(std::string path, std::string bytes) {
  if (is_token_dump(bytes)) {
    return {.path = std::move(path),
            .problem = "not mail (data, such as a filter's token dump); give the mail that it was made from"};
  }
  if (looks_like_mail(bytes)) return {std::move(path), std::move(bytes)};
  return {.path = std::move(path),
          .problem = ascii::trim(bytes).empty() ? "it is empty" : "not mail (binary or encrypted)"};
}

// A file that cannot be read is passed to `take` as an item with a problem. What `take` throws passes
// through.
void read_stream(int descriptor, const std::string& path, MailFormat format, Origin origin,
                 const TakeMail& take) {
  const std::string_view file_name = std::string_view(path).substr(path.rfind('/') + 1);
  Source source(descriptor);
  MessageSplitter splitter([&](std::string& bytes) { return source.read_more(bytes); }, format);
  for (std::size_t number = 1; !splitter.done(); ++number) {
    const auto name = [&] {
      return number == 1 && splitter.done() ? path : path + ':' + std::to_string(number);
    };
    std::string bytes;
    try {
      bytes = *splitter.next();
    } catch (const Error& error) {
      return take({.path = number == 1 ? path : name(), .problem = error.what()});
    }
    if (number == 1 && origin == Origin::found && is_control_file(file_name, bytes)) return;
    MailItem item = checked_item(name(), std::move(bytes));
    item.is_deleted = is_flagged_as_deleted(file_name) ||
                      (format == MailFormat::message_or_mbox && is_hidden_in_mbox(item.bytes));
    take(std::move(item));
  }
}

void read_mail_file(const std::string& path, MailFormat format, Origin origin, const TakeMail& take) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY));
  if (!file) {
    const int error_number = errno;
    return take({.path = path, .problem = system_failure("cannot open it", error_number).what()});
  }
  read_stream(file.get(), path, format, origin, take);
}

struct FolderEntry {
  std::string name;
  bool is_folder = false;
};

// Thunderbird and Apple Mail add an ending to a mailbox's name.
std::string_view mailbox_name(const FolderEntry& entry) {
  const std::string_view name = entry.name;
  return name.ends_with(".sbd") || name.ends_with(".mbox") ? name.substr(0, name.rfind('.')) : name;
}

// A folder with such an entry holds someone's mailboxes, rather than a collection of messages.
bool is_usual_mailbox(const FolderEntry& entry) {
  constexpr std::array kUsualMailboxes{"inbox", "junk", "trash", "sent", "drafts"};
  return std::ranges::any_of(kUsualMailboxes,
                             [&](const char* name) { return ascii::equals(mailbox_name(entry), name); });
}

// Junk, Trash and Sent hold other kinds of mail than their neighbours, and must not get their label.
bool is_special_mailbox(const FolderEntry& entry) {
  const FolderRole role = role_of_folder(mailbox_name(entry), {}, {});
  return role == FolderRole::junk || role == FolderRole::neutral;
}

// Sorted. Leaves out pipes and devices, which could block, and links to folders, which could loop.
std::vector<FolderEntry> list_mail_folder(const std::filesystem::path& folder, const TakeMail& take) {
  std::vector<FolderEntry> entries;
  std::error_code failure;
  for (std::filesystem::directory_iterator entry(folder, failure), end; !failure && entry != end;
       entry.increment(failure)) {
    std::string name = entry->path().filename();
    if (is_named_as_bookkeeping(name)) continue;
    std::error_code vanished;
    if (entry->is_regular_file(vanished)) {
      entries.push_back({std::move(name), false});
    } else if (entry->is_directory(vanished) && !entry->is_symlink(vanished)) {
      entries.push_back({std::move(name), true});
    }
  }
  if (failure) take({.path = folder, .problem = system_failure("cannot list it", failure.value()).what()});
  std::ranges::sort(entries, {}, &FolderEntry::name);
  return entries;
}

// Returns false if `folder` is not a Maildir.
bool read_maildir(const std::filesystem::path& folder, const TakeMail& take) {
  std::error_code ignored;
  const auto has = [&](const char* name) { return std::filesystem::is_directory(folder / name, ignored); };
  // A folder of messages may well have a subfolder called "new".
  if (!has("cur") && !(has("new") && has("tmp"))) return false;
  for (const char* name : {"cur", "new"}) {
    if (!has(name)) continue;
    const std::string prefix = folder / name / "";
    for (const FolderEntry& entry : list_mail_folder(folder / name, take)) {
      if (!entry.is_folder) read_mail_file(prefix + entry.name, MailFormat::message, Origin::found, take);
    }
  }
  return true;
}

void read_mail_folder(const std::filesystem::path& folder, const TakeMail& take) {
  if (read_maildir(folder, take)) return;
  const std::string prefix = folder / "";
  const bool in_maildir = prefix.ends_with("/cur/") || prefix.ends_with("/new/");
  const std::vector<FolderEntry> entries = list_mail_folder(folder, take);
  const bool is_account = std::ranges::any_of(entries, is_usual_mailbox);
  for (const FolderEntry& entry : entries) {
    const std::string path = prefix + entry.name;
    if (is_account && is_special_mailbox(entry)) {
      take({.path = path, .problem = "junk, trash and outgoing mail are read only when named themselves"});
    } else if (entry.is_folder) {
      read_mail_folder(path, take);
    } else {
      read_mail_file(path, in_maildir ? MailFormat::message : MailFormat::message_or_mbox, Origin::found,
                     take);
    }
  }
}

}  // namespace

std::vector<bool> require_mail_paths(std::span<const std::string> paths) {
  std::vector<bool> is_folder;
  for (const std::string& path : paths) {
    struct stat status {};
    if (path != "-" && ::stat(path.c_str(), &status) != 0) {
      const int error_number = errno;
      throw system_failure("cannot read " + printable(path), error_number);
    }
    is_folder.push_back(S_ISDIR(status.st_mode));
  }
  return is_folder;
}

void read_mail(std::span<const std::string> paths, const TakeMail& take) {
  const std::vector<bool> is_folder = require_mail_paths(paths);
  for (std::size_t i = 0; i < paths.size(); ++i) {
    if (paths[i] == "-") {
      read_stream(STDIN_FILENO, paths[i], MailFormat::message_or_mbox, Origin::given, take);
    } else if (is_folder[i]) {
      read_mail_folder(paths[i], take);
    } else {
      read_mail_file(paths[i], MailFormat::message_or_mbox, Origin::given, take);
    }
  }
}

MailItem read_message_file(int descriptor, std::string path) {
  MailItem item{.path = std::move(path)};
  read_stream(descriptor, item.path, MailFormat::message, Origin::given,
              [&](MailItem read) { item = std::move(read); });
  return item;
}

}  // namespace thresher
