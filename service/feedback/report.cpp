#include "service/feedback/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/text/printable.hpp"
#include "platform/log.hpp"

namespace thresher {

Json json_of(const std::vector<SourceReport>& sources) {
  Json feedback;
  feedback["sources"] = Json::array();
  for (const SourceReport& source : sources) {
    Json json;
    json["kind"] = source.kind;
    json["name"] = printable(source.name);
    json["mailboxes"] = source.mailboxes;
    json["last_event"] = source.totals.last_event ? Json(iso_time(*source.totals.last_event)) : Json();
    json["spam"] = source.totals.spam;
    json["ham"] = source.totals.ham;
    json["problem_count"] = source.problem_count;
    json["problems"] = Json::array();
    for (const auto& [where, cause, fix] : source.problems) {
      Json& problem = json["problems"].emplace_back();
      problem["where"] = printable(where);
      problem["cause"] = printable(cause);
      problem["fix"] = printable(fix);
    }
    if (source.unused) {
      json["unused_count"] = source.unused->count;
      json["unused"] = Json::array();
      for (const auto& [queue_id, cause] : source.unused->latest) {
        json["unused"].push_back({{"queue_id", queue_id}, {"cause", printable(cause)}});
      }
    }
    feedback["sources"].push_back(std::move(json));
  }
  return feedback;
}

void SourceStatus::set_totals(const SourceTotals& totals) {
  report_.with([&](SourceReport& report) { report.totals = totals; });
}

void SourceStatus::set_mailboxes(std::size_t count, std::vector<MailboxProblem> problems) {
  constexpr std::size_t kProblemsShown = 20;
  const std::size_t problem_count = problems.size();
  problems.resize(std::min(problem_count, kProblemsShown));
  const auto before = report_.with([&](SourceReport& report) {
    report.mailboxes = count;
    report.problem_count = problem_count;
    return std::exchange(report.problems, problems);
  });
  for (const MailboxProblem& problem : problems) {
    if (std::ranges::count(before, problem) > 0) continue;
    log(Level::warning, fmt::format("feedback: {}: {}{}{}", problem.where, problem.cause,
                                    problem.fix.empty() ? "" : "; fix: ", problem.fix));
  }
}

SourceReport SourceStatus::report() const {
  SourceReport report = report_.get();
  if (const std::string failure = failure_.get(); !failure.empty()) {
    report.problems.insert(report.problems.begin(), {report.name, failure, ""});
    ++report.problem_count;
  }
  return report;
}

}  // namespace thresher
