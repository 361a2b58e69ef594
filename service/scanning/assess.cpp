#include "service/scanning/assess.hpp"

#include <algorithm>
#include <cmath>

#include "core/text/printable.hpp"

namespace thresher {
namespace {

// Just over the threshold, so that the test message is marked and delivered, not rejected.
Assessment gtube_assessment(const Thresholds& thresholds) {
  const double score = std::log(thresholds.bad) + 0.1;
  return {.score = score, .verdict = Verdict::spam, .reasons = {{"the GTUBE test string", score}}};
}

}  // namespace

Reading read_message(std::string_view bytes, HashKey key, const Settings& settings) {
  Reading reading{.message = parse_message(bytes)};
  reading.extraction = extract_features(reading.message, {.key = key, .authserv_id = settings.authserv_id});
  return reading;
}

Assessment assess(const Reading& reading, const EntrySource& entries, const Summary& summary,
                  const Settings& settings, std::span<const std::string> users, std::size_t reasons) {
  const Judgement judgement =
      judge(entries, summary, reading.extraction.features, users,
            {.classifier = settings.classifier, .thresholds = settings.thresholds, .reasons = reasons});
  // Spam keeps its own score, or the test string would be a way around rejection.
  if (judgement.verdict != Verdict::spam && reading.message.text.find(kGtube) != std::string::npos) {
    return gtube_assessment(settings.thresholds);
  }
  Assessment assessment{.score = judgement.score, .verdict = judgement.verdict};
  if (judgement.still_learning) assessment.still_learning = missing_training(summary);
  const auto name_adjustment = [&](const char* name, double weight) {
    if (reasons > 0 && weight != 0) assessment.reasons.push_back({name, weight});
  };
  name_adjustment("the recipient's own lessons", judgement.adjustment.own_lessons);
  name_adjustment("only one other user has junked this sender", judgement.adjustment.lone_report);
  for (const auto& [feature, weight] : judgement.reasons) {
    assessment.reasons.push_back({printable(reading.extraction.name(feature)), weight});
  }
  return assessment;
}

}  // namespace thresher
