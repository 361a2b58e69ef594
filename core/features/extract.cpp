#include "core/features/extract.hpp"

#include <xxhash.h>

#include <sstream>
#include <unordered_set>

namespace thresher {

std::string Extraction::name(std::size_t index) const {
  return names[index];
}

Extraction extract_features(const Message& message, const FeatureContext& context) {
  constexpr std::size_t kMostFeatures = 1000;
  Extraction extraction;
  std::unordered_set<FeatureId> seen;
  const auto add = [&](const std::string& name) {
    const auto id =
        static_cast<FeatureId>(XXH3_64bits_withSeed(name.data(), name.size(), std::uint64_t(context.key)));
    if (!seen.insert(id).second) return;
    extraction.features.ids.push_back(id);
    extraction.names.push_back(name);
  };
  const auto add_words = [&](const std::string& tag, std::string_view text) {
    std::istringstream words{std::string(text)};
    for (std::string word; seen.size() < kMostFeatures && words >> word;) add(tag + word);
  };
  add(message.text.empty() ? "text:none" : "text:some");
  add_words("from:", message.header("from"));
  add_words("subject:", message.header("subject"));
  add_words("", message.text);
  return extraction;
}

}  // namespace thresher
