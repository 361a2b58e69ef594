#include "storage/tables/history_search.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/search/search_text.hpp"

namespace thresher {
namespace {

std::string searched_text(const ScanRecord& scan) {
  std::string text = scan.subject;
  for (const std::string* part : {&scan.sender_name, &scan.sender, &scan.envelope_sender, &scan.recipients,
                                  &scan.addressed_to, &scan.client}) {
    if (!part->empty()) text.append(" ").append(*part);
  }
  return searchable(text);
}

/// Sorts matches, newest first, into those for the page and those that a filter hides.
struct Matches {
  const HistoryQuery& query;
  std::vector<ScanId> shown;
  std::size_t hidden = 0;

  std::size_t left_to_show() const { return query.limit - shown.size(); }
  std::size_t left_to_count() const {
    const bool has_filter = query.verdict || query.since > Time();
    return has_filter && !query.text.empty() && !query.before ? kMostHiddenCounted - hidden : 0;
  }
  void add(ScanId id, std::optional<Verdict> verdict) {
    if (time_of(id) < query.since || (query.verdict && verdict != query.verdict)) {
      if (left_to_count() > 0) ++hidden;
    } else if (left_to_show() > 0 && id < query.before.value_or(kAfterAllScans)) {
      shown.push_back(id);
    }
  }
};

// Each round goes on where the last one stopped, and asks only for the kind of match that is still wanted. So
// no row is read twice, and few leave the database.
void add_matches_of(Transaction& transaction, const SearchTerms& terms, Matches& matches) {
  const HistoryQuery& query = matches.query;
  const ScanId since = make_scan_id(query.since, 0);
  const std::string passes_filter =
      query.verdict ? "(id >= $3 AND COALESCE(verdict, -1) = $4)" : "(id >= $3)";
  // PostgreSQL expects few rows to hold any words, and would read all of them for the first page.
  std::string has_text = terms.words.empty() ? "TRUE" : transaction.backend().holds_words("searched", "$5");
  if (terms.first_words != terms.words)
    has_text += " OR is_cut = 1 AND " + transaction.backend().holds_words("searched", "$6");

  for (ScanId end = query.before.value_or(kAfterAllScans);;) {
    const std::size_t to_show = matches.left_to_show();
    const std::size_t to_count = matches.left_to_count();
    const std::size_t wanted = std::max(to_show, to_count);
    if (wanted == 0) return;
    std::string kind;
    if (to_show == 0 || to_count == 0) kind = (to_show == 0 ? "AND NOT " : "AND ") + passes_filter;
    std::size_t found = 0;
    transaction.run(fmt::format("SELECT id, verdict FROM history_search WHERE id >= $1 AND id < $2 {} AND "
                                "({} OR message_id = $7) ORDER BY id DESC LIMIT $8",
                                kind, has_text),
                    {to_count > 0 ? ScanId{} : since, end, since, query.verdict.value_or(Verdict::ham),
                     terms.words, terms.first_words, terms.message_id.value_or(0), wanted},
                    [&](const Row& row) {
                      ++found;
                      end = ScanId{row.integer(0)};
                      matches.add(end, row.is_null(1) ? std::nullopt
                                                      : std::optional(static_cast<Verdict>(row.integer(1))));
                    });
    if (found < wanted) return;
  }
}

}  // namespace

void save_for_search(Transaction& transaction, std::span<const ScanRecord> records) {
  Batch rows;
  for (const ScanRecord& scan : records) {
    rows.add({scan.id, rows.keep(searched_text(scan)), scan.is_judged ? Value(scan.verdict) : Value(),
              scan.message_id ? Value(*scan.message_id) : Value(), may_have_been_cut(scan.subject)});
  }
  transaction.run_each(
      "INSERT INTO history_search VALUES ($1, $2, $3, $4, $5) "
      "ON CONFLICT (id) DO UPDATE SET searched = excluded.searched",
      rows);
}

HistoryPage search_history(Transaction& transaction, const HistoryQuery& query) {
  Matches matches{query};
  // An id is in an index, while other text may take a pass over all history.
  const auto named = find_scans(transaction, query.text);
  for (const ScanRecord& scan : named)
    matches.add(scan.id, scan.is_judged ? std::optional(scan.verdict) : std::nullopt);
  if (named.empty()) add_matches_of(transaction, search_terms_in(query.text), matches);
  return {scans_without_features(transaction, matches.shown), matches.hidden};
}

std::vector<ScanId> scans_with_message_id(Transaction& transaction, std::int64_t hash, std::size_t most) {
  std::vector<ScanId> ids;
  transaction.run("SELECT id FROM history_search WHERE message_id = $1 ORDER BY id DESC LIMIT $2",
                  {hash, most}, [&](const Row& row) { ids.push_back(ScanId{row.integer(0)}); });
  return ids;
}

}  // namespace thresher
