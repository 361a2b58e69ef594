#include "service/scanning/scan.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "core/explain/plain_words.hpp"
#include "core/mail/authors.hpp"
#include "platform/clock.hpp"

namespace thresher {
namespace {

// Reasons that come from rules, and not from the classifier.
using Remarks = std::vector<NamedReason>;

// How far an overruled score lies beyond the threshold, so that all headers agree with the verdict.
constexpr double kBeyondThreshold = 0.1;

void overrule_as_ham(ScanResult& result, std::string_view decided_by) {
  if (result.verdict != Verdict::ham)
    result.score = -std::log(result.policy.thresholds.good) - kBeyondThreshold;
  result.verdict = Verdict::ham;
  result.still_learning.clear();
  result.decided_by = decided_by;
}

// It lies beyond every threshold, so it meets the harshest action that its policy has.
void overrule_as_spam(ScanResult& result, std::string_view decided_by) {
  const Policy& policy = result.policy;
  const double odds =
      std::max({policy.thresholds.bad, policy.quarantine_above.value_or(0), policy.reject_above.value_or(0)});
  result.verdict = Verdict::spam;
  result.score = std::max(result.score, std::log(odds) + kBeyondThreshold);
  result.still_learning.clear();
  result.decided_by = decided_by;
}

// The test message is marked and delivered, not rejected. Spam keeps its own score, or the test string would
// be a way around rejection.
void mark_as_test_message(ScanResult& result, Remarks& remarks) {
  if (result.verdict == Verdict::spam) return;
  result.verdict = Verdict::spam;
  result.score = std::log(result.policy.thresholds.bad) + kBeyondThreshold;
  result.still_learning.clear();
  result.decided_by.clear();
  remarks.push_back({"the GTUBE test string", result.score});
}

// Returns whether an entry has decided.
bool apply_lists(ScanResult& result, const ListedMail& mail, const ListSource& lists, Remarks& remarks) {
  const auto [kind, reason] = ruling_of_lists(mail, lists);
  if (kind) {
    (kind == ListKind::allow ? overrule_as_ham : overrule_as_spam)(result, reason);
  } else if (!reason.empty()) {
    remarks.push_back({reason, 0});
  }
  return kind.has_value();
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
  mail.authors = authors_of(bytes);
  return mail;
}

ScanResult judge_message(const TokenizedMessage& mail, const ModelSource& model, const Settings& settings,
                         const Audience& audience, Detail detail, const Correspondence& correspondence,
                         const ListSource* lists) {
  const Judgement judgement = judge(model, mail.extraction.features, audience.users,
                                    {.classifier = settings.classifier,
                                     .thresholds = audience.policy.thresholds,
                                     .claim = mail.extraction.claim});
  ScanResult result{.score = judgement.score, .verdict = judgement.verdict, .policy = audience.policy};
  if (judgement.still_learning) result.still_learning = missing_training(model.summary());

  const std::string sender = sender_address(mail.message);
  const ListedMail listed{.authors = mail.authors,
                          .addressees = audience.addressees,
                          .checked_sender = sender,
                          .proof = mail.extraction.claim.proof,
                          .is_forged = judgement.is_forged};
  result.is_forged = has_forged_sender(listed);
  Remarks remarks;
  const bool is_listed =
      lists != nullptr && audience.policy.filter && apply_lists(result, listed, *lists, remarks);
  if (!audience.policy.filter) {
    overrule_as_ham(result, reason_not_to_filter(audience.policy));
  } else if (mail.message.text.find(kGtube) != std::string::npos) {
    mark_as_test_message(result, remarks);
  } else if (!is_listed && result.verdict != Verdict::ham && !judgement.still_learning &&
             settings.keep_sent > Duration::zero()) {
    std::vector<std::string> addresses(audience.addressees.size());
    std::ranges::transform(audience.addressees, addresses.begin(), &Addressee::address);
    const IncomingMail incoming{.message = mail.message,
                                .citations = mail.citations,
                                .users = audience.users,
                                .addressed_to = addresses,
                                .junked_as = mail.extraction.features.sender,
                                .is_forged = judgement.is_forged,
                                .time = now()};
    const std::string_view reason = reason_to_trust(incoming, correspondence, model);
    if (!reason.empty()) overrule_as_ham(result, reason);
  }
  result.action = action_for(result.verdict, result.score, result.policy);
  result.reasons = remarks;
  if (!result.still_learning.empty()) remarks.push_back({std::string(kStillLearningRemark), 0});
  if (detail.totals)
    result.totals = topic_totals(judgement, mail.extraction, result.score, std::move(remarks));
  if (detail.reasons > 0)
    std::ranges::move(strongest_reasons(judgement, mail.extraction, detail.reasons),
                      std::back_inserter(result.reasons));
  return result;
}

}  // namespace thresher
