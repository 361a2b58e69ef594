#pragma once

#include <map>
#include <vector>

#include "storage/tables/folders.hpp"

namespace thresher {

/// The copies that a mailbox has given up since the last sync: in Junk, in Trash, and elsewhere. One that
/// only went from folder to folder on the same side is not lost.
class Losses {
 public:
  /// The copy has left, or has been flagged as deleted. One that had that flag already does not count.
  void lose(FolderRole folder, const MessageCopy& copy) { count(folder, copy, 1); }
  void gain(FolderRole folder, const MessageCopy& copy) { count(folder, copy, -1); }

  /// Whether Junk, or else the folders outside it, have lost any message that we had opened.
  bool has_any(bool in_junk) const;
  std::vector<DeliveryId> of_junk() const;
  /// Whether a copy that has arrived in `folder` was given up by Trash or across the border of Junk.
  bool has_source_of(FolderRole folder, const MessageCopy& copy) const;

 private:
  void count(FolderRole folder, const MessageCopy& copy, int change);

  std::map<DeliveryId, int> in_junk_;
  std::map<DeliveryId, int> elsewhere_;
  std::map<Time, int> in_trash_;  ///< Mail there is not opened, so it goes by the time of its delivery.
};

}  // namespace thresher
