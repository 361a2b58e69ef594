#pragma once

#include <memory>
#include <string>

#include "storage/backend.hpp"

namespace thresher {

/// Connects to a postgresql:// URL. The tables live in the first schema of the search path.
std::unique_ptr<Backend> open_postgres(const std::string& url);

}  // namespace thresher
