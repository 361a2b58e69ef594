#pragma once

#include "core/evaluation/measures.hpp"
#include "service/evaluation/backtest.hpp"
#include "service/evaluation/chart.hpp"
#include "service/json.hpp"

namespace thresher {

struct TextTable {
  std::string title;
  std::string alignment;                       ///< 'l' or 'r' for each column.
  std::vector<std::vector<std::string>> rows;  ///< The first holds the headings.
  std::string_view style;                      ///< Its class on the page, if it needs one to fit a phone.
};

/// A backtest's results, ready for a terminal or a page. No text in it is escaped yet.
struct EvaluationReport {
  std::string headline;
  std::vector<std::string> notes;
  std::vector<TextTable> tables;
  std::vector<Chart> charts;
  std::vector<TextTable> mistakes;
};

/// As `format_percent` gives it, or "n/a".
std::string percent_text(Share share, int decimals = 2);
std::vector<std::string> notes_on(const SampleCounts& counts);
/// Ends the report with the files that could not be read, if there were any.
void add_unread_files(EvaluationReport& report, const SampleCounts& counts);
Json json_of(const SampleCounts& counts);

/// `printable` lines, without the charts.
std::string as_plain_text(const EvaluationReport& report);
/// One page that loads nothing and runs no script.
std::string as_html(const EvaluationReport& report);
/// How every such page begins, up to its title. Those of earlier releases began so too.
std::string_view start_of_html();

}  // namespace thresher
