#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/mail/digest.hpp"
#include "storage/model_changes.hpp"

namespace thresher {

/// A lesson is chosen if it meets every condition that is given. It takes messages, a category or a user.
struct LessonChoice {
  std::optional<std::vector<Digest>> messages;
  std::optional<std::string> category;
  std::optional<std::string> user;  ///< Canonical. Empty for the admin.
  std::optional<Time> since;        ///< Only with a `user`.
};

/// Forgets the chosen lessons, of spam and of categories, and returns how many. It then rebuilds the model,
/// which also weighs everybody else's lessons anew. Only single messages on a large model go without that.
/// `key` is the one that the digests were made with.
std::size_t forget(Store& store, HashKey key, const LessonChoice& choice, const ProgressReport& report = {});

}  // namespace thresher
