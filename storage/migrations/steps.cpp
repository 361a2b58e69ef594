#include "storage/migrations/steps.hpp"

#include <array>
#include <cassert>
#include <ranges>

#include "storage/migrations/format_1.hpp"
#include "storage/schema.hpp"

namespace thresher {

std::span<const MigrationStep> steps_from(int version) {
  static const std::array steps{step_from_format_1()};
  static_assert(steps.size() == kSchemaVersion - 1, "each earlier schema version needs a step");
  assert(version >= 1 && version <= kSchemaVersion);
  return std::span(steps).subspan(version - 1);
}

std::vector<Table> tables_of(int version) {
  std::vector<Table> tables = all_tables();
  const auto steps = steps_from(version);
  for (const MigrationStep& step : std::views::reverse(steps)) step.describe(tables);
  return tables;
}

}  // namespace thresher
