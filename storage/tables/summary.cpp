#include "storage/tables/summary.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "core/bytes.hpp"
#include "storage/checksum.hpp"

namespace thresher {
namespace {

// In the order of their columns.
template <class AnySummary>
auto counters_of(AnySummary& summary) {
  return std::array{&summary.totals.ham,  &summary.totals.spam,  &summary.counted.ham, &summary.counted.spam,
                    &summary.changes.ham, &summary.changes.spam, &summary.of_users,    &summary.waiting};
}

std::int64_t summary_checksum(const Summary& summary) {
  std::vector<double> numbers;
  for (const std::uint32_t* counter : counters_of(summary)) numbers.push_back(*counter);
  for (const Calibration& calibration : summary.calibrations) {
    numbers.insert(numbers.end(), {calibration.slope, calibration.offset});
    numbers.insert(numbers.end(), calibration.ham_scores.begin(), calibration.ham_scores.end());
    numbers.insert(numbers.end(), calibration.spam_scores.begin(), calibration.spam_scores.end());
  }
  // SQLite does not keep the sign of a zero.
  std::ranges::replace(numbers, -0.0, 0.0);
  return checksum_of(bytes_of(numbers), 0);
}

// If the bytes are too few, the checksum shows it.
Calibration::Histogram histogram_from(std::string_view bytes) {
  Calibration::Histogram histogram{};
  bytes.copy(reinterpret_cast<char*>(histogram.data()), sizeof histogram);
  return histogram;
}

}  // namespace

std::vector<Table> summary_tables() {
  using enum ColumnType;
  return {{.name = "model_summary",
           .columns = {{"checksum", integer},
                       {"ham", integer},
                       {"spam", integer},
                       {"counted_ham", integer},
                       {"counted_spam", integer},
                       {"changed_ham", integer},
                       {"changed_spam", integer},
                       {"of_users", integer},
                       {"waiting", integer}},
           .primary_key = "checksum"},
          {.name = "calibrations",
           .columns = {{"classifier", integer},
                       {"slope", real},
                       {"intercept", real},
                       {"ham_scores", blob},
                       {"spam_scores", blob}},
           .primary_key = "classifier"}};
}

Summary read_summary(Transaction& transaction) {
  Summary summary;
  std::optional<std::int64_t> checksum;
  transaction.run("SELECT * FROM model_summary", {}, [&](const Row& row) {
    checksum = row.integer(0);
    int column = 0;
    for (std::uint32_t* counter : counters_of(summary))
      *counter = static_cast<std::uint32_t>(row.integer(++column));
  });
  transaction.run("SELECT * FROM calibrations", {}, [&](const Row& row) {
    const auto classifier = static_cast<std::size_t>(row.integer(0));
    if (classifier >= summary.calibrations.size()) return;
    Calibration& calibration = summary.calibrations[classifier];
    calibration.slope = static_cast<float>(row.real(1));
    calibration.offset = static_cast<float>(row.real(2));
    calibration.ham_scores = histogram_from(row.bytes(3));
    calibration.spam_scores = histogram_from(row.bytes(4));
  });
  require_intact(checksum == summary_checksum(summary));
  return summary;
}

Summary read_summary(Store& store) {
  auto transaction = store.read();
  return read_summary(transaction);
}

void write_summary(Transaction& transaction, const Summary& summary) {
  std::vector<Value> values{summary_checksum(summary)};
  for (const std::uint32_t* counter : counters_of(summary)) values.emplace_back(*counter);
  Batch counters;
  counters.add(values);
  transaction.run("DELETE FROM model_summary");
  transaction.run_each("INSERT INTO model_summary VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)", counters);

  Batch calibrations;
  for (const Calibration& calibration : summary.calibrations) {
    calibrations.add({calibrations.runs(), double{calibration.slope}, double{calibration.offset},
                      Blob{bytes_of(calibration.ham_scores)}, Blob{bytes_of(calibration.spam_scores)}});
  }
  transaction.run("DELETE FROM calibrations");
  transaction.run_each("INSERT INTO calibrations VALUES ($1, $2, $3, $4, $5)", calibrations);
}

}  // namespace thresher
