#pragma once

#include "config/settings.hpp"
#include "core/classify/judge.hpp"
#include "core/features/extract.hpp"
#include "core/lists/ruling.hpp"
#include "core/mail/message.hpp"
#include "core/sent/trust.hpp"
#include "service/scanning/audience.hpp"
#include "storage/tables/history.hpp"

namespace thresher {

/// The standard test string for spam filters.
inline constexpr std::string_view kGtube =
    "XJS*C4JDBQADN1.NSBN3*2IDNEN*GTUBE-STANDARD-ANTI-UBE-TEST-EMAIL*C.34X";

/// The sender and the recipient of the test message that `doctor` sends.
inline constexpr std::string_view kDoctorsAddress = "doctor@thresher.invalid";

/// A parsed message and its features. The milter, the CLI and the web API all start here.
struct TokenizedMessage {
  Message message;
  Extraction extraction;
  Citations citations;
  std::vector<std::string> authors;  ///< As `authors_of` gives them.
};

/// Only the milter has an `envelope`.
TokenizedMessage read_message(std::string_view bytes, HashKey key, const Settings& settings,
                              const Envelope* envelope = nullptr);

/// A `Judgement` as people see it, with its reasons in words. History keeps it in a `ScanRecord`.
struct ScanResult {
  double score = 0;
  Verdict verdict = Verdict::unsure;
  std::string still_learning;  ///< What the training lacks, if that is why the verdict is unsure.
  std::vector<NamedReason> reasons;
  std::vector<TopicTotal> totals;
  /// What overruled the classifier, as in "a reply to the recipient's own mail". Empty if nothing did. The
  /// score then fits the verdict, while the reasons are still the classifier's.
  std::string decided_by;
  Policy policy;  ///< The one that it was judged under.
  Action action = Action::deliver;
  bool is_forged = false;  ///< As `has_forged_sender` says.

  // Only `Filter::scan` fills in these three.
  bool is_trial = false;  ///< The verdict is only noted, and the message is delivered as it came.
  ScanId id{};
  std::string category;  ///< Safe in a header. Empty while no category has lessons.
};

/// How much of a verdict is explained.
struct Detail {
  bool totals = false;
  std::size_t reasons = 0;  ///< How many of the strongest features are named.
};

/// Judges a message for its audience.
/// The GTUBE test message is spam wherever mail is filtered. For other mail the `lists` come first, and
/// then it is ham if the users' `correspondence` speaks for it.
ScanResult judge_message(const TokenizedMessage& mail, const ModelSource& model, const Settings& settings,
                         const Audience& audience, Detail detail = {},
                         const Correspondence& correspondence = {}, const ListSource* lists = nullptr);

}  // namespace thresher
