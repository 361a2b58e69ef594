#include "service/users.hpp"

#include <fmt/format.h>

#include "config/spelling.hpp"
#include "core/error.hpp"
#include "storage/tables/categories.hpp"
#include "storage/tables/owners.hpp"

namespace thresher {
namespace {

std::vector<std::string> names_near(std::string_view name, const Owners& users) {
  constexpr std::size_t kMostNames = 3;
  constexpr std::size_t kMostEdits = 2;
  const auto local_part_of = [](std::string_view address) { return address.substr(0, address.rfind('@')); };
  std::multimap<std::size_t, std::string> by_distance;
  for (const std::string& user : users) {
    const std::size_t edits = local_part_of(user) == local_part_of(name) ? 0 : edit_distance(name, user);
    if (edits <= kMostEdits) by_distance.emplace(edits, user);
  }
  std::vector<std::string> near;
  for (const auto& [edits, user] : by_distance) {
    if (near.size() < kMostNames) near.push_back(user);
  }
  return near;
}

}  // namespace

std::string require_user(Transaction& transaction, const Identities& identities, std::string_view given) {
  Owners users = stored_owners(transaction);
  std::string user = identities.user_of(given, users);
  if (user.empty()) throw Error(Fault::usage, "the user's name is empty");
  users.merge(users_with_lessons(transaction));
  users.merge(users_with_category_lessons(transaction));
  if (std::string own_name = owner_named(given); users.contains(own_name)) return own_name;
  if (users.contains(user)) return user;
  const auto near = names_near(user, users);
  throw Error(Fault::no_input,
              fmt::format("there is no user {}: no lesson and no known mailbox has that name; {}", user,
                          near.empty() ? "`thresher status --all-users` lists those with lessons"
                                       : fmt::format("did you mean {}?", fmt::join(near, " or "))));
}

}  // namespace thresher
