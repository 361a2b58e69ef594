#pragma once

#include <istream>
#include <ostream>
#include <string>

#include "core/classify/summary.hpp"
#include "storage/store.hpp"

namespace thresher {

/// Whether something that is there already may be replaced.
enum class Existing { keep, replace };

// Each of these works while the daemon runs, and reads or writes one consistent snapshot. It either succeeds
// completely or changes nothing.

/// Copies the database, SQLite or PostgreSQL, into an SQLite file.
void back_up(Store& store, const std::string& file, Existing existing);
/// Both write the whole database as JSON lines.
void export_to(Store& store, const std::string& file, Existing existing);
void export_to(Store& store, std::ostream& output);

/// Both verify the new content before they commit it, and return its numbers of lessons.
Totals restore(Store& store, const std::string& file, Existing existing);
Totals import_from(Store& store, std::istream& input, const std::string& name, Existing existing);

}  // namespace thresher
