#include "core/classify/vetting.hpp"

#include <bit>

#include "core/classify/personal.hpp"

namespace thresher {
namespace {

// A user's spam is disputed if its raw score is below this.
constexpr double kDisputedBelow = -0.6;
// Missed spam often looks like ham, so even a careful user has many disputes.
constexpr double kMostDisputedShare = 0.5;
constexpr std::uint32_t kSpamToVetBy = 25;
constexpr std::uint32_t kPlentyOfHam = 4096;
// If an audit withdraws more of the spam than this, the calibration was fitted to wrong labels.
constexpr double kMostWithdrawnShare = 0.05;

bool is_trusted(Ledger& ledger, const std::string& user) {
  return ledger.entry(dispute_tally_id(user)).spam <=
         kMostDisputedShare * ledger.entry(lesson_tally_id(user)).spam;
}

// Whether each claim, a user's lesson that a message is spam, looks like ham to the shared model.
std::vector<bool> find_disputes(Ledger& ledger, std::span<const Posting* const> claims) {
  std::vector<bool> disputed(claims.size());
  if (ledger.summary.shared().ham < kFewestLessons) return disputed;
  // Claims may not vouch for each other, unless there is too little other spam to go by.
  const bool vouching = ledger.summary.shared().spam < kSpamToVetBy;
  if (vouching) {
    for (const Posting* claim : claims) ledger.share(*claim, 1);
  }
  for (std::size_t i = 0; i < claims.size(); ++i) {
    const Evidence evidence =
        ledger.evidence_for(*claims[i], vouching ? std::optional(Label::spam) : std::nullopt);
    disputed[i] = ledger.raw_score(*claims[i], evidence) < kDisputedBelow;
  }
  if (vouching) {
    for (const Posting* claim : claims) ledger.share(*claim, -1);
  }
  return disputed;
}

void withdraw(Ledger& ledger, Example& lesson, const Posting& posting, Standing standing) {
  ledger.unshare(posting);
  set_standing(lesson, standing);
  if (standing == Standing::disputed) ++ledger.entry(dispute_tally_id(lesson.user)).spam;
}

}  // namespace

bool is_audit_due(const Summary& before, const Summary& after) {
  return before.totals.ham < kPlentyOfHam && after.totals.ham >= kFewestLessons &&
         std::bit_width(after.totals.ham) > std::bit_width(before.totals.ham);
}

ModelChange audit(const EntrySource& entries, const Summary& summary, std::span<Example> claims) {
  Ledger ledger(entries, summary);
  const auto postings = ledger.open(claims);
  ledger.fetch();
  const auto is_shared = [&](std::size_t i) { return standing_of(claims[i]) == Standing::shared; };
  // The weights have been trained to agree with each claim, so only the counts can dispute it.
  for (std::size_t i = 0; i < claims.size(); ++i) {
    if (is_shared(i) && ledger.evidence_for(postings[i], Label::spam).bayes < kDisputedBelow) {
      withdraw(ledger, claims[i], postings[i], Standing::disputed);
    }
  }
  for (std::size_t i = 0; i < claims.size(); ++i) {
    if (is_shared(i) && !is_trusted(ledger, claims[i].user))
      withdraw(ledger, claims[i], postings[i], Standing::withheld);
  }
  if (ledger.summary.shared().spam < (1 - kMostWithdrawnShare) * summary.shared().spam) {
    ledger.summary.calibrations = {};
  }
  return {ledger.workspace.take_changes(), ledger.summary};
}

void vet_and_count(Ledger& ledger, std::span<Example> lessons, std::span<const Posting> postings) {
  std::vector<const Posting*> claims;
  for (std::size_t i = 0; i < lessons.size(); ++i) {
    const bool is_claim = lessons[i].label == Label::spam && !lessons[i].user.empty();
    set_standing(lessons[i], is_claim ? Standing::withheld : Standing::shared);
    if (is_claim) claims.push_back(&postings[i]);
    ledger.count(postings[i]);
  }

  const auto lesson_of = [&](const Posting* claim) -> Example& { return lessons[claim - postings.data()]; };
  const auto disputed = find_disputes(ledger, claims);
  for (std::size_t i = 0; i < claims.size(); ++i) {
    if (!disputed[i]) continue;
    set_standing(lesson_of(claims[i]), Standing::disputed);
    ++ledger.entry(dispute_tally_id(claims[i]->lesson->user)).spam;
  }
  // Trust takes in the whole batch, so all disputes are tallied before any claim is shared.
  for (std::size_t i = 0; i < claims.size(); ++i) {
    if (disputed[i] || !is_trusted(ledger, claims[i]->lesson->user)) continue;
    set_standing(lesson_of(claims[i]), Standing::shared);
    ledger.share(*claims[i], 1);
  }
}

}  // namespace thresher
