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

bool Removals::has_crossed_into(FolderRole folder, const MessageCopy& copy) const {
  const auto& area = folder == FolderRole::junk ? other_folders_ : junk_;
  return area.contains(copy.delivery) && area.at(copy.delivery) > 0;
}

bool Removals::has_left_trash(const MessageCopy& copy) const {
  return copy.arrival && trash_.contains(*copy.arrival) && trash_.at(*copy.arrival) > 0;
}

}  // namespace thresher
