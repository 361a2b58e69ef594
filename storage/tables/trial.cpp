#include "storage/tables/trial.hpp"

#include <string>

namespace thresher {
namespace {

// $1 is the first id, and $2 and $3 are spam as a `Verdict` and as a `Label`.
const std::string kComparedScans =
    " FROM (SELECT id, digest, label, CASE WHEN verdict = $2 THEN 1 ELSE 0 END AS ours,"
    " CASE WHEN COALESCE(in_mailbox, at_milter) = $3 THEN 1 ELSE 0 END AS theirs"
    " FROM trial_verdicts JOIN history USING (id) WHERE id >= $1) AS compared";

Batch batch_of_verdicts(const OtherVerdicts& verdicts) {
  Batch batch;
  for (const auto& [id, verdict] : verdicts) batch.add({id, verdict});
  return batch;
}

std::optional<Label> label_in_column(const Row& row, int column) {
  return row.is_null(column) ? std::nullopt : std::optional(static_cast<Label>(row.integer(column)));
}

}  // namespace

void save_verdicts_at_milter(Transaction& transaction, const OtherVerdicts& verdicts) {
  if (verdicts.empty()) return;
  transaction.run_each(
      "INSERT INTO trial_verdicts VALUES ($1, $2, NULL) ON CONFLICT (id) DO UPDATE SET at_milter = $2",
      batch_of_verdicts(verdicts));
}

void save_verdicts_in_mailbox(Transaction& transaction, const OtherVerdicts& verdicts) {
  if (verdicts.empty()) return;
  transaction.run_each(
      "INSERT INTO trial_verdicts VALUES ($1, NULL, $2) ON CONFLICT (id) DO UPDATE SET in_mailbox = $2 "
      "WHERE trial_verdicts.in_mailbox IS NULL OR trial_verdicts.in_mailbox < $2",
      batch_of_verdicts(verdicts));
}

TrialTotals trial_totals(Transaction& transaction, Time since) {
  TrialTotals totals;
  transaction.run(
      "SELECT COUNT(*), COUNT(NULLIF(ours, 0)), COUNT(NULLIF(theirs, 0)), COUNT(NULLIF(ours * theirs, 0))" +
          kComparedScans,
      {make_scan_id(since, 0), Verdict::spam, Label::spam}, [&](const Row& row) {
        totals = {row.integer(0), row.integer(1), row.integer(2), row.integer(3)};
      });
  return totals;
}

// Naming both labels lets the lessons be found by their index.
void for_each_disagreement(Transaction& transaction, Time since,
                           const std::function<void(const Disagreement&)>& visit) {
  transaction.run(
      "SELECT id, CAST(theirs AS BIGINT), label,"
      " (SELECT MIN(lessons.label) FROM lessons WHERE lessons.label IN (0, 1)"
      " AND lessons.digest = compared.digest)" +
          kComparedScans + " WHERE ours <> theirs ORDER BY id DESC",
      {make_scan_id(since, 0), Verdict::spam, Label::spam}, [&](const Row& row) {
        visit({.id = ScanId{row.integer(0)},
               .other_verdict = row.integer(1) == 1 ? Label::spam : Label::ham,
               .correction = label_in_column(row, 2),
               .lesson = label_in_column(row, 3)});
      });
}

}  // namespace thresher
