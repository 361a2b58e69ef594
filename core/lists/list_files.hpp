#pragma once

#include "core/lists/entry.hpp"

// The files that entries are read from. A "#" starts a comment, and blank lines, CRLF and a BOM make no
// difference. Each error and note starts with the file's name and the line.
namespace thresher {

struct ListFile {
  std::string name;
  std::string text;
};

/// A sender on each line. Returns their canonical patterns.
std::vector<std::string> read_senders(const ListFile& file);

/// "allow SENDER" or "block SENDER", and then the user if there is one.
std::string line_of(const ListEntry& entry);
/// Reads such lines. The users are as they were written.
std::vector<ListEntry> read_entries(const ListFile& file);

struct ImportedEntries {
  std::vector<ListEntry> entries;  ///< The site's. Of two for one sender, the later counts.
  std::vector<std::string> notes;  ///< Whatever is left out, or matches more than it did.
};

/// Takes welcomelist_from, blocklist_from and their older names from a local.cf or user_prefs.
ImportedEntries read_spamassassin(const ListFile& file);

}  // namespace thresher
