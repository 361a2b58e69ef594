#pragma once

#include "cli/command.hpp"
#include "service/upkeep/backup.hpp"

namespace thresher {

inline constexpr Option kReplaceFileOption{"--force", "", Option::Takes::nothing,
                                           "Replace FILE if it exists"};
inline constexpr Option kReplaceLessonsOption{"--force", "", Option::Takes::nothing,
                                              "Go ahead even though the database holds lessons"};

inline Existing if_existing(const Invocation& invocation) {
  return invocation.has("--force") ? Existing::replace : Existing::keep;
}

}  // namespace thresher
