#include "service/scanning/audience.hpp"

#include <algorithm>

namespace thresher {

Audience audience_of(std::span<const Addressee> addressees, const Settings& settings) {
  std::vector<std::string> users(addressees.size());
  std::ranges::transform(addressees, users.begin(), &Addressee::user);
  std::ranges::sort(users);
  users.erase(std::unique(users.begin(), users.end()), users.end());
  return {std::move(users),
          mildest_policy(addressees, settings.recipients, settings.policy),
          {addressees.begin(), addressees.end()}};
}

}  // namespace thresher
