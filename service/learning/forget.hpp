#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/mail/digest.hpp"
#include "storage/model/rebuilding.hpp"

namespace thresher {

/// A lesson is chosen if it meets every condition that is given. At least one of `messages`, `category` and
/// `user` must be given.
struct LessonChoice {
  std::optional<std::vector<Digest>> messages;
  std::optional<std::string> category;
  std::optional<std::string> user;  ///< Canonical. Empty for the admin.
  std::optional<Time> since;        ///< Only with a `user`.
  std::set<Label> labels;  ///< Only with a `user`. If there are any, lessons of categories are spared.
};

struct ForgottenLessons {
  std::size_t of_labels = 0;  ///< Spam and ham.
  std::size_t of_categories = 0;
  bool has_sent_mail = false;  ///< Some of the user's outgoing mail was forgotten too.
};

/// Forgets the chosen lessons. It then rebuilds the model, which also weighs everybody else's lessons anew.
/// A rebuild that is due is done
/// even if nothing was chosen, so that repeating an interrupted call completes it.
/// A choice of only a user, or a user and a time, also covers the record of their outgoing mail.
/// `key` is the one that the digests were made with.
ForgottenLessons forget(Store& store, HashKey key, const LessonChoice& choice,
                        const ProgressReport& report = {});

}  // namespace thresher
