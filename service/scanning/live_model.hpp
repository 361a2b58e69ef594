#pragma once

#include <memory>
#include <optional>

#include "core/classify/model.hpp"
#include "core/sent/trust.hpp"
#include "platform/periodic.hpp"
#include "service/categories/category_model.hpp"
#include "service/lists/sources.hpp"
#include "service/scanning/live_table.hpp"
#include "storage/tables/lists.hpp"
#include "storage/tables/sent.hpp"

namespace thresher {

/// The model in memory, following the database's, whoever changes it. While the database fails, the
/// last good model stays in use.
class LiveModel {
 public:
  /// Tries once to load the model before it returns, and creates the database if there is none.
  explicit LiveModel(const std::string& database);

  /// Null until the first load succeeds. Never waits for the database.
  std::shared_ptr<const Model> get() const { return model_.get(); }
  /// The same, but throws the reason if there is none.
  std::shared_ptr<const Model> require() const;
  /// Nothing while no category has lessons.
  std::optional<CategoryChoice> choose_category(const Message& message,
                                                const CategoryThresholds& thresholds) const;
  /// What all users have sent. Never null.
  std::shared_ptr<const Correspondence> correspondence() const { return correspondence_.get(); }
  /// The allowed and blocked senders. Never null.
  std::shared_ptr<const ListParts> lists() const { return lists_.get(); }
  /// Catches up now, for a caller that has just learnt something. Throws if the database fails.
  void refresh();
  /// Why the database cannot be read. Empty if it can.
  std::string problem() const { return problem_.get(); }

 private:
  void refresh_correspondence(Transaction& transaction);
  void refresh_lists(Transaction& transaction);

  Guarded<Store> store_;
  Guarded<std::shared_ptr<const Model>> model_;
  Guarded<std::shared_ptr<const CategoryModel>> categories_;
  LiveTable<SentRecord> sent_{kSentTable, read_sent_record};  ///< Under the store's lock.
  Guarded<std::shared_ptr<const Correspondence>> correspondence_{std::make_shared<const Correspondence>()};
  LiveTable<ListPart> list_parts_{kListPartsTable, read_list_part, kListPartsKey};  ///< Under that lock too.
  Guarded<std::shared_ptr<const ListParts>> lists_{std::make_shared<const ListParts>()};
  Guarded<std::string> problem_;
  std::int64_t known_connection_ = 0;  ///< Under the store's lock.
  std::optional<Periodic> poller_;
};

}  // namespace thresher
