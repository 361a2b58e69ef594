#pragma once

#include <map>
#include <vector>

#include "storage/tables/folders.hpp"

namespace thresher {

/// Counts the copies of each message that have been removed since the last sync, less those that have been
/// added, in each of three areas: Junk, Trash, and the other folders. A move within one area cancels out.
/// This is how the rules tell a move, whose source is removed, from a restore.
class Removals {
 public:
  /// The copy has left, or has been flagged as deleted. One that had that flag already does not count.
  void remove(FolderRole folder, const MessageCopy& copy) { count(folder, copy, 1); }
  void add(FolderRole folder, const MessageCopy& copy) { count(folder, copy, -1); }

  /// The messages that were removed from Junk, or from the other folders. Only those that we had opened
  /// count.
  std::vector<DeliveryId> from_junk() const { return removed_from(junk_); }
  std::vector<DeliveryId> from_other_folders() const { return removed_from(other_folders_); }
  /// For a copy that has arrived in `folder`: whether one was removed from Junk, or from outside Junk if the
  /// folder is Junk.
  bool has_crossed_into(FolderRole folder, const MessageCopy& copy) const;
  bool has_left_trash(const MessageCopy& copy) const;

 private:
  static std::vector<DeliveryId> removed_from(const std::map<DeliveryId, int>& area);
  void count(FolderRole folder, const MessageCopy& copy, int change);

  std::map<DeliveryId, int> junk_;
  std::map<DeliveryId, int> other_folders_;
  std::map<Time, int> trash_;  ///< Mail in Trash is not opened, so it is known by its time of delivery.
};

}  // namespace thresher
