#pragma once

#include "cli/command.hpp"
#include "cli/progress.hpp"
#include "core/mail/message.hpp"
#include "mailbox/pipeline.hpp"
#include "service/scanning/audience.hpp"

namespace thresher {

/// Runs a command's work over mail, and names and counts the files that are not mail.
class Inputs {
 public:
  /// A client that moves mail by copying leaves the original behind, flagged as deleted. Its folder then
  /// says nothing about it, so a command that takes labels from folders skips it.
  enum class Deleted { read, skip };

  /// `doing` labels a progress bar. Without it, there is none.
  explicit Inputs(const std::string& doing = "", Deleted deleted = Deleted::read) : deleted_(deleted) {
    if (!doing.empty()) progress_.emplace(doing);
  }

  /// Like `process_mail`, but `work` sees only mail.
  void for_each(std::span<const std::string> paths, const std::function<Finish(MailItem&)>& work);

  std::size_t messages() const { return messages_; }
  std::size_t skipped() const { return skipped_; }
  /// The path and the problem of the first files that were skipped.
  const std::vector<std::pair<std::string, std::string>>& first_skipped() const { return first_skipped_; }

  /// Says how much was skipped. Throws if there were files, and none of them was mail.
  void report() const;

 private:
  Deleted deleted_;
  std::optional<Progress> progress_;
  std::size_t deleted_messages_ = 0;
  std::size_t messages_ = 0;
  std::size_t skipped_ = 0;
  std::vector<std::pair<std::string, std::string>> first_skipped_;
};

/// The message at `path`. Throws unless there is exactly one.
Message only_message(const std::string& path);

struct NamedPaths {
  std::string name;
  std::vector<std::string> paths;
};

/// Reads an option whose values are NAME=PATH, each with any further paths after it. A name may come
/// again, in any letter case. Throws if a path does not exist.
std::vector<NamedPaths> named_paths(const Invocation& invocation, std::string_view option);

/// The canonical name of --user. Empty, which is the admin, without that option.
std::string user_given(const Invocation& invocation, const Settings& settings);
/// The recipient that --user names, or else anybody.
Audience audience_given(const Invocation& invocation, const Settings& settings);

}  // namespace thresher
