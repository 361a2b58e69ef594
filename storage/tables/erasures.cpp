#include "storage/tables/erasures.hpp"

#include "core/error.hpp"
#include "storage/schema.hpp"
#include "storage/tables/model_heads.hpp"
#include "storage/tables/owners.hpp"

namespace thresher {

std::vector<Table> erasures_tables() {
  using enum ColumnType;
  return {{.name = "erasures", .columns = {{"hash", integer}, {"time", integer}}, .primary_key = "hash"}};
}

void note_erasure(Transaction& transaction, const Owners& names, Time time) {
  transaction.backend().wait_for_appenders("erasures");
  const HashKey key = hash_key(transaction);
  Batch batch;
  for (const std::string& name : names) batch.add({hash_of_erased(name, key), seconds_of(time)});
  transaction.run_each("INSERT INTO erasures VALUES ($1, $2) ON CONFLICT (hash) DO UPDATE SET time = $2",
                       batch);
}

ErasedUsers erased_users(Transaction& transaction, Time time) {
  ErasedUsers erased;
  transaction.run("SELECT hash FROM erasures WHERE time > $1", {seconds_of(time - kErasureLasts)},
                  [&](const Row& row) { erased.hashes.insert(row.integer(0)); });
  if (!erased.empty()) erased.key = hash_key(transaction);
  return erased;
}

ErasedUsers erased_users(Transaction& transaction, Time time, const Identities& identities) {
  ErasedUsers erased = erased_users(transaction, time);
  if (erased.empty()) return erased;
  erased.identities = &identities;
  erased.owners = stored_owners(transaction);
  return erased;
}

void require_not_erased(Transaction& transaction, const std::string& user, Time time) {
  if (erased_users(transaction, time).contains(user))
    throw Error(Fault::try_again, "a mailbox's owner was erased meanwhile");
}

void delete_past_erasures(Transaction& transaction, Time time) {
  transaction.run("DELETE FROM erasures WHERE time <= $1", {seconds_of(time - kErasureLasts)});
}

}  // namespace thresher
