#pragma once

#include <filesystem>
#include <fstream>

#include "core/features/sender_claim.hpp"
#include "core/mail/digest.hpp"
#include "service/learning/retrain.hpp"
#include "storage/store.hpp"

namespace thresher {

/// A fixed key makes two runs over the same mail agree exactly. It need not be secret, since this model
/// never filters live mail.
inline constexpr HashKey kBacktestKey{0x9E3779B97F4A7C15};

/// A message whose right answer is known.
struct Sample {
  std::string path;
  std::size_t expected = 0;  ///< A `Label`, or the index of a category.
  Digest digest{};
  std::optional<Time> time;
  std::string features;  ///< Encoded.
  SenderClaim claim;
};

/// How the mail given differs from the mail judged.
struct SampleCounts {
  std::size_t given = 0;
  std::size_t repeats = 0;  ///< Left out: they would be judged after they were learnt.
  std::size_t undated = 0;  ///< Taken as the oldest.
  std::size_t warm_up = 0;  ///< Only learnt.
  std::size_t unread = 0;   ///< Files that could not be read as mail. They are not among those `given`.
  std::vector<std::pair<std::string, std::string>> first_unread;  ///< Each one's path and problem.

  /// Takes all that were not judged as the warm-up. Throws if that leaves none, and the error says what the
  /// warm-up `needs`.
  void set_judged(std::size_t judged, std::string_view needs);
};

/// Replays mail in date order on a scratch database, which is removed with this object. Features wait
/// on disk, so memory holds only a path for each message.
class Backtest {
 public:
  /// Judges the batch, then learns it.
  using BatchHandler = std::function<void(Transaction&, std::vector<Sample>& batch)>;

  Backtest();
  ~Backtest();

  void add(Sample sample);
  /// Of the copies of one message, the one with the lowest `expected` counts.
  SampleCounts replay(const BatchHandler& judge_and_learn, const ProgressReport& progress);

 private:
  struct SpooledSample {
    Sample sample;
    long offset = 0;
    std::size_t size = 0;
  };

  SampleCounts put_in_order();
  Sample take(SpooledSample& spooled);

  std::filesystem::path folder_;
  std::fstream spool_;
  long spool_size_ = 0;
  std::vector<SpooledSample> samples_;
};

}  // namespace thresher
