#include "service/json.hpp"

#include <fmt/chrono.h>

#include "core/explain/explanation.hpp"
#include "core/language/language.hpp"
#include "core/text/own_text.hpp"
#include "service/history/search.hpp"
#include "service/learning/undo.hpp"

namespace thresher {
namespace {

Json json_of_reasons(std::span<const NamedReason> reasons) {
  Json list = Json::array();
  for (const auto& [feature, weight] : reasons) list.push_back({{"feature", feature}, {"weight", weight}});
  return list;
}

void add_explanation(Json& json, Verdict verdict, const std::vector<TopicTotal>& totals,
                     std::string_view decided_by) {
  const Explanation explanation = explanation_of(verdict, totals, decided_by);
  json["explanation"] = explanation.sentence;
  json["totals"] = Json::array();
  for (const auto& [topic, weight, examples] : explanation.totals) {
    json["totals"].push_back(
        {{"topic", topic.key}, {"name", topic.heading}, {"weight", weight}, {"examples", examples}});
  }
}

}  // namespace

std::string to_text(const Json& json) {
  return json.dump(-1, ' ', true, Json::error_handler_t::replace);
}

Json text_or_null(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

Json label_or_null(std::optional<Label> label) {
  return label ? Json(name_of(*label)) : Json();
}

std::string iso_time(Time time) {
  return fmt::format("{:%FT%TZ}", fmt::gmtime(time.time_since_epoch().count()));
}

Json json_of(const ScanResult& result) {
  Json json;
  json["verdict"] = name_of(result.verdict);
  json["score"] = result.score;
  json["probability"] = probability_of(result.score);
  if (!result.still_learning.empty()) json["still_learning"] = result.still_learning;
  if (!result.decided_by.empty()) json["decided_by"] = result.decided_by;
  if (!result.policy.name.empty()) json["policy"] = result.policy.name;
  if (!result.reasons.empty()) json["reasons"] = json_of_reasons(result.reasons);
  if (!result.totals.empty())
    add_explanation(json, result.verdict, rounded_totals(result.totals, result.score), result.decided_by);
  return json;
}

Json json_of(const std::string& path, const ScanResult& result) {
  Json json{{"path", path}};
  json.update(json_of(result));
  return json;
}

Json json_of_labels(const ScanRecord& record) {
  Json of_users = Json::array();
  for (const Opinion& opinion : record.opinions) {
    if (opinion.is_decision && !opinion.user.empty())
      of_users.push_back({{"user", opinion.user}, {"label", name_of(opinion.label)}});
  }
  std::string digest;
  for (const char byte : record.digest) digest += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  return {{"digest", digest},
          {"label", label_or_null(record.label)},
          {"admin_label", label_or_null(admins_label(record.opinions))},
          {"user_labels", std::move(of_users)}};
}

Json json_of(const ScanRecord& record) {
  Json json;
  json["id"] = to_string(record.id);
  json["time"] = iso_time(time_of(record.id));
  json["queue_id"] = record.queue_id;
  json["sender"] = record.sender;
  json["sender_name"] = text_or_null(record.sender_name);
  json["envelope_sender"] = text_or_null(record.envelope_sender);
  json["client"] = text_or_null(record.client);
  json["recipients"] = record.recipients;
  json["addressed_to"] = addresses_used(record);
  json["subject"] = record.subject;
  json.update(json_of(ScanResult{.score = record.score, .verdict = record.verdict}));
  json["decided_by"] = text_or_null(record.decided_by);
  json["policy"] = text_or_null(record.policy);
  json["action"] = record.action ? Json(name_of(*record.action)) : Json();
  json["fate"] = text_or_null(std::string(fate_of(record)));
  json["other_verdict"] = record.other_verdict ? Json(name_of(*record.other_verdict)) : Json();
  json.update(json_of_labels(record));
  json["language"] = text_or_null(record.language);
  json["category"] = text_or_null(record.category);
  json["reasons"] = json_of_reasons(examples_in(record.totals));
  add_explanation(json, record.verdict, rounded_totals(record.totals, record.score), record.decided_by);
  if (!record.is_judged) {
    json["verdict"] = "unjudged";
    json["explanation"] = "It was delivered without being judged. The daemon's log says why.";
  }
  return json;
}

Json json_of(const LessonCounts& counts) {
  Json json{{"learnt", counts.learnt}, {"relabelled", counts.relabelled}, {"known", counts.known}};
  if (!counts.overridden_for.empty()) json["overridden_for"] = counts.overridden_for;
  return json;
}

Json json_of(const UndoCounts& counts) {
  return {{"forgotten", counts.forgotten}, {"restored", counts.restored}};
}

Json json_of_traits(const Message& message, const std::optional<CategoryChoice>& choice) {
  Json json;
  json["language"] = text_or_null(identify_language(own_text(message.text, kSketchedBytes)));
  json["category"] = choice ? Json(choice->category) : Json();
  if (choice) {
    json["best_category"] = choice->best;
    json["category_odds"] = choice->odds;
  }
  return json;
}

}  // namespace thresher
