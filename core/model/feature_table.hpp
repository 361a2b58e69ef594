#pragma once

#include "core/model/bucket_table.hpp"

namespace thresher {

/// What the spam model has learnt about one feature. It is stored as it lies in memory.
struct Entry {
  FeatureId id = 0;
  std::uint32_t spam = 0;  ///< How many spam lessons hold the feature.
  std::uint32_t ham = 0;
  float weight = 0;  ///< The perceptron's. Positive for spam.

  bool is_counted() const { return (spam | ham) != 0; }
  bool operator==(const Entry&) const = default;
};

using EntrySource = RecordSource<Entry>;
using EntryChanges = RecordChanges<Entry>;
using FeatureTable = BucketTable<Entry>;

}  // namespace thresher
