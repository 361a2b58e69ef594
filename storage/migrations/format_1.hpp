#pragma once

#include "storage/migrations/steps.hpp"

namespace thresher {

/// Format 1 had no track records, and did not say which of the users' ham was only read and kept.
MigrationStep step_from_format_1();

}  // namespace thresher
