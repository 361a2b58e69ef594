#pragma once

#include <string>

#include "core/error.hpp"

namespace thresher {

/// The text of the Error that `act` throws.
template <class Act>
std::string failure_of(Act act) {
  try {
    act();
  } catch (const Error& error) {
    return error.what();
  }
  return "(nothing was thrown)";
}

}  // namespace thresher
