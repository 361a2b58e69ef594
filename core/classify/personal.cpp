#include "core/classify/personal.hpp"

#include <xxhash.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace thresher {
namespace {

constexpr std::size_t kSampleSize = 48;
// A text is unrelated to a user's lessons up to the first share in common, and a near-copy from the second.
constexpr double kUnrelated = 0.3;
constexpr double kNearCopy = 0.55;
// Weight in the sample that no lesson can match, so that a few everyday words are no near-copy.
constexpr double kUnmatched = 0.5;
constexpr float kOpinionRate = 0.6;
// A sender is easy to forge, so having kept their mail goes only part of the way without a familiar text.
constexpr double kTrustInKeptSender = 0.5;
// For the same reason one junked message says little about its sender; an opinion this firm says it all.
constexpr double kSettledOpinion = 0.87;

// The sender is stored twice, so that one chance collision of ids cannot put words in a user's mouth.
constexpr std::size_t kSenderCopies = 2;
enum class Salt : std::uint64_t { text, tally, sender };

std::uint64_t salt_of(std::string_view user) {
  return XXH3_64bits(user.data(), user.size());
}

FeatureId salted(std::uint64_t user, Salt purpose, std::uint64_t value) {
  constexpr std::uint64_t kOddMixer = 0x9E3779B97F4A7C15;
  std::uint64_t mixed = (user ^ (value << 2 | static_cast<std::uint64_t>(purpose))) * kOddMixer;
  mixed = (mixed ^ mixed >> 32) * kOddMixer;
  return static_cast<FeatureId>(mixed >> 32);
}

// The places of the text's lowest ids. Ids are uniform, so near-copies pick nearly the same sample.
std::vector<std::size_t> sample_of(const Features& features) {
  const std::size_t text_size = features.ids.size() - features.start_of(Group::pairs);
  // The rest of the message stands in for a text too short to tell it by.
  const std::size_t size = text_size < kSampleSize ? features.ids.size() : text_size;
  std::vector<std::size_t> places(size);
  std::iota(places.begin(), places.end(), features.ids.size() - size);
  if (size > kSampleSize) {
    std::ranges::nth_element(places, places.begin() + kSampleSize, {},
                             [&](auto at) { return features.ids[at]; });
    places.resize(kSampleSize);
  }
  return places;
}

void append_sender_ids(std::uint64_t user, FeatureId sender, std::vector<FeatureId>& ids) {
  for (std::uint64_t copy = 0; sender != 0 && copy < kSenderCopies; ++copy) {
    ids.push_back(salted(user, Salt::sender, copy << 32 | sender));
  }
}

void append_personal_ids(std::string_view user, const Features& features, std::span<const std::size_t> sample,
                         std::vector<FeatureId>& ids) {
  const std::uint64_t salt = salt_of(user);
  for (const std::size_t place : sample) ids.push_back(salted(salt, Salt::text, features.ids[place]));
  append_sender_ids(salt, features.sender, ids);
}

// From 1 for a near-copy of the user's spam, through 0, to -1 for one of their ham.
double lean_of_text(std::span<const Entry> record, std::span<const double> shares) {
  double common = 0;
  for (std::size_t i = 0; i < record.size(); ++i) {
    const double spam = record[i].spam;
    const double ham = record[i].ham;
    if (spam != ham) common += shares[i] * (spam - ham) / (spam + ham);
  }
  return std::copysign(std::clamp((std::abs(common) - kUnrelated) / (kNearCopy - kUnrelated), 0.0, 1.0),
                       common);
}

double lean_of_sender(std::span<const Entry> copies) {
  if (copies.empty() || copies.front().weight * copies.back().weight <= 0) return 0;
  const double opinion =
      std::ranges::min(copies, {}, [](const Entry& copy) { return std::abs(copy.weight); }).weight;
  return opinion < 0 ? opinion * kTrustInKeptSender : std::pow(opinion / kSettledOpinion, 3);
}

// How much each sampled feature says about which text this is: the rarer, the more.
std::vector<double> shares_of(std::span<const std::size_t> sample, std::span<const Entry> shared) {
  std::vector<double> shares;
  shares.reserve(sample.size());
  for (const std::size_t place : sample) {
    shares.push_back(1 /
                     std::sqrt(std::max(1.0, static_cast<double>(shared[place].spam) + shared[place].ham)));
  }
  const double total = std::accumulate(shares.begin(), shares.end(), kUnmatched);
  for (double& share : shares) share /= total;
  return shares;
}

}  // namespace

std::vector<FeatureId> personal_ids(std::string_view user, const Features& features) {
  std::vector<FeatureId> ids;
  append_personal_ids(user, features, sample_of(features), ids);
  return ids;
}

std::vector<FeatureId> sender_ids(std::string_view user, const Features& features) {
  std::vector<FeatureId> ids;
  append_sender_ids(salt_of(user), features.sender, ids);
  return ids;
}

float revised_opinion(float opinion, Label label) {
  return std::lerp(opinion, static_cast<float>(sign_of(label)), kOpinionRate);
}

FeatureId lesson_tally_id(std::string_view user) {
  return salted(salt_of(user), Salt::tally, 0);
}

FeatureId dispute_tally_id(std::string_view user) {
  return salted(salt_of(user), Salt::tally, 1);
}

double mildest_score(const EntrySource& entries, const Features& features, std::span<const Entry> shared,
                     std::span<const std::string> users, double shared_score) {
  std::vector<FeatureId> ids(users.size());
  std::ranges::transform(users, ids.begin(), lesson_tally_id);
  const auto has_lessons = [](const Entry& tally) { return tally.spam + tally.ham > 0; };
  if (std::ranges::none_of(entries.lookup(ids), has_lessons)) return shared_score;

  const auto sample = sample_of(features);
  const auto shares = shares_of(sample, shared);
  ids.clear();
  ids.reserve(users.size() * (sample.size() + kSenderCopies));
  for (const std::string& user : users) append_personal_ids(user, features, sample, ids);
  const auto records = entries.lookup(ids);

  double mildest = std::numeric_limits<double>::infinity();
  const std::size_t record_size = ids.size() / users.size();
  for (std::size_t user = 0; user < users.size(); ++user) {
    const auto record = std::span(records).subspan(user * record_size, record_size);
    const double lean = std::clamp(
        lean_of_text(record.first(sample.size()), shares) + lean_of_sender(record.subspan(sample.size())),
        -1.0, 1.0);
    const double distance = std::copysign(kCorrectedScore, lean) - shared_score;
    mildest = std::min(mildest, shared_score + (distance * lean > 0 ? std::abs(lean) * distance : 0));
  }
  return mildest;
}

}  // namespace thresher
