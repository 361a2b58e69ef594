#include "core/classify/personal.hpp"

#include <xxhash.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/classify/text_sample.hpp"

namespace thresher {
namespace {

// A bias is stored twice, so that one chance collision of ids cannot put words in a user's mouth. It is also
// stored this much smaller, so that it is harmless as the weight of a feature that it collides with.
constexpr std::size_t kSenderCopies = 2;
constexpr double kStoredBiasDivisor = 64;

using SenderIds = std::array<FeatureId, kSenderCopies>;
enum class Salt : std::uint64_t { text, own_sender, junked_sender };

std::uint64_t salt_of(std::string_view user) {
  return XXH3_64bits(user.data(), user.size());
}

FeatureId salted(std::uint64_t user, Salt purpose, std::uint64_t value) {
  constexpr std::uint64_t kOddMixer = 0x9E3779B97F4A7C15;
  std::uint64_t mixed = (user ^ (value << 2 | static_cast<std::uint64_t>(purpose))) * kOddMixer;
  mixed = (mixed ^ mixed >> 32) * kOddMixer;
  return static_cast<FeatureId>(mixed >> 32);
}

SenderIds sender_ids(std::string_view user, Salt purpose, FeatureId sender) {
  const std::uint64_t salt = salt_of(user);
  return {salted(salt, purpose, sender), salted(salt, purpose, std::uint64_t{1} << 32 | sender)};
}

SenderIds own_sender_ids(std::string_view user, FeatureId sender) {
  return sender_ids(user, Salt::own_sender, sender);
}

SenderIds junked_sender_ids(FeatureId sender) {
  return sender_ids("", Salt::junked_sender, sender);
}

void append_text_ids(std::string_view user, const Features& features, std::span<const std::size_t> sample,
                     std::vector<FeatureId>& ids) {
  const std::uint64_t salt = salt_of(user);
  for (const std::size_t place : sample) ids.push_back(salted(salt, Salt::text, features.ids[place]));
}

double bias_in(const Entry& entry) {
  return entry.weight * kStoredBiasDivisor;
}

void set_bias(Entry& entry, double bias) {
  entry.weight = static_cast<float>(bias / kStoredBiasDivisor);
}

// As much as both copies agree on.
double agreed_bias(std::span<const Entry> copies) {
  const double one = bias_in(copies.front());
  const double other = bias_in(copies.back());
  return std::clamp(0.0, std::min(one, other), std::max(one, other));
}

// How much each sampled feature says about which text this is: the rarer, the more.
std::vector<double> shares_of(std::span<const std::size_t> sample, std::span<const Entry> shared) {
  std::vector<double> shares;
  shares.reserve(sample.size());
  for (const std::size_t place : sample) {
    shares.push_back(1 /
                     std::sqrt(std::max(1.0, static_cast<double>(shared[place].spam) + shared[place].ham)));
  }
  const double total = std::accumulate(shares.begin(), shares.end(), kTuning.personal.unmatched_weight);
  for (double& share : shares) share /= total;
  return shares;
}

// Draws the score of a near-copy of the user's decisions all the way to their side.
double pull_of_text(std::span<const Entry> record, std::span<const double> shares, double score,
                    const Tuning::Personal& tuning) {
  double common = 0;
  for (std::size_t i = 0; i < record.size(); ++i) {
    const double spam = record[i].spam;
    const double ham = record[i].ham;
    if (spam != ham) common += shares[i] * (spam - ham) / (spam + ham);
  }
  const double nearness =
      std::clamp((std::abs(common) - tuning.unrelated) / (tuning.near_copy - tuning.unrelated), 0.0, 1.0);
  const double distance = std::copysign(tuning.corrected_score, common) - score;
  return distance * common > 0 ? nearness * distance : 0;
}

// `junked` is the site's record of the sender.
double discount_of_lone_report(std::span<const Entry> junked, const SharedScore& shared,
                               const Tuning::Personal& tuning) {
  const double deepest = agreed_bias(junked);
  if (deepest >= 0) return 0;
  double say = 0;
  for (std::size_t i = 0; i < shared.parts.size(); ++i) {
    const std::uint32_t in_spam = shared.entries[i].spam;
    if (in_spam > 0 && in_spam <= junked.front().spam) say += std::max(shared.parts[i], 0.0F);
  }
  const double discount = std::max(deepest, -tuning.lone_report_discount * shared.slope * say);
  if (junked.front().spam > 1) return discount;
  // One lesson cannot have vouched for itself, so the sender's mail is known to have scored this without it.
  const double score_before = tuning.corrected_score + deepest;
  return std::max(discount, std::min(score_before - shared.score, 0.0));
}

}  // namespace

SenderVote sender_vote(const Lesson& lesson, double score) {
  return {lesson.user, lesson.features.sender, lesson.label, lesson.appraisal.teaches_everybody(), score};
}

std::vector<FeatureId> text_record_ids(const Lesson& lesson) {
  std::vector<FeatureId> ids;
  if (lesson.user.empty() || lesson.act() == Act::kept) return ids;
  append_text_ids(lesson.user, lesson.features, text_sample(lesson.features, kTuning.personal.sample_size),
                  ids);
  return ids;
}

std::vector<FeatureId> sender_record_ids(const SenderVote& vote) {
  std::vector<FeatureId> ids;
  if (vote.sender == 0) return ids;
  if (!vote.user.empty()) std::ranges::copy(own_sender_ids(vote.user, vote.sender), std::back_inserter(ids));
  if (vote.label == Label::spam) std::ranges::copy(junked_sender_ids(vote.sender), std::back_inserter(ids));
  return ids;
}

void cast_vote(const SenderVote& vote, const std::function<Entry&(FeatureId)>& entry_of,
               const Tuning& tuning) {
  if (vote.sender == 0) return;
  const double sign = sign_of(vote.label);
  for (std::size_t copy = 0; copy < kSenderCopies; ++copy) {
    std::uint32_t junked_by_user = 0;
    if (!vote.user.empty()) {
      // Spam that the shared model nearly marks needs little bias, so it does a forged sender little harm.
      Entry& own = entry_of(own_sender_ids(vote.user, vote.sender)[copy]);
      ++(vote.label == Label::spam ? own.spam : own.ham);
      const double shortfall = tuning.personal.corrected_score - sign * (vote.score + bias_in(own));
      set_bias(own, bias_in(own) + sign * tuning.personal.sender_rate * std::max(shortfall, 0.0));
      junked_by_user = own.spam;
    }
    if (vote.label != Label::spam) continue;
    Entry& junked = entry_of(junked_sender_ids(vote.sender)[copy]);
    const bool is_lone = ++junked.spam == junked_by_user;
    if (!vote.teaches_everybody) continue;
    set_bias(junked, is_lone ? std::min(bias_in(junked), vote.score - tuning.personal.corrected_score) : 0);
  }
}

Adjustment mildest_adjustment(const EntrySource& entries, const Features& features, const SharedScore& shared,
                              std::span<const std::string> users, const Tuning& tuning) {
  const auto sample = text_sample(features, users.empty() ? 0 : kTuning.personal.sample_size);
  const auto shares = shares_of(sample, shared.entries);
  std::vector<FeatureId> ids;
  std::ranges::copy(junked_sender_ids(features.sender), std::back_inserter(ids));
  for (const std::string& user : users) {
    std::ranges::copy(own_sender_ids(user, features.sender), std::back_inserter(ids));
    append_text_ids(user, features, sample, ids);
  }
  const auto found = entries.lookup(ids);
  std::span rest(found);
  const auto take = [&rest](std::size_t count) {
    return std::exchange(rest, rest.subspan(count)).first(count);
  };

  const double lone_report = discount_of_lone_report(take(kSenderCopies), shared, tuning.personal);
  Adjustment mildest{.lone_report = lone_report};
  for (std::size_t user = 0; user < users.size(); ++user) {
    const auto sender = take(kSenderCopies);
    const bool has_junked_sender = sender.front().spam > 0 && sender.back().spam > 0;
    Adjustment adjustment{.own_lessons = agreed_bias(sender),
                          .lone_report = has_junked_sender ? 0 : lone_report};
    adjustment.own_lessons +=
        pull_of_text(take(sample.size()), shares, shared.score + adjustment.total(), tuning.personal);
    if (user == 0 || adjustment.total() < mildest.total()) mildest = adjustment;
  }
  return mildest;
}

}  // namespace thresher
