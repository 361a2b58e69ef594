#pragma once

#include <memory>
#include <string>

#include "storage/backend.hpp"

namespace thresher {

/// A new file is private to its owner, and when root creates it, that is the owner of its folder.
std::unique_ptr<Backend> open_sqlite(const std::string& path, Access access);

/// An empty database in $TMPDIR or else /var/tmp, whose file has no name and goes with the connection.
/// Errors call it `name`.
std::unique_ptr<Backend> open_temporary_sqlite(const std::string& name);

}  // namespace thresher
