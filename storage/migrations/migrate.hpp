#pragma once

#include <functional>
#include <string>

namespace thresher {

/// Migrates a live database in one transaction, unless it is up to date. A backup in its old format comes
/// first: a new file whose path starts with `backup_prefix`. `report` hears of the start and the end.
/// A failure changes nothing. It is `Fault::try_again` if another process is in the way.
void migrate_database(const std::string& location, const std::string& backup_prefix,
                      const std::function<void(const std::string&)>& report);

}  // namespace thresher
