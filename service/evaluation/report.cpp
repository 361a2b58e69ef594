#include "service/evaluation/report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text/ascii.hpp"
#include "core/text/percent.hpp"
#include "core/text/printable.hpp"

namespace thresher {
namespace {

constexpr std::string_view kReportHead = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Thresher dry run</title>
<style>
:root { color-scheme: light dark; --line: #8884; --ham: #2474c4; --spam: #d45d12 }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 76rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.5rem }
h2 { font-size: 1rem; margin: 1.5rem 0 .4rem }
.headline { font-size: 1.15rem }
.note { opacity: .75; margin: .2rem 0 }
.grid { display: grid; gap: 0 3rem; grid-template-columns: repeat(auto-fit, minmax(min(30rem, 100%), 1fr)) }
section { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .6rem; text-align: left; border-bottom: 1px solid var(--line) }
td.l:last-child { overflow-wrap: anywhere }
.r { text-align: right; white-space: nowrap }
svg { width: 100%; font-size: 12px; fill: currentColor }
svg line { stroke: var(--line) }
svg line.mark { stroke: currentColor; stroke-dasharray: 4 3 }
svg polyline { fill: none; stroke: currentColor; stroke-width: 2; stroke-linejoin: round }
.ham { color: var(--ham) }
.spam { color: var(--spam) }
tspan { fill: currentColor }
@media (max-width: 30rem) {
  body { font-size: 13px; margin-top: 1rem; padding: 0 .6rem }
  th, td { padding: .2rem .25rem }
  th.r { white-space: normal; vertical-align: bottom }
  .categories th.r { writing-mode: vertical-rl; vertical-align: top }
  .categories td.l { overflow-wrap: anywhere; min-width: 4rem }
  .thresholds { font-size: 12px }
  .thresholds tr > :last-child { display: none }
  .thresholds tr:has(td:last-child:not(:empty)) { background: var(--line) }
  svg { font-size: 15px }
}
</style>
<h1>Thresher dry run</h1>
)";

std::string html_text(std::string_view text) {
  std::string escaped;
  for (const char c : printable(text)) {
    const bool is_markup = c == '<' || c == '>' || c == '&';
    escaped += is_markup ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return escaped;
}

bool is_blank_row(const std::vector<std::string>& row) {
  return std::ranges::all_of(row, &std::string::empty);
}

std::string plain_table(const TextTable& table) {
  std::string text = "\n" + table.title + "\n";
  if (table.rows.size() == 1) return text + "  none\n";
  std::vector<std::size_t> widths(table.alignment.size());
  for (const auto& row : table.rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  for (const auto& row : table.rows) {
    if (is_blank_row(row)) continue;
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string cell = printable(row[i]);
      line += table.alignment[i] == 'r' ? fmt::format("  {:>{}}", cell, widths[i])
                                        : fmt::format("  {:<{}}", cell, widths[i]);
    }
    text.append(ascii::trim_end(line)).push_back('\n');
  }
  return text;
}

std::string html_table(const TextTable& table) {
  std::string html = "<section><h2>" + html_text(table.title) + "</h2>\n";
  if (table.rows.size() == 1) return html + "<p>None.</p></section>\n";
  html += fmt::format("<table class=\"{}\">\n", table.style);
  for (const auto& row : table.rows) {
    if (is_blank_row(row)) continue;
    html += "<tr>";
    for (std::size_t i = 0; i < row.size(); ++i) {
      html += fmt::format(R"(<{0} class="{1}">{2}</{0}>)", &row == table.rows.data() ? "th" : "td",
                          table.alignment[i], html_text(row[i]));
    }
    html += "</tr>\n";
  }
  return html + "</table></section>\n";
}

}  // namespace

std::string percent_text(Share share, int decimals) {
  return share ? format_percent(*share, decimals) : "n/a";
}

std::vector<std::string> notes_on(const SampleCounts& counts) {
  std::vector<std::string> notes{fmt::format(
      "Each message was judged before it was learnt, in date order. The first {} were only learnt.",
      counts.warm_up)};
  if (counts.repeats > 0) notes.push_back(fmt::format("Repeated messages, left out: {}.", counts.repeats));
  if (counts.undated > 0)
    notes.push_back(fmt::format("Messages without a date, taken as the oldest: {}.", counts.undated));
  if (counts.unread > 0)
    notes.push_back(fmt::format("Files that could not be read, left out: {}.", counts.unread));
  return notes;
}

void add_unread_files(EvaluationReport& report, const SampleCounts& counts) {
  if (counts.unread == 0) return;
  TextTable table{"Files that could not be read", "ll", {{"problem", "path"}}};
  if (counts.first_unread.size() < counts.unread)
    table.title += fmt::format(": the first {}", counts.first_unread.size());
  for (const auto& [path, problem] : counts.first_unread) table.rows.push_back({problem, path});
  report.mistakes.push_back(std::move(table));
}

Json json_of(const SampleCounts& counts) {
  Json unread = Json::array();
  for (const auto& [path, problem] : counts.first_unread)
    unread.push_back({{"path", path}, {"problem", problem}});
  return {{"messages", counts.given},
          {"unread", counts.unread},
          {"unread_files", std::move(unread)},
          {"repeats", counts.repeats},
          {"undated", counts.undated},
          {"warm_up", counts.warm_up},
          {"judged", counts.given - counts.repeats - counts.warm_up}};
}

std::string as_plain_text(const EvaluationReport& report) {
  std::string text = report.headline + "\n";
  for (const std::string& note : report.notes) text += note + "\n";
  for (const TextTable& table : report.tables) text += plain_table(table);
  for (const TextTable& table : report.mistakes) text += plain_table(table);
  return text;
}

std::string_view start_of_html() {
  return kReportHead.substr(0, kReportHead.find("<style>"));
}

std::string as_html(const EvaluationReport& report) {
  std::string html(kReportHead);
  html += "<p class=\"headline\">" + html_text(report.headline) + "</p>\n";
  for (const std::string& note : report.notes) html += "<p class=\"note\">" + html_text(note) + "</p>\n";
  html += "<div class=\"grid\">\n";
  for (const TextTable& table : report.tables) html += html_table(table);
  for (const Chart& chart : report.charts) {
    html += fmt::format("<section><h2>{}</h2>\n{}</section>\n", chart.title, as_svg(chart));
  }
  html += "</div>\n";
  for (const TextTable& table : report.mistakes) html += html_table(table);
  return html + "</html>\n";
}

}  // namespace thresher
