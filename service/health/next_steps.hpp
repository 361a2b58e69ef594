#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "config/settings.hpp"
#include "core/classify/summary.hpp"
#include "core/error.hpp"
#include "service/json.hpp"

// What `doctor`, `status` and the page advise. A fix is lines for a shell, which call the program `program`.
// A step that needs an editor is written as a shell comment.

namespace thresher {

inline constexpr std::string_view kKeptOutBySandbox = "Read-only file system";
/// The fix that lets the daemon write in a folder from inside the unit's sandbox.
std::vector<std::string> open_sandbox_to(const std::filesystem::path& folder);

/// "# In /etc/thresher/thresher.yaml, set KEY: VALUE"
std::string advice_to_set(const Settings& settings, std::string_view setting);

/// Empty if enough has been learnt, and no lesson waits.
std::vector<std::string> fix_for_training(const Summary& summary, const std::string& program);

/// Why the database fails: the caller's `own` failure, or else the one in the daemon's live status, which may
/// be null. Nothing if neither has met one.
std::optional<Error> database_failure(const std::optional<Error>& own, const Json& daemon);

/// Empty without a failure.
std::vector<std::string> fix_for_database(const std::optional<Error>& failure, const Settings& settings,
                                          const std::string& program);

}  // namespace thresher
