#include "core/policy/policy.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/feedback/identity.hpp"
#include "core/policy/address_pattern.hpp"

namespace thresher {
namespace {

using Limit = std::optional<double>;  // Nothing is higher than any odds.

Limit higher_of(Limit one, Limit other) {
  return one && other ? std::max(one, other) : std::nullopt;
}

// Whoever would have a message refused does not mind that it is held.
Limit lowest_odds_kept_back(const Policy& policy) {
  if (policy.quarantine_above && policy.reject_above)
    return std::min(policy.quarantine_above, policy.reject_above);
  return policy.quarantine_above ? policy.quarantine_above : policy.reject_above;
}

// People must be able to reach these two, above all about mail that was refused (RFC 2142).
bool is_role_address(std::string_view address) {
  const std::string name = owner_named(address);
  const std::string_view local = std::string_view(name).substr(0, name.rfind('@'));
  return local == "postmaster" || local == "abuse";
}

Policy milder_of(const Policy& one, const Policy& other) {
  const auto laxness = [](const Policy& policy) {
    return std::tuple(!policy.filter, policy.thresholds.bad, std::string_view(policy.name));
  };
  return {.name = (laxness(one) < laxness(other) ? other : one).name,
          .filter = one.filter && other.filter,
          .thresholds = {.bad = std::max(one.thresholds.bad, other.thresholds.bad),
                         .good = std::min(one.thresholds.good, other.thresholds.good)},
          .reject_above = higher_of(one.reject_above, other.reject_above),
          .quarantine_above = higher_of(lowest_odds_kept_back(one), lowest_odds_kept_back(other)),
          .subject_tag = std::min(one.subject_tag, other.subject_tag)};
}

}  // namespace

std::string_view name_of(Action action) {
  if (action == Action::deliver) return "deliver";
  return action == Action::reject ? "reject" : "quarantine";
}

Action action_for(Verdict verdict, double score, const Policy& policy) {
  const auto is_above = [&](Limit odds) {
    return odds && verdict == Verdict::spam && score > std::log(*odds);
  };
  if (is_above(policy.reject_above)) return Action::reject;
  return is_above(policy.quarantine_above) ? Action::quarantine : Action::deliver;
}

const Policy& policy_of(const Addressee& addressee, const Policies& policies, const Policy& of_site) {
  if (policies.empty()) return of_site;
  std::vector<std::string> patterns = patterns_matching(addressee.address);
  if (!addressee.user.empty() && addressee.user != patterns.front()) {
    const std::vector<std::string> of_user = patterns_matching(addressee.user);
    patterns.insert(patterns.begin() + 1, of_user.front());
    patterns.insert(patterns.end(), of_user.begin() + 1, of_user.end());
  }
  for (const std::string& pattern : patterns) {
    if (const auto found = policies.find(pattern); found != policies.end()) return found->second;
  }
  return of_site;
}

Policy mildest_policy(std::span<const Addressee> addressees, const Policies& policies,
                      const Policy& of_site) {
  std::optional<Policy> mildest;
  for (const Addressee& addressee : addressees) {
    Policy policy = policy_of(addressee, policies, of_site);
    if (lowest_odds_kept_back(policy) && is_role_address(addressee.address)) {
      policy.reject_above = policy.quarantine_above = std::nullopt;
      if (policy.name.empty()) policy.name = "postmaster and abuse";
    }
    mildest = mildest ? milder_of(*mildest, policy) : std::move(policy);
  }
  return std::move(mildest).value_or(of_site);
}

}  // namespace thresher
