#pragma once

#include <istream>
#include <ostream>

#include "storage/rows.hpp"

namespace thresher {

/// Writes the whole database as JSON lines, in the format that docs/export-format.md describes.
void write_export(Transaction& transaction, std::ostream& output);

/// Passes on the rows of an export, converted if it comes from an earlier release. Throws an Error that names
/// `name` and the line if the input is malformed, cut short or from a newer release.
void read_export(std::istream& input, const std::string& name, const RowSink& take);

}  // namespace thresher
