#include "service/scanning/scan.hpp"

#include <algorithm>
#include <cmath>

#include "core/text/printable.hpp"
#include "platform/clock.hpp"

namespace thresher {
namespace {

// Just over the threshold, so that the test message is marked and delivered, not rejected.
ScanResult gtube_result(const Thresholds& thresholds) {
  const double score = std::log(thresholds.bad) + 0.1;
  return {.score = score, .verdict = Verdict::spam, .reasons = {{"the GTUBE test string", score}}};
}

// The score lands just on the good side of the threshold, so that all headers agree with the verdict.
void overrule_as_ham(ScanResult& result, std::string_view decided_by, const Thresholds& thresholds) {
  result.verdict = Verdict::ham;
  result.score = -std::log(thresholds.good) - 0.1;
  result.decided_by = decided_by;
}

}  // namespace

TokenizedMessage read_message(std::string_view bytes, HashKey key, const Settings& settings,
                              const Envelope* envelope) {
  TokenizedMessage mail{.message = parse_message(bytes)};
  mail.extraction = extract_features(
      mail.message,
      {.key = key, .authserv_id = settings.authserv_id, .relays = settings.relays, .envelope = envelope});
  const bool has_null_sender =
      envelope != nullptr ? envelope->sender.empty() : mail.message.header("return-path") == "<>";
  mail.citations = citations_in(mail.message, bytes, has_null_sender);
  if (envelope != nullptr) mail.addressed_to = envelope->recipients;
  return mail;
}

ScanResult judge_message(const TokenizedMessage& mail, const ModelSource& model, const Settings& settings,
                         std::span<const std::string> users, std::size_t reasons,
                         const Correspondence& correspondence) {
  const Judgement judgement = judge(model, mail.extraction.features, users,
                                    {.classifier = settings.classifier,
                                     .thresholds = settings.thresholds,
                                     .reasons = reasons,
                                     .claim = mail.extraction.claim});
  // Spam keeps its own score, or the test string would be a way around rejection.
  const bool is_gtube = mail.message.text.find(kGtube) != std::string::npos;
  if (judgement.verdict != Verdict::spam && is_gtube) return gtube_result(settings.thresholds);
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
  if (result.verdict != Verdict::ham && !judgement.still_learning && !is_gtube &&
      settings.keep_sent > Duration::zero()) {
    const IncomingMail incoming{.message = mail.message,
                                .citations = mail.citations,
                                .users = users,
                                .addressed_to = mail.addressed_to,
                                .junked_as = mail.extraction.features.sender,
                                .is_forged = judgement.is_forged,
                                .time = now()};
    const std::string_view reason = reason_to_trust(incoming, correspondence, model);
    if (!reason.empty()) overrule_as_ham(result, reason, settings.thresholds);
  }
  return result;
}

}  // namespace thresher
