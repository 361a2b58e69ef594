#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/feedback/rules.hpp"
#include "core/time.hpp"
#include "mailbox/problem.hpp"

namespace thresher {

inline constexpr std::size_t kMostFolders = 10'000;
/// `Extent::headers` gives at most this much.
inline constexpr std::size_t kMostHeaderBytes = 64 << 10;

struct Folder {
  std::string id;                        ///< As the mailbox spells it.
  std::string path;                      ///< In UTF-8, with "/" between its levels.
  std::vector<std::string> special_use;  ///< Its IMAP attributes, then those of its parents.
  bool may_be_view = false;              ///< Its name suggests that it only shows the mail of other folders.
};

struct ListedMessage {
  std::string name;   ///< The same for as long as the message stays in its folder.
  std::string place;  ///< Its UID, or "cur" or "new" and the end of its file name.
  MessageFlags flags;
  std::optional<Time> arrival;  ///< Set if the listing includes it, as over IMAP.
};

struct Listing {
  bool whole = false;  ///< If so, a message that it leaves out is gone.
  std::vector<ListedMessage> messages;
  std::vector<std::string> removed;  ///< Names. One that is in `messages` too has left and come back.
  /// Stands for the folder's state. Pass it to `Mailbox::changes` once this listing has been handled. If
  /// there is none, the last one is still valid.
  std::optional<std::string> stamp;
};

/// One user's folders, which are only ever read. Trouble with one folder or message goes to `problems`;
/// losing the whole mailbox throws.
class Mailbox {
 public:
  enum class Extent { headers, all };
  /// Gets a message's position in the request, and its bytes. They are empty if it is not mail.
  using Receiver = std::function<void(std::size_t, std::string_view)>;

  Mailbox() = default;
  Mailbox(const Mailbox&) = delete;
  Mailbox& operator=(const Mailbox&) = delete;
  virtual ~Mailbox() = default;

  /// Begins a sync, and clears `problems`.
  virtual std::vector<Folder> folders() = 0;
  /// Lists at least what has changed since the listing that gave `stamp`, or everything if `stamp` is empty.
  /// Returns nothing if the folder cannot be read.
  virtual std::optional<Listing> changes(const Folder& folder, std::string_view stamp) = 0;

  /// A number that stays with a folder when it is renamed, such as its UIDVALIDITY. Zero if unknown.
  virtual std::int64_t identity(const Folder& /*folder*/) { return 0; }

  /// When the message was delivered. A move does not change that.
  virtual Time arrival(const Folder& folder, const ListedMessage& message) = 0;
  /// Whether its file shows that something other than the mail server copied it here.
  virtual bool is_restored(const Folder& /*folder*/, const ListedMessage& /*message*/) { return false; }
  /// Skips messages that are gone. Returns false if any other could not be read.
  virtual bool read(const Folder& folder, std::span<const ListedMessage* const> messages, Extent extent,
                    const Receiver& receive) = 0;

  /// Whether a message of this name came into the folder and left it again between two listings.
  virtual bool has_passed_through(const Folder& /*folder*/, const std::string& /*name*/) const {
    return false;
  }

  const std::vector<MailboxProblem>& problems() const { return problems_; }

 protected:
  void add_problem(MailboxProblem problem) {
    constexpr std::size_t kMostProblems = 20;
    if (problems_.size() < kMostProblems && std::ranges::count(problems_, problem) == 0) {
      problems_.push_back(std::move(problem));
    }
  }
  void clear_problems() { problems_.clear(); }

 private:
  std::vector<MailboxProblem> problems_;
};

}  // namespace thresher
