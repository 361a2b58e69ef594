#include "service/scanning/live_model.hpp"

#include "core/error.hpp"
#include "platform/log.hpp"
#include "storage/model/stored_model.hpp"

namespace thresher {
namespace {

constexpr std::chrono::milliseconds kPollPause{200};

}  // namespace

LiveModel::LiveModel(const std::string& database) : store_(Store(database, Access::create)) {
  try {
    refresh();
  } catch (const Error&) {
    // The polling thread meets the same failure, and logs it.
  }
  poller_.emplace("reading the model", kPollPause, [this] { refresh(); });
}

std::shared_ptr<const Model> LiveModel::require() const {
  auto model = get();
  if (!model) throw Error(Fault::unavailable, "there is no model: " + problem());
  return model;
}

std::optional<CategoryChoice> LiveModel::choose_category(const Message& message,
                                                         const CategoryThresholds& thresholds) const {
  const auto model = categories_.get();
  return model ? model->choose(message, thresholds) : std::nullopt;
}

void LiveModel::refresh_correspondence(Transaction& transaction) {
  if (!sent_.refresh(transaction)) return;
  Correspondence fresh{.key = get()->key};
  sent_.for_each([&](const auto& record) { fresh.add(record); });
  correspondence_.exchange(std::make_shared<const Correspondence>(std::move(fresh)));
}

void LiveModel::refresh_lists(Transaction& transaction) {
  if (!list_parts_.refresh(transaction)) return;
  ListParts fresh;
  list_parts_.for_each([&](const auto& part) { fresh.at(part->number()) = part; });
  lists_.exchange(std::make_shared<const ListParts>(std::move(fresh)));
}

void LiveModel::refresh() {
  store_.with([this](Store& store) {
    try {
      auto transaction = store.read();
      // A copy that was moved into the database's place can have the same key and version, and other lessons.
      const bool is_same_database = store.connections() == known_connection_;
      const auto known = is_same_database ? get() : nullptr;
      refresh_lists(transaction);  // First, so that no mail is judged without them.
      if (!known || known->version != model_version(transaction) || known->key != hash_key(transaction)) {
        const StoredModel stored(transaction);
        model_.exchange(std::make_shared<const Model>(known ? stored.whole(*known) : stored.whole()));
      }
      // A database that goes missing later is a fault to report, not one to cover with an empty model.
      store.require_existing();
      categories_.exchange(current_categories(transaction, is_same_database ? categories_.get() : nullptr));
      refresh_correspondence(transaction);
      if (!is_same_database && known_connection_ > 0)
        log(Level::info, "the database was replaced or out of reach, so its model was read anew");
      known_connection_ = store.connections();
      problem_.exchange({});
    } catch (const Error& error) {
      problem_.exchange(error.what());
      throw;
    }
  });
}

}  // namespace thresher
