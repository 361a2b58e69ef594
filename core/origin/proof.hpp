#pragma once

#include <string_view>

namespace thresher {

/// Whether a message is known to come from the domain in its From header.
enum class Proof {
  unchecked,  ///< Our server has not checked it, or a check could not be finished.
  proven,     ///< DMARC passed, or DKIM or SPF did for that domain.
  unproven,
  failed,  ///< That domain's DMARC or SPF record disowns it.
};

constexpr std::string_view name_of(Proof proof) {
  if (proof == Proof::unchecked) return "unchecked";
  if (proof == Proof::failed) return "failed";
  return proof == Proof::proven ? "proven" : "unproven";
}

}  // namespace thresher
