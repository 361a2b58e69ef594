#pragma once

#include "core/origin/trace.hpp"

namespace thresher {

/// Checkers copy the envelope sender, HELO and parts of each DKIM signature into their results, and do not
/// quote them safely. Returns whether any of these holds text that would read there as a result of its own.
bool may_inject_results(const Trace& trace);

}  // namespace thresher
