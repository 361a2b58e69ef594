#include "core/features/extract.hpp"

#include "core/features/collector.hpp"
#include "core/features/sources.hpp"

namespace thresher {

Extraction extract_features(const Message& message, const FeatureContext& context) {
  FeatureCollector collector(context.key, context.left_out);
  add_route_features(message, collector);
  add_header_features(message, context.authserv_id, collector);
  add_structure_features(message, collector);
  add_text_features(message, collector);

  const std::string sender = sender_address(message);
  Extraction extraction = collector.finish();
  if (!sender.empty()) extraction.features.sender = feature_id(sender, context.key);
  return extraction;
}

}  // namespace thresher
