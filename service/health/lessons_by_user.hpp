#pragma once

#include <array>
#include <limits>
#include <optional>
#include <vector>

#include "core/classify/track_record.hpp"
#include "core/feedback/identity.hpp"
#include "service/json.hpp"
#include "storage/store.hpp"

namespace thresher {

inline constexpr std::array kActs{Act::junked, Act::rescued, Act::kept, Act::left};

/// The status lists this many users, unless it is asked for all.
inline constexpr std::size_t kUsersInStatus = 10;
inline constexpr std::size_t kAllUsers = std::numeric_limits<std::size_t>::max();

/// The track records of the admin, or of one user.
struct UserLessons {
  std::string user;  ///< Empty for the admin.
  std::string pseudonym;
  std::array<TrackRecord, kActs.size()> records{};

  const TrackRecord& of(Act act) const { return records.at(static_cast<std::size_t>(act)); }
  /// Nothing without lessons, and for the admin, whose lessons always count.
  std::optional<double> error_rate(Act act) const;
};

struct LessonsByUser {
  UserLessons admin;
  std::vector<UserLessons> users;  ///< Those asked for, by their highest error rate, the highest first.
  std::size_t user_count = 0;      ///< All who have given lessons.
};

/// Which users to list.
struct UserQuery {
  std::optional<std::string> user;  ///< Only this one, by name or pseudonym.
  std::size_t limit = kUsersInStatus;
};

/// Throws as `require_user` does.
LessonsByUser lessons_by_user(Store& store, const Identities& identities, const UserQuery& query);

Json json_of(const LessonsByUser& lessons);

}  // namespace thresher
