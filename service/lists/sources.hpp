#pragma once

#include <array>
#include <map>
#include <memory>
#include <mutex>
#include <set>

#include "core/feedback/identity.hpp"
#include "core/lists/ruling.hpp"
#include "core/sent/trust.hpp"
#include "storage/store.hpp"

namespace thresher {

/// By their numbers. An empty one is null.
using ListParts = std::array<std::shared_ptr<const ListPart>, kListParts>;

/// As `domain_name_of` gives them.
std::set<std::string> domains_of_owners(const Owners& owners);
/// The domains that the site's users send from or have mailboxes in.
std::set<std::string> domains_of_site(Transaction& transaction, const Owners& owners);

/// The lists as a daemon has them at one moment.
class ListsInMemory final : public ListSource {
 public:
  ListsInMemory(std::shared_ptr<const ListParts> parts, std::shared_ptr<const Correspondence> correspondence,
                std::shared_ptr<const std::set<std::string>> owners_domains)
      : parts_(std::move(parts)),
        correspondence_(std::move(correspondence)),
        owners_domains_(std::move(owners_domains)) {}

  const ListPart* part(std::size_t number) const override { return parts_->at(number).get(); }
  bool is_own_domain(const std::string& name) const override {
    return correspondence_->own_domains.contains(name) || owners_domains_->contains(name);
  }

 private:
  std::shared_ptr<const ListParts> parts_;
  std::shared_ptr<const Correspondence> correspondence_;
  std::shared_ptr<const std::set<std::string>> owners_domains_;
};

/// The lists for a command, which reads each part when it first needs it. Safe for several threads.
class StoredLists final : public ListSource {
 public:
  explicit StoredLists(const std::string& database);

  const ListPart* part(std::size_t number) const override;
  bool is_own_domain(const std::string& name) const override;

 private:
  mutable std::mutex mutex_;
  mutable Store store_;
  std::map<std::string, std::int64_t> checksums_;  ///< Of the parts that have entries.
  mutable ListParts parts_;
  mutable std::optional<std::set<std::string>> own_domains_;
};

}  // namespace thresher
