#pragma once

#include <map>
#include <memory>
#include <string>

#include "core/classify/senders.hpp"
#include "core/hash_key.hpp"
#include "core/model/feature_table.hpp"

namespace thresher {

/// What one user has taught for their own mail.
struct UserRecord {
  std::map<FeatureId, SenderBias> senders;
  /// The `remembered_text` of each lesson that they gave, all in one sorted list for each label.
  std::vector<FeatureId> spam_texts;
  std::vector<FeatureId> ham_texts;

  /// Call `sort_texts` after the last.
  void add_text(Label label, std::span<const FeatureId> sample) {
    auto& texts = label == Label::spam ? spam_texts : ham_texts;
    texts.insert(texts.end(), sample.begin(), sample.end());
  }
  void sort_texts() {
    std::ranges::sort(spam_texts);
    std::ranges::sort(ham_texts);
  }
  bool operator==(const UserRecord&) const = default;
};

/// All that judging needs, from memory or from the database on demand.
class ModelSource : public EntrySource {
 public:
  virtual const Summary& summary() const = 0;
  /// Null for a user who has taught nothing.
  virtual std::shared_ptr<const UserRecord> user_record(const std::string& user) const = 0;
  virtual JunkedSender junked_sender(FeatureId sender) const = 0;
};

/// The whole spam model in memory, as of one version. A copy shares nearly all of its memory.
struct Model {
  HashKey key{};
  std::int64_t version = 0;  ///< Goes up by one with every change.
  Summary summary;
  FeatureTable table;
  std::map<std::string, std::shared_ptr<const UserRecord>> users;
  std::shared_ptr<const JunkedSenders> junked_senders = std::make_shared<const JunkedSenders>();
};

/// A model in memory as a source to judge from. The model must outlive it.
class InMemory final : public ModelSource {
 public:
  explicit InMemory(const Model& model) : model_(model) {}

  std::vector<Entry> lookup(std::span<const FeatureId> ids) const override {
    return model_.table.lookup(ids);
  }
  const Summary& summary() const override { return model_.summary; }
  std::shared_ptr<const UserRecord> user_record(const std::string& user) const override {
    const auto found = model_.users.find(user);
    return found == model_.users.end() ? nullptr : found->second;
  }
  JunkedSender junked_sender(FeatureId sender) const override {
    const auto found = model_.junked_senders->find(sender);
    return found == model_.junked_senders->end() ? JunkedSender() : found->second;
  }

 private:
  const Model& model_;
};

}  // namespace thresher
