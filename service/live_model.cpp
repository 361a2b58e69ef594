#include "service/live_model.hpp"

#include "core/error.hpp"
#include "storage/tables/model.hpp"

namespace thresher {
namespace {

constexpr std::chrono::milliseconds kFollowPause{200};

}  // namespace

LiveModel::LiveModel(const std::string& database) : store_(Store(database, Access::create)) {
  try {
    refresh();
  } catch (const Error&) {
    // The follower meets the same failure, and logs it.
  }
  follower_.emplace("reading the model", kFollowPause, [this] { refresh(); });
}

void LiveModel::refresh() {
  store_.with([this](Store& store) {
    try {
      const auto known = get();
      auto transaction = store.read();
      auto newer = known ? newer_model(transaction, *known) : StoredModel(transaction).whole();
      if (newer) model_.exchange(std::make_shared<const Model>(std::move(*newer)));
      // A database that goes missing later is a fault to report, not one to cover with an empty model.
      store.require_existing();
      categories_.exchange(current_categories(transaction, categories()));
      problem_.exchange({});
    } catch (const Error& error) {
      problem_.exchange(error.what());
      throw;
    }
  });
}

}  // namespace thresher
