#pragma once

#include <optional>
#include <span>
#include <string>
#include <unordered_map>

#include "core/classify/verdict.hpp"

namespace thresher {

/// How mail for a recipient is judged, and what is done with their spam.
struct Policy {
  std::string name;  ///< The pattern of the recipients that it is for. Empty for the site's.
  bool filter = true;
  Thresholds thresholds;
  std::optional<double> reject_above;      ///< Odds.
  std::optional<double> quarantine_above;  ///< Odds.
  std::string subject_tag;
};

/// What the mail server is told to do with a message. The values are stored.
enum class Action { deliver, quarantine, reject };

std::string_view name_of(Action action);
Action action_for(Verdict verdict, double score, const Policy& policy);

/// By their names.
using Policies = std::unordered_map<std::string, Policy>;

/// One recipient of a message.
struct Addressee {
  std::string address;  ///< As the sender wrote it.
  std::string user;     ///< Whose mailbox it leads to.
};

/// The policy with the most specific pattern. Those of the address come before those of the user, except that
/// the user's own comes before any domain's.
const Policy& policy_of(const Addressee& addressee, const Policies& policies, const Policy& of_site);

/// Does nothing to a message that the policy of any one recipient would not allow, and never refuses or holds
/// mail for postmaster or abuse. It is named after the policy that marks the least.
Policy mildest_policy(std::span<const Addressee> addressees, const Policies& policies, const Policy& of_site);

}  // namespace thresher
