#include "storage/tables/owners.hpp"

#include <xxhash.h>

#include "storage/tables/erasures.hpp"

namespace thresher {

std::vector<Table> owners_tables() {
  using enum ColumnType;
  return {{.name = "owners",
           .columns = {{"name", text}, {"checksum", integer}, {"seen", integer}},
           .primary_key = "name"}};
}

Owners stored_owners(Transaction& transaction) {
  Owners owners;
  transaction.run("SELECT name FROM owners", {}, [&](const Row& row) { owners.emplace(row.bytes(0)); });
  return owners;
}

std::int64_t owners_checksum(Transaction& transaction) {
  return transaction.integer("SELECT CAST(SUM(checksum) AS BIGINT) FROM owners");
}

void note_owner(Transaction& transaction, const std::string& user, Time time) {
  if (erased_users(transaction, time).contains(user)) return;
  transaction.run("INSERT INTO owners VALUES ($1, $2, $3) ON CONFLICT (name) DO UPDATE SET seen = $3",
                  {user, XXH32(user.data(), user.size(), 0), seconds_of(time)});
}

void delete_owner(Transaction& transaction, const std::string& user) {
  transaction.run("DELETE FROM owners WHERE name = $1", {user});
}

void delete_owners_unseen_since(Transaction& transaction, Time time) {
  transaction.run("DELETE FROM owners WHERE seen < $1", {seconds_of(time)});
}

}  // namespace thresher
