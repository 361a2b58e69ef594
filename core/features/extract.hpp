#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/features/family.hpp"
#include "core/features/features.hpp"
#include "core/features/sender_claim.hpp"
#include "core/hash_key.hpp"
#include "core/mail/message.hpp"
#include "core/origin/envelope.hpp"

namespace thresher {

struct FeatureContext {
  HashKey key{};
  std::string_view authserv_id;  ///< Only this server's Authentication-Results count. Empty: none do.
  std::span<const Network> relays;
  const Envelope* envelope = nullptr;  ///< Only the milter has one.
  FamilySet left_out;
};

/// A message's features, and what is needed to name them. Does not refer to the message.
struct Extraction {
  /// Where a feature's name lies in `names`.
  struct NameSpan {
    std::uint32_t start = 0;
    std::uint16_t size = 0;
    Family family{};
  };

  Features features;
  SenderClaim claim;
  std::string names;                 ///< All the names, one after another.
  std::vector<NameSpan> name_spans;  ///< One for each feature.

  /// `features.ids[index]` as readable text.
  std::string name(std::size_t index) const {
    return names.substr(name_spans[index].start, name_spans[index].size);
  }
  Topic topic(std::size_t index) const { return traits_of(name_spans[index].family).topic; }
};

/// Gives the same features for a message as the milter sees it and as it lies in a mailbox.
Extraction extract_features(const Message& message, const FeatureContext& context);

}  // namespace thresher
