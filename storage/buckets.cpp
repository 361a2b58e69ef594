#include "storage/buckets.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <numeric>

#include "core/bytes.hpp"

namespace thresher {

std::int64_t checksum_of(std::string_view bytes, std::uint64_t seed) {
  return static_cast<std::int64_t>(XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed));
}

void require_intact(bool intact) {
  if (!intact) {
    throw Error(Fault::bad_data,
                "the stored model is damaged: `thresher retrain`, or else `thresher restore` a backup");
  }
}

void BucketRows::read(std::span<const BucketNumber> numbers, const Visit& visit) const {
  if (numbers.empty()) return;
  const auto wanted = numbers;
  Bucket entries;
  const auto take = [&](const Row& row) {
    if (numbers.empty() || row.integer(0) != numbers.front()) return;
    const std::string_view bytes = row.bytes(1);
    require_intact(checksum_of(bytes, numbers.front()) == row.integer(2));
    read_array(bytes, entries);
    visit(numbers.front(), entries);
    numbers = numbers.subspan(1);
  };
  const std::string select = fmt::format("SELECT number, entries, checksum FROM {} WHERE number ", table_);
  // Finding a row costs about as much as passing over one.
  if (2 * wanted.size() > wanted.back() - wanted.front()) {
    transaction_.run(select + "BETWEEN $1 AND $2 ORDER BY number", {wanted.front(), wanted.back()}, take);
  } else {
    Batch batch;
    for (const BucketNumber number : wanted) batch.add({number});
    transaction_.run_each(select + "= $1", batch, take);
  }
  require_intact(numbers.empty());
}

void BucketRows::write(std::span<const BucketNumber> numbers, std::span<const Entry> entries) const {
  Batch batch;
  for (const BucketNumber number : numbers) {
    const auto bucket = take_bucket(entries, number, bits_);
    batch.add({number, Blob{bytes_of(bucket)}, checksum_of(bytes_of(bucket), number)});
  }
  transaction_.run_each(
      fmt::format(
          "INSERT INTO {} VALUES ($1, $2, $3) "
          "ON CONFLICT (number) DO UPDATE SET entries = excluded.entries, checksum = excluded.checksum",
          table_),
      batch);
}

void BucketRows::clear() const {
  transaction_.run("DELETE FROM " + table_);
}

std::vector<BucketNumber> BucketRows::all() const {
  std::vector<BucketNumber> numbers(std::size_t{1} << bits_);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

}  // namespace thresher
