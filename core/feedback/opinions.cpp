#include "core/feedback/opinions.hpp"

#include <algorithm>

namespace thresher {

std::optional<Label> admins_label(std::span<const Opinion> opinions) {
  const auto found = std::ranges::find(opinions, "", &Opinion::user);
  return found == opinions.end() ? std::nullopt : std::optional(found->label);
}

std::set<std::string> overriding_users(std::span<const Opinion> opinions) {
  std::set<std::string> users;
  const auto of_admin = admins_label(opinions);
  for (const Opinion& opinion : opinions) {
    if (of_admin && opinion.is_decision && opinion.label != of_admin) users.insert(opinion.user);
  }
  return users;
}

std::optional<Label> label_left_by(std::span<const Opinion> opinions, std::optional<Label> label) {
  if (!label || std::ranges::count(opinions, *label, &Opinion::label) > 0) return label;
  const auto newest = std::ranges::find(opinions.rbegin(), opinions.rend(), true, &Opinion::is_decision);
  return newest == opinions.rend() ? std::nullopt : std::optional(newest->label);
}

}  // namespace thresher
