#pragma once

#include <string_view>

namespace thresher {

// What mail servers, clients and filters keep among the mail, and what would pass for it.

/// Whether a file is never mail, going by its name alone.
bool is_named_as_bookkeeping(std::string_view name);

/// Whether a file is a mail server's or client's own. Its name can only raise the suspicion, because a
/// mailing list's mbox may be called "dovecot" or "subscriptions". `bytes` are its start.
bool is_control_file(std::string_view name, std::string_view bytes);

/// Whether `bytes` are data such as filters dump: JSON, or nothing but lines of a token and its counts.
bool is_token_dump(std::string_view bytes);

/// Whether a message in an mbox is one that no client shows: it is flagged as deleted and waits for the
/// file to be compacted, or it holds an IMAP server's state.
bool is_hidden_in_mbox(std::string_view bytes);

}  // namespace thresher
