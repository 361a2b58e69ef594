#include "service/evaluation/rehearsal.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/error.hpp"
#include "service/learning/learn.hpp"
#include "storage/tables/model.hpp"

namespace thresher {
namespace {

std::filesystem::path make_scratch_folder() {
  const char* chosen = std::getenv("TMPDIR");
  // /tmp is often kept in memory.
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

void Rehearsal::Release::operator()(std::FILE* file) const {
  std::fclose(file);
}

void Rehearsal::Release::operator()(const std::filesystem::path* folder) const {
  std::error_code ignored;
  std::filesystem::remove_all(*folder, ignored);
}

Rehearsal::Rehearsal()
    : folder_(make_scratch_folder()),
      folder_remover_(&folder_),
      spool_(std::fopen((folder_ / "features").c_str(), "w+")) {
  if (!spool_) throw system_failure("cannot write in " + folder_.string(), errno);
}

void Rehearsal::add(Sample sample) {
  const std::string features = std::move(sample.features);
  if (std::fwrite(features.data(), 1, features.size(), spool_.get()) != features.size()) {
    throw system_failure("cannot write in " + folder_.string(), errno);
  }
  waiting_.push_back({std::move(sample), spooled_, features.size()});
  spooled_ += std::ssize(features);
}

Sample Rehearsal::take(Waiting& waiting) {
  Sample sample = std::move(waiting.sample);
  sample.features.resize(waiting.size);
  if (std::fseek(spool_.get(), waiting.offset, SEEK_SET) != 0 ||
      std::fread(sample.features.data(), 1, waiting.size, spool_.get()) != waiting.size) {
    throw system_failure("cannot read back from " + folder_.string(), errno);
  }
  return sample;
}

SampleCounts Rehearsal::put_in_order() {
  SampleCounts counts{.given = waiting_.size()};
  std::ranges::stable_sort(waiting_, {},
                           [](const Waiting& one) { return std::tie(one.sample.digest, one.sample.answer); });
  const auto same = [](const Waiting& one, const Waiting& other) {
    return one.sample.digest == other.sample.digest;
  };
  waiting_.erase(std::unique(waiting_.begin(), waiting_.end(), same), waiting_.end());
  // Messages of one date stay in the order of their digests, which shuffles the labels.
  std::ranges::stable_sort(waiting_, {}, [](const Waiting& one) { return one.sample.time; });
  counts.repeats = counts.given - waiting_.size();
  counts.undated = std::ranges::count_if(waiting_, [](const Waiting& one) { return !one.sample.time; });
  return counts;
}

SampleCounts Rehearsal::replay(const Step& step, const ProgressReport& report) {
  const SampleCounts counts = put_in_order();
  Store store(folder_ / "scratch.db", Access::create);
  // Never committed, which spares the disk every flush.
  auto transaction = store.write();
  create_model(transaction, kRehearsalKey);
  for (std::size_t done = 0; done < waiting_.size();) {
    std::vector<Sample> batch(batch_size(done, waiting_.size()));
    for (Sample& sample : batch) sample = take(waiting_[done++]);
    step(transaction, batch);
    if (report) report(done, waiting_.size());
  }
  return counts;
}

}  // namespace thresher
