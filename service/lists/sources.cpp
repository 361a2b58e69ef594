#include "service/lists/sources.hpp"

#include "storage/row_checksums.hpp"
#include "storage/tables/lists.hpp"
#include "storage/tables/owners.hpp"
#include "storage/tables/sent.hpp"

namespace thresher {

std::set<std::string> domains_of_owners(const Owners& owners) {
  std::set<std::string> domains;
  for (const std::string& owner : owners) domains.insert(domain_name_of(owner));
  return domains;
}

std::set<std::string> domains_of_site(Transaction& transaction, const Owners& owners) {
  std::set<std::string> domains = stored_own_domains(transaction);
  domains.merge(domains_of_owners(owners));
  return domains;
}

StoredLists::StoredLists(const std::string& database) : store_(database, Access::existing) {
  auto transaction = store_.read();
  checksums_ = checksums_by_owner(transaction, kListPartsTable, kListPartsKey);
}

const ListPart* StoredLists::part(std::size_t number) const {
  const std::string name = std::to_string(number);
  if (!checksums_.contains(name)) return nullptr;
  const std::lock_guard lock(mutex_);
  auto& known = parts_.at(number);
  if (!known) {
    auto transaction = store_.read();
    known = std::make_shared<const ListPart>(read_list_part(transaction, name));
  }
  return known.get();
}

bool StoredLists::is_own_domain(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  if (!own_domains_) {
    auto transaction = store_.read();
    own_domains_ = domains_of_site(transaction, stored_owners(transaction));
  }
  return own_domains_->contains(name);
}

}  // namespace thresher
