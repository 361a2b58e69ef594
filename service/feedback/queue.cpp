#include "service/feedback/queue.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <chrono>

#include "core/error.hpp"
#include "core/mail/message.hpp"
#include "core/text/shell.hpp"

#include "mailbox/maildir/directory.hpp"
#include "mailbox/source.hpp"

namespace thresher {
namespace {

// A file is named TIME-PID-SIZE, with a dot before it while it is being written. It holds its format, the
// login, the two folders and the home, each ended by a NUL, and then the message. The first format, which
// earlier versions wrote, has no home.
constexpr std::string_view kFormatPrefix = "thresher move ";
constexpr std::string_view kMoveFormat = "thresher move 2";
constexpr std::string_view kFormatWithoutHome = "thresher move 1";
constexpr std::size_t kMoveFields = 5;
constexpr std::size_t kLongestMoveField = 1024;

Descriptor open_queue(const std::string& queue) {
  Descriptor folder(open(queue.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!folder) {
    const int failure = errno;
    throw system_failure("cannot open the queue " + queue, failure);
  }
  return folder;
}

std::vector<std::string> files_in_queue(const std::string& queue) {
  std::vector<std::string> names;
  const int failure = list_directory(open_queue(queue), [&](const char* name, FileKind kind) {
    if (kind == FileKind::file) names.emplace_back(name);
  });
  if (failure != 0) throw system_failure("cannot list the queue " + queue, failure);
  return names;
}

void require_room(const std::string& queue, std::size_t bytes) {
  const std::vector<std::string> names = files_in_queue(queue);
  for (const std::string& name : names) {
    std::size_t size = 0;
    std::from_chars(name.data() + (name.rfind('-') + 1), name.data() + name.size(), size);
    bytes += size;
  }
  if (names.size() >= kMostQueuedMoves || bytes > kMostQueuedBytes) {
    throw Error(
        Fault::try_again,
        fmt::format("the queue {} is full: is Thresher running, with feedback.hook_queue set?", queue));
  }
}

bool has_later_format(std::string_view bytes) {
  const std::string_view format = bytes.substr(0, bytes.find('\0'));
  return format.size() < bytes.size() && format.starts_with(kFormatPrefix) && format != kMoveFormat &&
         format != kFormatWithoutHome;
}

bool write_fully(const Descriptor& file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(file.get(), bytes.data(), bytes.size());
    if (written < 0) return false;
    bytes.remove_prefix(written);
  }
  return true;
}

}  // namespace

void make_private_queue(const std::string& queue) {
  if (mkdir(queue.c_str(), S_IRWXU) == 0 || errno == EEXIST) return;
  const int failure = errno;
  throw system_failure("cannot make the queue " + queue, failure);
}

void enqueue_move(const std::string& queue, const QueuedMove& move) {
  std::string head;
  for (const std::string_view field :
       std::initializer_list<std::string_view>{kMoveFormat, move.login, move.from, move.to, move.home}) {
    if (field.size() > kLongestMoveField) {
      throw Error(Fault::usage,
                  fmt::format("a login, folder name or home is over {} bytes long", kLongestMoveField));
    }
    head.append(field).push_back('\0');
  }
  const std::size_t size = head.size() + move.message.size();
  require_room(queue, size);
  const auto time = std::chrono::system_clock::now().time_since_epoch() / std::chrono::nanoseconds(1);
  const std::string name = fmt::format("{:020}-{}-{}", time, getpid(), size);
  const std::string draft = "." + name;
  constexpr mode_t kForDaemon = S_IRUSR | S_IWUSR | S_IRGRP;
  const Descriptor folder = open_queue(queue);
  const Descriptor file(
      openat(folder.get(), draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR));
  if (!file || fchmod(file.get(), kForDaemon) != 0 || !write_fully(file, head) ||
      !write_fully(file, move.message) || fsync(file.get()) != 0 ||
      renameat(folder.get(), draft.c_str(), folder.get(), name.c_str()) != 0 || fsync(folder.get()) != 0) {
    const int failure = errno;
    unlinkat(folder.get(), draft.c_str(), 0);
    throw system_failure("cannot write to the queue " + queue, failure);
  }
}

std::string command_to_make_queue(const std::string& queue) {
  return fmt::format("install -d -o vmail -g {} -m 2770 {}  # with Dovecot's mail user for vmail",
                     own_group(), shell_word(queue));
}

std::optional<MailboxProblem> queue_problem(const std::string& queue) {
  struct stat status {};
  std::string cause;
  if (stat(queue.c_str(), &status) != 0 ||
      faccessat(AT_FDCWD, queue.c_str(), R_OK | W_OK | X_OK, AT_EACCESS) != 0) {
    const int failure = errno;
    cause = system_failure("cannot use the queue", failure).what();
  } else if ((status.st_mode & S_IWOTH) != 0) {
    cause = "the queue is not read, because any local user can write to it";
  } else {
    return std::nullopt;
  }
  return MailboxProblem{queue, cause, command_to_make_queue(queue)};
}

std::vector<std::string> queued_moves(const std::string& queue) {
  constexpr std::time_t kLongestWrite = 3600;
  std::vector<std::string> paths;
  for (const std::string& name : files_in_queue(queue)) {
    std::string path = fmt::format("{}/{}", queue, name);
    const std::string_view stem = std::string_view(name).substr(name.starts_with('.') ? 1 : 0);
    // The folder may hold other files than ours.
    if (!stem.starts_with('0') || stem.find_first_not_of("0123456789-") != std::string_view::npos) continue;
    struct stat status {};
    if (stem == name) {
      paths.push_back(std::move(path));
    } else if (lstat(path.c_str(), &status) == 0 && status.st_mtime + kLongestWrite < std::time(nullptr)) {
      unlink(path.c_str());
    }
  }
  std::ranges::sort(paths);
  return paths;
}

std::optional<QueuedMove> read_move(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  if (!file) throw system_failure("cannot read a queued message", errno);
  std::string bytes;
  Source source(file.get());
  while (bytes.size() <= kMaxMessageBytes + kLongestMoveField * kMoveFields && source.read_more(bytes)) {
    if (has_later_format(bytes)) return QueuedMove{.is_of_later_version = true};
  }
  std::string format;
  QueuedMove move;
  std::size_t at = 0;
  for (std::string* field : {&format, &move.login, &move.from, &move.to, &move.home}) {
    if (field == &move.home && format == kFormatWithoutHome) break;
    const std::size_t end = bytes.find('\0', at);
    if (end == std::string::npos) return std::nullopt;
    field->assign(bytes, at, end - at);
    at = end + 1;
  }
  move.message = std::move(bytes.erase(0, at));
  return format == kMoveFormat || format == kFormatWithoutHome ? std::optional(std::move(move))
                                                               : std::nullopt;
}

}  // namespace thresher
