#pragma once

#include <string>
#include <string_view>

namespace thresher {

/// Whether a `database` setting is a PostgreSQL URL rather than a file.
bool is_postgres_url(std::string_view location);

/// False for anything that looks like an attempt at a URL or at libpq's "key=value" form.
bool is_file_location(std::string_view location);

/// A `database` setting as it may be shown: a URL loses its user, password and parameters.
std::string shown_location(std::string_view location);

}  // namespace thresher
