#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "core/classify/verdict.hpp"
#include "core/feedback/folders.hpp"

namespace thresher {

// What users' actions teach. Maildirs, IMAP and the hook all end here.

/// The flags of one message in one folder, as far as they matter.
struct Marks {
  bool read = false;
  bool discarded = false;  ///< Flagged as deleted, or a draft.
  bool junk = false;       ///< At most one of the two keywords is set.
  bool not_junk = false;
  bool may_be_junk = false;  ///< It has a keyword whose name cannot be read.

  bool operator==(const Marks&) const = default;
};

/// From IMAP flags and keywords, such as "\Seen" and "$NotJunk".
Marks marks_of(std::span<const std::string> flags);

/// Whether a message becomes ham if it stays like this.
bool is_being_kept(FolderRole folder, Marks marks);

/// Which filter's spam header a message has.
enum class Flagged { by_nobody, by_us, by_another };

/// What is remembered of one delivered message as it goes from folder to folder.
struct Trail {
  FolderRole last = FolderRole::neutral;  ///< Where it last arrived. Neutral until it has been seen.
  std::optional<Label> taught;            ///< It stays if the lesson is forgotten, which keeps that away.

  bool operator==(const Trail&) const = default;
};

/// Something that happened to a message.
struct Sighting {
  enum class Event {
    imported,  ///< It was in `folder` when the mailbox was first read.
    arrived,   ///< By delivery, MOVE, COPY or APPEND: nothing tells them apart.
    refiled,   ///< It arrived as a copy left an ordinary folder, or along with its whole folder.
    stayed,    ///< It is where it was. Its marks may have changed.
  };

  Event event = Event::arrived;
  FolderRole folder = FolderRole::ordinary;
  Flagged flagged = Flagged::by_nobody;
  Marks marks;
  Marks marks_before;      ///< If it stayed.
  bool kept_long = false;  ///< It has been kept, read, for as long as the site asks.
};

struct Step {
  Trail trail;
  std::optional<Label> lesson;
  /// The lesson is nobody's express decision, and gives way to any that is already stored.
  bool presumed = false;
};

Step next_step(Trail trail, const Sighting& sighting);

}  // namespace thresher
