#pragma once

#include <string>
#include <string_view>

#include "core/features/features.hpp"
#include "core/hash_key.hpp"
#include "core/mail/message.hpp"

namespace thresher {

struct FeatureContext {
  HashKey key{};
  std::string_view client_address;  ///< Empty for a message read from a file.
  std::string_view authserv_id;     ///< Only this server's Authentication-Results count. Empty: none do.
};

/// A message's features, and what is needed to name them. Does not refer to the message.
struct Extraction {
  Features features;
  std::vector<std::string> names;

  /// `features.ids[index]` as readable text.
  std::string name(std::size_t index) const;
};

Extraction extract_features(const Message& message, const FeatureContext& context);

}  // namespace thresher
