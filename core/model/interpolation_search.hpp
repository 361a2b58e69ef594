#pragma once

#include <array>

#include "core/model/buckets.hpp"

namespace thresher {

/// Finds each id in its bucket, which `bucket(number)` returns. It does what a binary search for each id
/// would do, in 8 microseconds a message in place of 27 (the `sa` corpus, a model of 4,000 lessons).
///
/// Ids are uniform, so the bits below the bucket number say nearly where in the bucket one lies, and the
/// record there says how far off that was. Each of these steps runs over a whole block of ids with no branch
/// to mispredict, so that their cache misses overlap.
template <class Record>
std::vector<Record> interpolation_search(std::span<const FeatureId> ids, unsigned bits, const auto& bucket) {
  struct Probe {
    const Record* records;
    std::int64_t last;
    std::int64_t at;
  };
  static constexpr Record kNoRecord;
  constexpr std::size_t kBlock = 64;
  const auto places = [bits](std::int64_t id_distance, const Probe& probe) {
    return id_distance * (probe.last + 1) >> (32 - bits);
  };

  std::vector<Record> found(ids.size());
  std::array<Probe, kBlock> probes;
  for (std::size_t start = 0; start < ids.size(); start += kBlock) {
    const auto block = ids.subspan(start, std::min(kBlock, ids.size() - start));
    for (std::size_t i = 0; i < block.size(); ++i) {
      const std::span<const Record> records = bucket(bucket_of(block[i], bits));
      Probe& probe = probes[i] =
          records.empty() ? Probe{&kNoRecord} : Probe{records.data(), std::ssize(records) - 1};
      probe.at = places(block[i] << bits >> bits, probe);
      __builtin_prefetch(probe.records + probe.at);
    }
    for (std::size_t i = 0; i < block.size(); ++i) {
      Probe& probe = probes[i];
      probe.at += places(std::int64_t{block[i]} - probe.records[probe.at].id, probe);
      probe.at = std::clamp<std::int64_t>(probe.at, 0, probe.last);
      __builtin_prefetch(probe.records + std::max<std::int64_t>(probe.at - 1, 0));
      __builtin_prefetch(probe.records + std::min(probe.at + 2, probe.last));
    }
    for (std::size_t i = 0; i < block.size(); ++i) {
      auto [records, last, at] = probes[i];
      const FeatureId id = block[i];
      const auto step = [&, records = records, last = last](std::int64_t from) {
        return int{records[from].id < id} * int{from < last} - int{records[from].id > id} * int{from > 0};
      };
      at += step(at);
      at += step(at);
      while (records[at].id > id && at > 0) --at;
      while (records[at].id < id && at < last) ++at;
      found[start + i] = records[at].id == id ? records[at] : Record{id};
    }
  }
  return found;
}

}  // namespace thresher
