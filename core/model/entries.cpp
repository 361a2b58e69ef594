#include "core/model/entries.hpp"

#include <algorithm>

namespace thresher {

void append_merged(std::span<const Entry> entries, std::span<const Entry> changes,
                   std::vector<Entry>& merged) {
  const std::size_t start = merged.size();
  merged.resize(start + entries.size() + changes.size());
  Entry* end = merged.data() + start;
  const auto add = [&end](const Entry& entry) {
    *end = entry;
    end += entry.is_counted() ? 1 : 0;
  };
  const Entry* old = entries.data();
  const Entry* const old_end = old + entries.size();
  const Entry* change = changes.data();
  const Entry* const change_end = change + changes.size();
  while (old != old_end &&
         change != change_end) {  // Which side is next is random, so no branch depends on it.
    const bool takes_change = change->id <= old->id;
    const bool passes_old = old->id <= change->id;
    add(*(takes_change ? change : old));
    change += int{takes_change};
    old += int{passes_old};
  }
  std::for_each(old, old_end, add);
  std::for_each(change, change_end, add);
  merged.resize(end - merged.data());
}

std::vector<BucketNumber> buckets_of(std::span<const Entry> entries, unsigned bits) {
  std::vector<BucketNumber> numbers;
  for (const Entry& entry : entries) {
    const BucketNumber number = bucket_of(entry.id, bits);
    if (numbers.empty() || numbers.back() != number) numbers.push_back(number);
  }
  return numbers;
}

std::span<const Entry> take_bucket(std::span<const Entry>& sorted, BucketNumber number, unsigned bits) {
  const auto first =
      std::ranges::find_if(sorted, [&](const Entry& one) { return bucket_of(one.id, bits) >= number; });
  const auto end =
      std::find_if(first, sorted.end(), [&](const Entry& one) { return bucket_of(one.id, bits) > number; });
  sorted = {end, sorted.end()};
  return {first, end};
}

}  // namespace thresher
