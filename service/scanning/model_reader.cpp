#include "service/scanning/model_reader.hpp"

#include "core/categories/topic_features.hpp"
#include "storage/tables/categories.hpp"

namespace thresher {

ModelReader::ModelReader(const std::string& database)
    : open_(std::make_unique<Open>(database)),
      key_(open_->model.key()),
      summary_(open_->model.summary()),
      categories_(list_categories(open_->transaction)) {}

auto ModelReader::with_models(std::size_t ids, const auto& use) const {
  // Fetching one id's bucket costs about as much as reading this many records in a row.
  constexpr std::size_t kRecordsToABucket = 100;
  if (!is_whole_) {
    const std::lock_guard lock(mutex_);
    if (open_) {
      const std::size_t records = open_->model.size() + open_->category_counts.size();
      if (ids == 0 || open_->ids_asked * kRecordsToABucket <= records) {
        open_->ids_asked += ids;
        return use(open_->model, open_->category_counts);
      }
      model_ = open_->model.whole();
      category_counts_ = open_->category_counts.whole();
      open_.reset();
      is_whole_ = true;
    }
  }
  return use(InMemory(model_), category_counts_);
}

std::vector<Entry> ModelReader::lookup(std::span<const FeatureId> ids) const {
  return with_models(ids.size(), [&](const ModelSource& model, const auto&) { return model.lookup(ids); });
}

std::shared_ptr<const UserRecord> ModelReader::user_record(const std::string& user) const {
  return with_models(0, [&](const ModelSource& model, const auto&) { return model.user_record(user); });
}

JunkedSender ModelReader::junked_sender(FeatureId sender) const {
  return with_models(0, [&](const ModelSource& model, const auto&) { return model.junked_sender(sender); });
}

std::optional<CategoryChoice> ModelReader::category_of(const Message& message,
                                                       const CategoryThresholds& thresholds) const {
  if (categories_.empty()) return std::nullopt;
  const auto features = topic_features(message, key_);
  return with_models(features.size(), [&](const ModelSource&, const CategorySource& counts) {
    return categorise(counts, categories_, features, thresholds);
  });
}

}  // namespace thresher
