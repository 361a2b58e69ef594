#include "core/classify/vetting.hpp"

#include "core/classify/personal.hpp"

namespace thresher {
namespace {

// A user's spam is disputed if its raw Bayes score is below this.
constexpr double kDisputedBelow = -0.8;
// Missed spam often looks like ham, so even a careful user has many disputes.
constexpr double kMostDisputedShare = 0.5;

}  // namespace

bool is_trusted(Ledger& ledger, const std::string& user) {
  return ledger.entry(dispute_tally_id(user)).spam <=
         kMostDisputedShare * ledger.entry(lesson_tally_id(user)).spam;
}

void vet_and_count(Ledger& ledger, std::span<Example> lessons, std::span<const Posting> postings) {
  std::vector<std::size_t> claims;
  for (std::size_t i = 0; i < lessons.size(); ++i) {
    set_standing(lessons[i], Standing::shared);
    if (lessons[i].label == Label::spam && !lessons[i].user.empty()) {
      claims.push_back(i);
    } else {
      ledger.count(postings[i]);
    }
  }
  if (claims.empty()) return;
  // With too little ham, nothing is known of good mail that could dispute a claim.
  const bool can_dispute = ledger.summary.shared().ham >= kFewestLessons;
  // Claims may not vouch for each other, unless they are most of the spam that there is to go by.
  const bool vouching = claims.size() + kFewestLessons > ledger.summary.shared().spam;
  const auto counted_as = vouching ? std::optional(Label::spam) : std::nullopt;

  std::vector<bool> disputed(lessons.size());
  if (can_dispute) {
    Ledger trial = ledger;
    if (vouching)
      for (const std::size_t i : claims) trial.count(postings[i]);
    for (const std::size_t i : claims)
      disputed[i] = trial.evidence_for(postings[i], counted_as).bayes < kDisputedBelow;
  }

  // Trust takes in the whole batch, so all claims are tallied before any is shared.
  for (const std::size_t i : claims) {
    set_standing(lessons[i], disputed[i] ? Standing::disputed : Standing::withheld);
    ledger.count(postings[i]);
  }
  for (const std::size_t i : claims) {
    if (disputed[i] || !is_trusted(ledger, lessons[i].user)) continue;
    set_standing(lessons[i], Standing::shared);
    ledger.share(postings[i]);
  }
}

}  // namespace thresher
