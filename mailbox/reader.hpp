#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace thresher {

/// A message, or a file that stood where one was expected.
struct MailItem {
  std::string path;         ///< As given or found. The Nth message of an mbox of several is "PATH:N".
  std::string bytes;        ///< Decompressed, and at most kMaxMessageBytes.
  std::string problem;      ///< Why it is skipped. Empty for mail.
  bool is_deleted = false;  ///< Its mailbox still holds it, but no longer shows it.
};

/// Calls `take` for each message under `paths`, in order, holding one message at a time. A path is
/// a message file, an mbox, a Maildir, a folder of these, or "-". Throws, before any call, if one
/// does not exist.
///
/// A Maildir is its own cur/ and new/. Its subfolders, such as .Junk, are read only when they are
/// named themselves. Among the mailboxes of an account, Junk, Trash and Sent are reported instead
/// of read.
void read_mail(std::span<const std::string> paths, const std::function<void(MailItem)>& take);

/// Throws if one of `paths` does not exist. Returns, for each, whether it is a folder.
std::vector<bool> require_mail_paths(std::span<const std::string> paths);

/// The message in an open file, decompressed. Does not close the file.
MailItem read_message_file(int descriptor, std::string path);

}  // namespace thresher
