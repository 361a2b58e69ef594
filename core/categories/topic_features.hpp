#pragma once

#include <vector>

#include "core/features/features.hpp"
#include "core/hash_key.hpp"
#include "core/mail/message.hpp"

namespace thresher {

/// What a message is about and whom it is between, sorted and without repeats. The spam features do not
/// serve: their hundreds of route and markup details would outvote the words.
std::vector<FeatureId> topic_features(const Message& message, HashKey key);

}  // namespace thresher
