#include "core/categories/topic_features.hpp"

#include <xxhash.h>

#include <algorithm>

#include "core/text/words.hpp"

namespace thresher {
namespace {

constexpr std::size_t kMostTopicWords = 400;
constexpr std::size_t kMostTopicPairs = 50;
constexpr std::size_t kMostTopicHeaderWords = 40;

class TopicCollector {
 public:
  explicit TopicCollector(HashKey key) : key_(static_cast<std::uint64_t>(key)) {}

  // The same word in another `field` is another feature.
  void add_words(std::string_view field, std::string_view text, std::size_t most_words) {
    const std::uint64_t seed = hash(field, key_);
    std::uint64_t previous = 0;
    WordSplitter words(text);
    for (std::size_t count = 0; count < most_words; ++count) {
      const auto word = words.next();
      if (!word) break;
      if (count > 0 && count < kMostTopicPairs)
        ids_.push_back(static_cast<FeatureId>(hash(word->text, previous)));
      previous = hash(word->text, seed);
      ids_.push_back(static_cast<FeatureId>(previous));
    }
  }

  std::vector<FeatureId> take() {
    std::ranges::sort(ids_);
    ids_.erase(std::unique(ids_.begin(), ids_.end()), ids_.end());
    return std::move(ids_);
  }

 private:
  static std::uint64_t hash(std::string_view text, std::uint64_t seed) {
    return XXH3_64bits_withSeed(text.data(), text.size(), seed);
  }

  std::uint64_t key_;
  std::vector<FeatureId> ids_;
};

}  // namespace

std::vector<FeatureId> topic_features(const Message& message, HashKey key) {
  TopicCollector collector(key);
  collector.add_words("text", message.text, kMostTopicWords);
  collector.add_words("text", untagged_subject(message), kMostTopicHeaderWords);
  collector.add_words("subject", untagged_subject(message), kMostTopicHeaderWords);
  for (const std::string_view field : {"from", "to", "cc", "list-id", "precedence"}) {
    collector.add_words(field, message.header(field), kMostTopicHeaderWords);
  }
  return collector.take();
}

}  // namespace thresher
