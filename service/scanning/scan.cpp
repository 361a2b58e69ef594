#include "service/scanning/scan.hpp"

#include <algorithm>
#include <cmath>

#include "core/text/printable.hpp"

namespace thresher {
namespace {

// Just over the threshold, so that the test message is marked and delivered, not rejected.
ScanResult gtube_result(const Thresholds& thresholds) {
  const double score = std::log(thresholds.bad) + 0.1;
  return {.score = score, .verdict = Verdict::spam, .reasons = {{"the GTUBE test string", score}}};
}

}  // namespace

TokenizedMessage read_message(std::string_view bytes, HashKey key, const Settings& settings,
                              const Envelope* envelope) {
  TokenizedMessage mail{.message = parse_message(bytes)};
  mail.extraction = extract_features(
      mail.message,
      {.key = key, .authserv_id = settings.authserv_id, .relays = settings.relays, .envelope = envelope});
  return mail;
}

ScanResult judge_message(const TokenizedMessage& mail, const ModelSource& model, const Settings& settings,
                         std::span<const std::string> users, std::size_t reasons) {
  const Judgement judgement = judge(model, mail.extraction.features, users,
                                    {.classifier = settings.classifier,
                                     .thresholds = settings.thresholds,
                                     .reasons = reasons,
                                     .claim = mail.extraction.claim});
  // Spam keeps its own score, or the test string would be a way around rejection.
  if (judgement.verdict != Verdict::spam && mail.message.text.find(kGtube) != std::string::npos) {
    return gtube_result(settings.thresholds);
  }
  ScanResult result{.score = judgement.score, .verdict = judgement.verdict};
  if (judgement.still_learning) result.still_learning = missing_training(model.summary());
  const auto name_adjustment = [&](const char* name, double weight) {
    if (reasons > 0 && weight != 0) result.reasons.push_back({name, weight});
  };
  const double reputation = judgement.adjustment.reputation;
  name_adjustment(reputation < 0 ? "it is proven to be from a sender of good mail"
                                 : "this sender normally proves their mail, and this message does not",
                  reputation);
  name_adjustment("the recipient's own lessons", judgement.adjustment.own_lessons);
  name_adjustment("only one other user has junked this sender", judgement.adjustment.lone_report);
  for (const auto& [feature, weight] : judgement.reasons) {
    result.reasons.push_back({printable(mail.extraction.name(feature)), weight});
  }
  return result;
}

}  // namespace thresher
