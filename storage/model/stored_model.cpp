#include "storage/model/stored_model.hpp"

#include "platform/parallel.hpp"
#include "storage/tables/senders.hpp"
#include "storage/tables/summary.hpp"
#include "storage/tables/track_records.hpp"
#include "storage/tables/users.hpp"

namespace thresher {

StoredModel::StoredModel(Transaction& transaction)
    : transaction_(transaction), features_(transaction), summary_(read_summary(transaction)) {}

std::shared_ptr<const UserRecord> StoredModel::user_record(const std::string& user) const {
  if (!users_.contains(user)) users_[user] = read_user_record(transaction_, user);
  return users_[user];
}

JunkedSender StoredModel::junked_sender(FeatureId sender) const {
  return find_junked_senders(transaction_, {&sender, 1})[sender];
}

Model StoredModel::whole() const {
  Model model{key(), version(), summary_, features_.whole()};
  for (const std::string& user : users_changed_since(transaction_, 0)) model.users[user] = user_record(user);
  model.junked_senders = std::make_shared<const JunkedSenders>(junked_senders_changed_since(transaction_, 0));
  return model;
}

Model StoredModel::whole(const Model& older) const {
  auto table = older.key == key() ? features_.caught_up(older.table, older.version) : std::nullopt;
  if (!table) return whole();
  Model model{key(), version(), summary_, std::move(*table), older.users, older.junked_senders};
  for (const std::string& user : users_changed_since(transaction_, older.version))
    model.users[user] = user_record(user);
  if (auto senders = junked_senders_changed_since(transaction_, older.version); !senders.empty()) {
    senders.insert(older.junked_senders->begin(), older.junked_senders->end());
    model.junked_senders = std::make_shared<const JunkedSenders>(std::move(senders));
  }
  return model;
}

ModelState StoredModel::state_for(std::span<const Lesson> added, std::span<const Lesson> removed) const {
  ModelState state{.entries = features_, .summary = summary_, .for_each = in_parallel};
  for (const auto lessons : {added, removed}) {
    state.track_records.merge(track_records_of(transaction_, lessons));
    add_sender_records(transaction_, lessons, state.senders);
  }
  return state;
}

void StoredModel::change(ModelChange change) {
  features_.change(std::move(change.entries));
  summary_ = change.summary;
  users_.clear();
  save_track_records(transaction_, change.track_records);
  save_sender_records(transaction_, change.senders, version() + 1);
  mark_users_changed(transaction_, change.track_records, version() + 1);
}

void StoredModel::save() {
  features_.save();
  write_summary(transaction_, summary_);
}

}  // namespace thresher
