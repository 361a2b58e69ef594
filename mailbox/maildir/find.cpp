#include "mailbox/maildir/find.hpp"

#include <fnmatch.h>
#include <sys/stat.h>

#include <cerrno>
#include <filesystem>
#include <utility>

#include "core/feedback/identity.hpp"
#include "core/text/split.hpp"

#include "mailbox/maildir/directory.hpp"

namespace thresher {
namespace {

// A directory that fits the start of a pattern, by its path without links and by the path that matched.
// Both are empty for the root.
struct PartialMatch {
  std::string real;
  std::string matched;
};

class PatternWalk {
 public:
  PatternWalk(FoundMaildirs& found, const std::function<void(const std::string&)>& watch)
      : found_(found), watch_(watch) {}

  std::vector<PartialMatch> expand(const std::string& pattern) {
    std::vector<PartialMatch> matches{{}};
    const std::string normal = std::filesystem::path(pattern).lexically_normal();
    for (const std::string_view level : split(normal, "/")) {
      const std::string name(level);
      for (const PartialMatch& parent : matches) {
        if (name.find_first_of("*?[") != std::string::npos) {
          enter_all(parent, name);
        } else if (!enter(parent, name)) {
          watch_(parent.real + "/");
          enter(parent, name);
        }
      }
      matches = std::exchange(next_, {});
    }
    return matches;
  }

 private:
  void enter_all(const PartialMatch& parent, const std::string& pattern) {
    watch_(parent.real + "/");
    const Descriptor directory = open_directory(parent.real);
    const int failure = !directory ? errno : list_directory(directory, [&](const char* name, FileKind kind) {
      if (fnmatch(pattern.c_str(), name, FNM_PERIOD) != 0 || name == std::string_view("lost+found")) return;
      if (kind == FileKind::link) enter(parent, name);
      if (kind == FileKind::directory)
        next_.push_back({parent.real + "/" + name, parent.matched + "/" + name});
    });
    if (failure != 0 && !is_absence(failure)) add_problem(parent.real, failure, command_to_read(parent.real));
  }

  // Returns false if there is nothing of that name.
  bool enter(const PartialMatch& parent, const std::string& name) {
    PartialMatch child{parent.real + "/" + name, parent.matched + "/" + name};
    struct stat status {};
    if (lstat(child.real.c_str(), &status) != 0) {
      const int failure = errno;
      if (is_absence(failure)) return false;
      add_problem(parent.real, failure, command_to_enter(parent.real) + " && " + command_to_read(child.real));
      return true;
    }
    if (S_ISDIR(status.st_mode) || (S_ISLNK(status.st_mode) && follow(child.real, status.st_uid))) {
      next_.push_back(std::move(child));
    }
    return true;
  }

  bool follow(std::string& link, uid_t link_owner) {
    std::error_code failure;
    const std::string target = std::filesystem::canonical(link, failure);
    if (failure && !is_absence(failure.value())) add_problem(link, failure.value(), "");
    struct stat status {};
    if (failure || lstat(target.c_str(), &status) != 0 || !S_ISDIR(status.st_mode)) return false;
    if (link_owner != 0 && link_owner != status.st_uid) {
      found_.problems.push_back({link, "a link to somebody else's folder is not followed",
                                 "if it is meant, name its target in feedback.maildirs"});
      return false;
    }
    link = target;
    return true;
  }

  void add_problem(const std::string& path, int failure, const std::string& fix) {
    found_.problems.push_back(unreadable(path, failure, fix));
  }

  FoundMaildirs& found_;
  const std::function<void(const std::string&)>& watch_;
  std::vector<PartialMatch> next_;
};

}  // namespace

FoundMaildirs find_maildirs(std::span<const std::string> patterns,
                            const std::function<void(const std::string&)>& watch) {
  FoundMaildirs found;
  for (const std::string& pattern : patterns) {
    const std::size_t problems_before = found.problems.size();
    const auto matches = PatternWalk(found, watch).expand(pattern);
    for (const auto& [real, matched] : matches) {
      // Of several ways to one mailbox, the one without a link names its owner.
      if (real == matched || !found.owners.contains(real)) {
        found.owners[real] = owner_named(login_in_path(matched, pattern));
      }
    }
    if (matches.empty() && found.problems.size() == problems_before) {
      found.problems.push_back(
          {pattern, "no mailbox matches", "unless there are none yet, correct feedback.maildirs"});
    }
  }
  return found;
}

}  // namespace thresher
