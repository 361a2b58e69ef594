#include "storage/tables/buckets.hpp"

#include "storage/checksum.hpp"

namespace thresher {

void read_buckets(Transaction& transaction, ModelKind kind, std::span<const BucketNumber> numbers,
                  const std::function<void(BucketNumber, std::string_view)>& visit) {
  if (numbers.empty()) return;
  auto left = numbers;
  const auto take = [&](const Row& row) {
    if (left.empty() || row.integer(0) != left.front()) return;
    require_intact(checksum_of(row.bytes(1), left.front()) == row.integer(2));
    visit(left.front(), row.bytes(1));
    left = left.subspan(1);
  };
  const std::string select = "SELECT number, entries, checksum FROM " + table_of(kind, "buckets");
  // Finding a row costs about as much as passing over one.
  if (2 * numbers.size() > numbers.back() - numbers.front()) {
    transaction.run(select + " WHERE number BETWEEN $1 AND $2 ORDER BY number",
                    {numbers.front(), numbers.back()}, take);
  } else {
    Batch batch;
    for (const BucketNumber number : numbers) batch.add({number});
    transaction.run_each(select + " WHERE number = $1", batch, take);
  }
  require_intact(left.empty());
}

void write_buckets(Transaction& transaction, ModelKind kind, std::span<const BucketNumber> numbers,
                   const std::function<std::string_view(BucketNumber)>& content_of) {
  Batch batch;
  for (const BucketNumber number : numbers) {
    const std::string_view content = content_of(number);
    batch.add({number, Blob{content}, checksum_of(content, number)});
  }
  transaction.run_each("INSERT INTO " + table_of(kind, "buckets") +
                           " VALUES ($1, $2, $3) ON CONFLICT (number)"
                           " DO UPDATE SET entries = excluded.entries, checksum = excluded.checksum",
                       batch);
}

void delete_buckets(Transaction& transaction, ModelKind kind) {
  transaction.run("DELETE FROM " + table_of(kind, "buckets"));
}

}  // namespace thresher
