#include "service/evaluation/backtest.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "core/error.hpp"
#include "service/learning/learn.hpp"
#include "storage/tables/model_heads.hpp"

namespace thresher {
namespace {

std::filesystem::path make_scratch_folder() {
  const char* chosen = std::getenv("TMPDIR");
  // The default is not /tmp, which is often kept in memory.
  const std::string parent = chosen != nullptr && *chosen != '\0' ? chosen : "/var/tmp";
  std::string name = parent + "/thresher-evaluate-XXXXXX";
  if (mkdtemp(name.data()) == nullptr)
    throw system_failure("cannot make a scratch folder in " + parent, errno);
  return name;
}

// A batch rewrites much of the model, so a bounded number of batches keeps the time linear. Early ones
// are small, because then each lesson matters most.
std::size_t batch_size(std::size_t done, std::size_t total) {
  constexpr std::size_t kSmallest = 5;
  constexpr std::size_t kGrowth = 5;
  constexpr std::size_t kFullBatches = 60;
  const std::size_t size =
      std::clamp(std::min(done / kGrowth, total / kFullBatches), kSmallest, kLessonsPerTransaction);
  return std::min(size, total - done);
}

}  // namespace

void SampleCounts::set_judged(std::size_t judged, std::string_view needs) {
  warm_up = given - repeats - judged;
  if (judged > 0) return;
  throw Error(
      Fault::bad_data,
      fmt::format("nothing was left to judge: all {} distinct messages went into the warm-up, which {}",
                  warm_up, needs));
}

Backtest::Backtest()
    : folder_(make_scratch_folder()),
      spool_(folder_ / "features", std::ios::in | std::ios::out | std::ios::trunc) {}

Backtest::~Backtest() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

void Backtest::add(Sample sample) {
  const std::string features = std::move(sample.features);
  if (!spool_.write(features.data(), std::ssize(features))) {
    throw system_failure("cannot write in " + folder_.string(), errno);
  }
  samples_.push_back({std::move(sample), spool_size_, features.size()});
  spool_size_ += std::ssize(features);
}

Sample Backtest::take(SpooledSample& spooled) {
  Sample sample = std::move(spooled.sample);
  sample.features.resize(spooled.size);
  if (!spool_.seekg(spooled.offset).read(sample.features.data(), std::ssize(sample.features))) {
    throw system_failure("cannot read back from " + folder_.string(), errno);
  }
  return sample;
}

SampleCounts Backtest::put_in_order() {
  SampleCounts counts{.given = samples_.size()};
  std::ranges::stable_sort(samples_, {}, [](const SpooledSample& one) {
    return std::tie(one.sample.digest, one.sample.expected);
  });
  const auto same = [](const SpooledSample& one, const SpooledSample& other) {
    return one.sample.digest == other.sample.digest;
  };
  samples_.erase(std::unique(samples_.begin(), samples_.end(), same), samples_.end());
  // Messages of one date stay in the order of their digests, which shuffles the labels.
  std::ranges::stable_sort(samples_, {}, [](const SpooledSample& one) { return one.sample.time; });
  counts.repeats = counts.given - samples_.size();
  counts.undated = std::ranges::count_if(samples_, [](const SpooledSample& one) { return !one.sample.time; });
  return counts;
}

SampleCounts Backtest::replay(const BatchHandler& judge_and_learn, const ProgressReport& progress) {
  SampleCounts counts = put_in_order();
  Store store(folder_ / "scratch.db", Access::create);
  // The transaction is never committed, so nothing has to be flushed to disk.
  auto transaction = store.write();
  create_heads(transaction, kBacktestKey);
  for (std::size_t done = 0; done < samples_.size();) {
    std::vector<Sample> batch(batch_size(done, samples_.size()));
    for (Sample& sample : batch) sample = take(samples_[done++]);
    judge_and_learn(transaction, batch);
    if (progress) progress(done, samples_.size());
  }
  return counts;
}

}  // namespace thresher
