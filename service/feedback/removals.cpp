#include "service/feedback/removals.hpp"

namespace thresher {

void Removals::count(FolderRole folder, const MessageCopy& copy, int change) {
  if (copy.flags.discarded) return;
  if (folder == FolderRole::neutral) {
    if (copy.arrival) trash_[*copy.arrival] += change;
  } else if (copy.delivery != DeliveryId::none) {
    (folder == FolderRole::junk ? junk_ : other_folders_)[copy.delivery] += change;
  }
}

std::vector<DeliveryId> Removals::removed_from(const std::map<DeliveryId, int>& area) {
  std::vector<DeliveryId> deliveries;
  for (const auto& [delivery, removed] : area) {
    if (removed > 0) deliveries.push_back(delivery);
  }
  return deliveries;
}

bool Removals::has_source_of(FolderRole folder, const MessageCopy& copy) const {
  const auto is_removed = [](const auto& area, auto key) {
    const auto found = area.find(key);
    return found != area.end() && found->second > 0;
  };
  return is_removed(folder == FolderRole::junk ? other_folders_ : junk_, copy.delivery) ||
         (copy.arrival && is_removed(trash_, *copy.arrival));
}

}  // namespace thresher
