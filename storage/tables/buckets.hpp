#pragma once

#include <functional>

#include "storage/tables/model_heads.hpp"

// The rows that hold a model's records, one for each bucket.
namespace thresher {

/// `numbers` ascend, and are visited in that order. `visit` must not use the transaction. A missing or
/// damaged bucket throws.
void read_buckets(Transaction& transaction, ModelKind kind, std::span<const BucketNumber> numbers,
                  const std::function<void(BucketNumber, std::string_view)>& visit);
/// `content_of` is asked in the order of `numbers`. What it returns must last until the end.
void write_buckets(Transaction& transaction, ModelKind kind, std::span<const BucketNumber> numbers,
                   const std::function<std::string_view(BucketNumber)>& content_of);
void delete_buckets(Transaction& transaction, ModelKind kind);

}  // namespace thresher
