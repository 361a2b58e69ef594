#pragma once

#include <memory>
#include <set>
#include <span>
#include <unordered_map>

#include "core/classify/model.hpp"
#include "core/sent/citations.hpp"
#include "core/sent/sent_record.hpp"

namespace thresher {

/// The records of outgoing mail, arranged for judging incoming mail.
struct Correspondence {
  HashKey key{};
  /// Each record is under its writer, and under each name that they send as.
  std::unordered_multimap<std::string, std::shared_ptr<const SentRecord>> by_name;
  std::set<std::string> own_domains;  ///< As `domain_name_of` gives them.

  void add(const std::shared_ptr<const SentRecord>& record);
};

/// The facts about an incoming message that trust depends on.
struct IncomingMail {
  const Message& message;
  const Citations& citations;
  std::span<const std::string> users;         ///< Its recipients, by their canonical names.
  std::span<const std::string> addressed_to;  ///< The same, before any alias.
  FeatureId junked_as = 0;  ///< Its `Features::sender`, which for a forgery is not the address's hash.
  bool is_forged = false;
  Time time;
};

/// Why the message must not be marked, as in "a reply to the recipient's own mail". Empty if nothing that its
/// recipients have sent speaks for it. `model` tells when they last junked a sender.
std::string_view reason_to_trust(const IncomingMail& mail, const Correspondence& correspondence,
                                 const ModelSource& model);

}  // namespace thresher
