#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mailbox/problem.hpp"

namespace thresher {

// The folder through which Dovecot's hook hands mail to the daemon. It belongs to the mail user and to
// the daemon's group, and its permissions are what keeps everybody else out.

inline constexpr std::size_t kMostQueuedMoves = 20'000;
inline constexpr std::size_t kMostQueuedBytes = std::size_t{1} << 30;

/// A message that a user has put into a folder.
struct QueuedMove {
  std::string login;
  std::string from;  ///< Empty for an APPEND.
  std::string to;
  std::string home;  ///< The user's home folder. May be empty.
  std::string message;
  bool is_of_later_version = false;  ///< If so, nothing else was read.
};

/// Makes a queue that only this user can use, unless it is there. Reports by mail wait in such a one.
void make_private_queue(const std::string& queue);

/// The move is on disk when this returns. Throws if the queue is full.
void enqueue_move(const std::string& queue, const QueuedMove& move);

/// Why the daemon cannot or must not use the queue.
std::optional<MailboxProblem> queue_problem(const std::string& queue);

/// The paths of the queued moves, oldest first. It also removes the unfinished files of killed hooks.
std::vector<std::string> queued_moves(const std::string& queue);
/// Returns nothing if the file does not hold a move. Throws if it cannot be read.
std::optional<QueuedMove> read_move(const std::string& path);

/// The command that sets the queue up for this process.
std::string command_to_make_queue(const std::string& queue);

}  // namespace thresher
