#pragma once

#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "core/classify/verdict.hpp"
#include "core/scan_id.hpp"
#include "storage/store.hpp"

namespace thresher {

// The other filter's verdicts on the scans of a trial. They lie apart from history, because a message can be
// seen in a mailbox before its scan is saved. Their table is one of `history_tables`, and is pruned with
// those.

using OtherVerdicts = std::vector<std::pair<ScanId, Label>>;

void save_verdicts_at_milter(Transaction& transaction, const OtherVerdicts& verdicts);
/// These override the milter's, which may be from before the other filter ran. Among copies, a mark wins.
void save_verdicts_in_mailbox(Transaction& transaction, const OtherVerdicts& verdicts);

/// How many scans both filters have judged, and how many of them each calls spam.
struct TrialTotals {
  std::int64_t messages = 0;
  std::int64_t by_thresher = 0;
  std::int64_t by_other = 0;
  std::int64_t by_both = 0;
};

TrialTotals trial_totals(Transaction& transaction, Time since);

/// A scan that only one of the filters calls spam.
struct Disagreement {
  ScanId id{};
  Label other_verdict = Label::ham;
  std::optional<Label> correction;  ///< What a person last said that it is.
  std::optional<Label> lesson;      ///< What it has been learnt as. If lessons differ, this is ham.
};

/// Newest first. `visit` must not use the transaction.
void for_each_disagreement(Transaction& transaction, Time since,
                           const std::function<void(const Disagreement&)>& visit);

}  // namespace thresher
