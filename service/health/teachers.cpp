#include "service/health/teachers.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/health/pseudonym.hpp"
#include "service/users.hpp"
#include "storage/tables/model.hpp"
#include "storage/tables/track_records.hpp"

namespace thresher {
namespace {

double highest_error_rate(const TeacherRecord& teacher) {
  double highest = 0;
  for (const Act act : kActs) highest = std::max(highest, teacher.error_rate(act).value_or(0));
  return highest;
}

Json json_of_acts(const TeacherRecord& teacher) {
  Json json;
  for (const Act act : kActs) {
    const TrackRecord& record = teacher.of(act);
    const auto rate = teacher.error_rate(act);
    json[name_of(act)] = {{"lessons", record.lessons},
                          {"counted", record.lessons - record.set_aside},
                          {"error_rate", rate ? Json(*rate) : Json()}};
  }
  return json;
}

}  // namespace

std::optional<double> TeacherRecord::error_rate(Act act) const {
  if (user.empty() || of(act).lessons == 0) return std::nullopt;
  return of(act).error_rate();
}

std::string user_by_name_or_pseudonym(Transaction& transaction, const Identities& identities,
                                      const std::string& given) {
  const HashKey key = hash_key(transaction);
  for (const auto& [source, record] : all_track_records(transaction)) {
    if (!source.user.empty() && pseudonym_of(source.user, key) == given) return source.user;
  }
  return require_user(transaction, identities, given);
}

Teachers least_reliable_teachers(Transaction& transaction, std::size_t most) {
  Teachers teachers;
  auto& users = teachers.users;
  for (const auto& [source, record] : all_track_records(transaction)) {
    if (!source.user.empty() && (users.empty() || users.back().user != source.user))
      users.push_back({source.user});
    (source.user.empty() ? teachers.admin : users.back()).records.at(static_cast<std::size_t>(source.act)) =
        record;
  }
  teachers.user_count = users.size();
  std::ranges::stable_sort(users, std::greater(), highest_error_rate);
  users.resize(std::min(most, users.size()));
  const HashKey key = hash_key(transaction);
  for (TeacherRecord& teacher : users) teacher.pseudonym = pseudonym_of(teacher.user, key);
  return teachers;
}

Teachers one_teacher(Transaction& transaction, const Identities& identities, const std::string& given) {
  Teachers teachers = least_reliable_teachers(transaction, kAllUsers);
  auto& users = teachers.users;
  const std::string user = user_by_name_or_pseudonym(transaction, identities, given);
  std::erase_if(users, [&](const TeacherRecord& other) { return other.user != user; });
  if (users.empty()) users.push_back({user, pseudonym_of(user, hash_key(transaction))});
  return teachers;
}

Json json_of(const Teachers& teachers) {
  Json json{
      {"admin", json_of_acts(teachers.admin)}, {"user_count", teachers.user_count}, {"users", Json::array()}};
  for (const TeacherRecord& teacher : teachers.users) {
    Json user{{"user", teacher.user}, {"pseudonym", teacher.pseudonym}};
    user.update(json_of_acts(teacher));
    json["users"].push_back(std::move(user));
  }
  return json;
}

}  // namespace thresher
