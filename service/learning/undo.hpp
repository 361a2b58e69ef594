#pragma once

#include "service/learning/learn.hpp"

// Takes back what `learn_decisions` did. The lessons that were replaced come back, and so do the labels in
// history, unless somebody has decided on the message since. Nobody else's lessons change.
namespace thresher {

struct UndoCounts {
  std::size_t forgotten = 0;
  std::size_t restored = 0;  ///< The lesson that they had replaced is back.
};

/// Whose lessons to take back.
struct UndoChoice {
  std::string user;  ///< Empty for the admin.
  /// Only lessons with this label. A request that is repeated then leaves the restored lessons alone.
  std::optional<Label> label;
};

/// For messages in history, by id or queue id. Changes nothing if one of them is not there.
/// A large model is left due to be rebuilt.
UndoCounts undo_by_id(Store& store, std::span<const std::string> ids, const UndoChoice& choice);

/// The lessons that the latest labelling of a campaign gave, and that still stand.
struct CampaignLabelling {
  std::vector<Digest> messages;
  std::optional<Label> label;  ///< Nothing if there are none.
};

CampaignLabelling latest_labelling(Transaction& transaction, const Opinions& of_members,
                                   const UndoChoice& choice = {});

/// Takes that labelling back, in several transactions if need be.
UndoCounts undo_labelling(Store& store, std::span<const ScanId> members, const UndoChoice& choice);

}  // namespace thresher
