#include "service/feedback/losses.hpp"

#include <algorithm>

namespace thresher {

void Losses::count(FolderRole folder, const MessageCopy& copy, int change) {
  if (copy.flags.discarded) return;
  if (folder == FolderRole::neutral) {
    if (copy.arrival) in_trash_[*copy.arrival] += change;
  } else if (copy.delivery != DeliveryId::none) {
    (folder == FolderRole::junk ? in_junk_ : elsewhere_)[copy.delivery] += change;
  }
}

bool Losses::has_any(bool in_junk) const {
  return std::ranges::any_of(in_junk ? in_junk_ : elsewhere_,
                             [](const auto& pair) { return pair.second > 0; });
}

std::vector<DeliveryId> Losses::of_junk() const {
  std::vector<DeliveryId> deliveries;
  for (const auto& [delivery, lost] : in_junk_) {
    if (lost > 0) deliveries.push_back(delivery);
  }
  return deliveries;
}

bool Losses::has_source_of(FolderRole folder, const MessageCopy& copy) const {
  const auto is_lost = [](const auto& counts, auto key) {
    const auto found = counts.find(key);
    return found != counts.end() && found->second > 0;
  };
  return is_lost(folder == FolderRole::junk ? elsewhere_ : in_junk_, copy.delivery) ||
         (copy.arrival && is_lost(in_trash_, *copy.arrival));
}

}  // namespace thresher
