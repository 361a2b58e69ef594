#include "storage/tables/track_records.hpp"

#include <set>

namespace thresher {
namespace {

const std::string kSelectTrackRecords = "SELECT owner, act, lessons, set_aside, doubt FROM track_records";

RowHandler record_collector(TrackRecords& records) {
  return [&records](const Row& row) {
    records[{std::string(row.bytes(0)), static_cast<Act>(row.integer(1))}] = {row.integer(2), row.integer(3),
                                                                              row.integer(4)};
  };
}

}  // namespace

std::vector<Table> track_records_tables() {
  using enum ColumnType;
  return {{.name = "track_records",
           .columns = {{"owner", text},
                       {"act", integer},
                       {"lessons", integer},
                       {"set_aside", integer},
                       {"doubt", integer}},
           .primary_key = "owner, act"}};
}

TrackRecords all_track_records(Transaction& transaction) {
  TrackRecords records;
  transaction.run(kSelectTrackRecords, {}, record_collector(records));
  return records;
}

TrackRecords track_records_of(Transaction& transaction, std::span<const Lesson> lessons) {
  std::set<UserAct> sources;
  for (const Lesson& lesson : lessons) sources.insert(user_act_of(lesson));
  Batch batch;
  for (const auto& [user, act] : sources) batch.add({user, act});
  TrackRecords records;
  transaction.run_each(kSelectTrackRecords + " WHERE owner = $1 AND act = $2", batch,
                       record_collector(records));
  return records;
}

void save_track_records(Transaction& transaction, const TrackRecords& records) {
  Batch sources;
  Batch rows;
  for (const auto& [source, record] : records) {
    sources.add({source.user, source.act});
    if (record.lessons > 0)
      rows.add({source.user, source.act, record.lessons, record.set_aside, record.doubt});
  }
  transaction.run_each("DELETE FROM track_records WHERE owner = $1 AND act = $2", sources);
  transaction.run_each("INSERT INTO track_records VALUES ($1, $2, $3, $4, $5)", rows);
}

void delete_all_track_records(Transaction& transaction) {
  transaction.run("DELETE FROM track_records");
}

}  // namespace thresher
