#include "service/scanning/model_reader.hpp"
#include "storage/tables/categories.hpp"

namespace thresher {

ModelReader::ModelReader(const std::string& database, ModelKind kind)
    : open_(std::make_unique<Open>(database, kind)),
      key_(open_->model.key()),
      summary_(open_->model.summary()),
      categories_(list_categories(open_->transaction)) {}

std::vector<Entry> ModelReader::lookup(std::span<const FeatureId> ids) const {
  if (!whole_) {
    const std::lock_guard lock(mutex_);
    if (!whole_) {
      // Fetching a bucket costs about as much as reading a hundred entries in a row.
      if (open_->ids_asked * 100 <= open_->model.size()) {
        open_->ids_asked += ids.size();
        return open_->model.lookup(ids);
      }
      table_ = open_->model.whole().table;
      open_.reset();
      whole_ = true;
    }
  }
  return table_.lookup(ids);
}

}  // namespace thresher
