#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>

#include "core/classify/lesson.hpp"

// What several people have taught about one message, and what follows where they disagree.
namespace thresher {

/// A lesson without its message. Those about one message are listed oldest first.
struct Opinion {
  std::string user;  ///< Empty for the admin.
  Label label = Label::ham;
  bool is_decision = true;  ///< The user did not just let the message lie.
  LessonNumber number = 0;
};

std::optional<Label> admins_label(std::span<const Opinion> opinions);

/// The users whose own decision contradicts the admin's, and so overrides it for their mail.
std::set<std::string> overriding_users(std::span<const Opinion> opinions);

/// What becomes of a label in history once some lessons are gone. It stays while a lesson backs it, and else
/// gives way to the newest decision.
std::optional<Label> label_left_by(std::span<const Opinion> opinions, std::optional<Label> label);

}  // namespace thresher
