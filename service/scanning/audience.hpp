#pragma once

#include <span>
#include <string>
#include <vector>

#include "config/settings.hpp"

namespace thresher {

/// For whom a message is judged.
struct Audience {
  std::vector<std::string> users;  ///< Canonical, sorted and distinct. None stands for anybody.
  Policy policy;                   ///< The mildest of theirs.
  std::vector<Addressee> addressees;
};

Audience audience_of(std::span<const Addressee> addressees, const Settings& settings);

}  // namespace thresher
