#include "service/health/lessons_by_user.hpp"

#include <algorithm>

#include "core/health/pseudonym.hpp"
#include "service/users.hpp"
#include "storage/tables/model_heads.hpp"
#include "storage/tables/track_records.hpp"

namespace thresher {
namespace {

double highest_error_rate(const UserLessons& one) {
  double highest = 0;
  for (const Act act : kActs) highest = std::max(highest, one.error_rate(act).value_or(0));
  return highest;
}

Json json_of_acts(const UserLessons& one) {
  Json json;
  for (const Act act : kActs) {
    const TrackRecord& record = one.of(act);
    const auto rate = one.error_rate(act);
    json[name_of(act)] = {{"lessons", record.lessons},
                          {"counted", record.lessons - record.set_aside},
                          {"error_rate", rate ? Json(*rate) : Json()}};
  }
  return json;
}

}  // namespace

std::optional<double> UserLessons::error_rate(Act act) const {
  if (user.empty() || of(act).lessons == 0) return std::nullopt;
  return of(act).error_rate();
}

LessonsByUser lessons_by_user(Store& store, const Identities& identities, const UserQuery& query) {
  const std::string wanted = query.user ? require_user(store, identities, *query.user) : "";
  auto transaction = store.read();
  LessonsByUser lessons;
  auto& users = lessons.users;
  for (const auto& [source, record] : all_track_records(transaction)) {
    const bool is_admin = source.user.empty();
    if (!is_admin && (users.empty() || users.back().user != source.user)) users.push_back({source.user});
    UserLessons& one = is_admin ? lessons.admin : users.back();
    one.records.at(static_cast<std::size_t>(source.act)) = record;
  }
  lessons.user_count = users.size();
  if (query.user) {
    std::erase_if(users, [&](const UserLessons& other) { return other.user != wanted; });
    if (users.empty()) users.push_back({wanted});
  }
  std::ranges::stable_sort(users, std::greater(), highest_error_rate);
  users.resize(std::min(query.limit, users.size()));
  const HashKey key = hash_key(transaction);
  for (UserLessons& one : users) one.pseudonym = pseudonym_of(one.user, key);
  return lessons;
}

Json json_of(const LessonsByUser& lessons) {
  Json json{
      {"admin", json_of_acts(lessons.admin)}, {"user_count", lessons.user_count}, {"users", Json::array()}};
  for (const UserLessons& one : lessons.users) {
    Json user{{"user", one.user}, {"pseudonym", one.pseudonym}};
    user.update(json_of_acts(one));
    json["users"].push_back(std::move(user));
  }
  return json;
}

}  // namespace thresher
