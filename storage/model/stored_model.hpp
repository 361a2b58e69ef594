#pragma once

#include "core/classify/model.hpp"
#include "core/classify/model_update.hpp"
#include "storage/model/stored_table.hpp"

namespace thresher {

/// The spam model in the database: its features, its summary, and the records of users and senders. It reads
/// what it is asked for. Damage that it meets throws.
class StoredModel final : public ModelSource {
 public:
  explicit StoredModel(Transaction& transaction);

  HashKey key() const { return features_.key(); }
  std::int64_t version() const { return features_.version(); }
  /// How many features it knows.
  std::size_t size() const { return features_.size(); }

  std::vector<Entry> lookup(std::span<const FeatureId> ids) const override { return features_.lookup(ids); }
  const Summary& summary() const override { return summary_; }
  std::shared_ptr<const UserRecord> user_record(const std::string& user) const override;
  JunkedSender junked_sender(FeatureId sender) const override;

  Model whole() const;
  /// The same, reading only what has changed since an older version, where it can.
  Model whole(const Model& older) const;

  /// What the learner needs in order to add and remove these lessons.
  ModelState state_for(std::span<const Lesson> added, std::span<const Lesson> removed) const;
  /// Call `save` after the last change.
  void change(ModelChange change);
  /// Stores the changes as the next version.
  void save();

 private:
  Transaction& transaction_;
  StoredFeatures features_;
  Summary summary_;
  mutable std::map<std::string, std::shared_ptr<const UserRecord>> users_;  ///< Those read so far.
};

}  // namespace thresher
