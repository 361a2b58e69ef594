#include "service/users.hpp"

#include <fmt/format.h>

#include <map>

#include "config/spelling.hpp"
#include "core/error.hpp"
#include "core/health/pseudonym.hpp"
#include "storage/tables/categories.hpp"
#include "storage/tables/model_heads.hpp"
#include "storage/tables/owners.hpp"
#include "storage/tables/sent.hpp"
#include "storage/tables/track_records.hpp"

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

std::string resolve_user(const Identities& identities, const Owners& owners, std::string_view given,
                         std::string_view option) {
  std::string user = identities.user_of(given, owners);
  if (user.empty()) throw Error(Fault::usage, fmt::format("{}: the name is empty", option));
  return user;
}

std::string resolve_user(const Settings& settings, std::string_view given, std::string_view option) {
  Owners owners;
  try {
    Store store(settings.database, Access::existing);
    auto transaction = store.read();
    owners = stored_owners(transaction);
  } catch (const Error& error) {
    if (error.fault() != Fault::no_input) throw;
  }
  return resolve_user(settings.identities, owners, given, option);
}

std::string require_user(Store& store, const Identities& identities, std::string_view given) {
  auto transaction = store.read();
  const HashKey key = hash_key(transaction);
  for (const auto& [source, record] : all_track_records(transaction)) {
    if (!source.user.empty() && pseudonym_of(source.user, key) == given) return source.user;
  }
  Owners users = stored_owners(transaction);
  std::string user = identities.user_of(given, users);
  if (user.empty()) throw Error(Fault::usage, "the user's name is empty");
  users.merge(users_with_lessons(transaction));
  if (std::string own_name = owner_named(given);
      users.contains(own_name) || has_sent_record(transaction, own_name))
    return own_name;
  if (users.contains(user) || !writers_for(transaction, user).empty()) return user;
  const auto near = names_near(user, users);
  throw Error(Fault::no_input,
              fmt::format("there is no user {}: no lesson and no known mailbox has that name; {}", user,
                          near.empty() ? "`thresher status --all-users` lists those with lessons"
                                       : fmt::format("did you mean {}?", fmt::join(near, " or "))));
}

}  // namespace thresher
