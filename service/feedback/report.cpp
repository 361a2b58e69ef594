#include "service/feedback/report.hpp"

#include <nlohmann/json.hpp>

#include "core/text/printable.hpp"

namespace thresher {

Json json_of(const std::vector<SourceReport>& sources) {
  Json feedback;
  feedback["sources"] = Json::array();
  for (const SourceReport& source : sources) {
    Json json;
    json["kind"] = source.kind;
    json["name"] = printable(source.name);
    json["mailboxes"] = source.mailboxes;
    json["last_event"] = source.last_event ? Json(iso_time(*source.last_event)) : Json();
    json["spam"] = source.spam;
    json["ham"] = source.ham;
    json["problem_count"] = source.problem_count;
    json["problems"] = Json::array();
    for (const auto& [where, cause, fix] : source.problems) {
      Json& problem = json["problems"].emplace_back();
      problem["where"] = printable(where);
      problem["cause"] = printable(cause);
      problem["fix"] = printable(fix);
    }
    feedback["sources"].push_back(std::move(json));
  }
  return feedback;
}

}  // namespace thresher
