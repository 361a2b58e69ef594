#include "core/features/extract.hpp"

#include "core/features/collector.hpp"
#include "core/features/sources.hpp"
#include "core/origin/domain.hpp"

namespace thresher {

Extraction extract_features(const Message& message, const FeatureContext& context) {
  FeatureCollector collector(context.key, context.left_out);
  const Trace trace = trace_of(message, context.envelope, context.relays);
  const std::string sender = sender_address(message);
  const SenderClaim claim = add_origin_features(trace, sender, context.authserv_id, collector);
  add_route_features(trace, collector);
  add_header_features(message, trace, collector);
  add_structure_features(message, collector);
  add_text_features(message, collector);

  Extraction extraction = collector.finish();
  extraction.claim = claim;
  // Junking a forgery must not count against the true sender.
  const std::string identity = (claim.proof == Proof::failed ? "disowned:" : "") + in_punycode(sender);
  if (!sender.empty()) extraction.features.sender = feature_id(identity, context.key);
  return extraction;
}

}  // namespace thresher
