#pragma once

#include "core/feedback/forwards.hpp"
#include "service/learning/learn.hpp"

// From the bytes of stored mail to its lessons. Mail teaches about itself, unless it only wraps another
// message: it is a user's forward, or SpamAssassin's `report_safe` wrapper.
namespace thresher {

struct StoredMail {
  TokenizedMessage mail;
  std::optional<Digest> wrapper;  ///< Set if `mail` was taken out of SpamAssassin's wrapper.
};

/// Like `read_message`, but takes off a wrapper that SpamAssassin added after the milter. One that the milter
/// saw stays, since the sender may have made it. Never use this to judge incoming mail.
StoredMail read_stored_mail(std::string_view bytes, HashKey key, const Settings& settings);

/// What becomes of a forward that is not addressed to a report address.
enum class Forwards {
  /// One that looks like a user's, and is called spam, teaches nothing. This is for moves, since moving it
  /// back could not undo a lesson about its original. An unproven report is learnt whole.
  left_out,
  guessed,    ///< Such a forward teaches that its original is spam.
  unwrapped,  ///< The admin says that every message is a forward.
};

/// What one stored message teaches.
struct Teaching {
  struct Item {
    Lesson lesson;
    std::optional<ScanId> scan;  ///< What the X-Thresher header claims.
    std::vector<std::string> authors;
    bool is_only_quoted = false;           ///< The lesson is empty until `look_up_originals`.
    std::optional<std::int64_t> cited_id;  ///< As in `Originals`.
  };

  std::vector<Item> items;
  std::optional<std::string> forwarder;  ///< The user, if the items are the originals of a forward.
  std::string problem;                   ///< Why there are no items.
};

/// `blank` has the label, user and time of the lessons. Safe on any thread.
Teaching teaching_of(std::string_view bytes, const Lesson& blank, Forwards forwards, HashKey key,
                     const Settings& settings);

/// The same for a report that the milter has taken from `blank.user`.
Teaching teaching_of_report(std::string_view bytes, const Lesson& blank, HashKey key,
                            const Settings& settings);

/// Takes each original of a forward from history, if the forwarder was among its recipients, since mail
/// clients change what they forward. The other originals lose their `scan`, or are dropped if they were only
/// quoted.
void look_up_originals(Transaction& transaction, Teaching& teaching, const Identities& identities);
/// The same, but it reads the database only for a forward.
void look_up_originals(Store& store, Teaching& teaching, const Identities& identities);

/// The digests under which a stored message may have been learnt.
std::vector<Digest> digests_taught_by(std::string_view bytes, HashKey key, const Settings& settings);

}  // namespace thresher
