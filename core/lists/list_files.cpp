#include "core/lists/list_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/error.hpp"
#include "core/text/ascii.hpp"
#include "core/text/lines.hpp"
#include "core/text/printable.hpp"
#include "core/text/split.hpp"

namespace thresher {
namespace {

constexpr std::size_t kLongestQuotedLine = 320;

std::string quoted_text(std::string_view text) {
  return '"' + printable(first_bytes(text, kLongestQuotedLine)) + '"';
}

std::string place_in(const ListFile& file, std::size_t line_number) {
  return fmt::format("{}, line {}: ", file.name, line_number);
}

// Passes on each line that is not empty, with its number, and adds the place to an error.
void for_each_listed_line(const ListFile& file, const auto& read) {
  if (file.text.find('\0') != std::string::npos)
    throw Error(Fault::bad_data, file.name + " is not UTF-8 text");
  std::string text(without_byte_order_mark(file.text));
  normalise_line_ends(text);
  std::string_view rest = text;
  for (std::size_t number = 1; !rest.empty(); ++number) {
    const std::string_view line = ascii::trim(without_comment(take_line(rest)));
    try {
      if (!line.empty()) read(line, number);
    } catch (const Error& error) {
      throw Error(error.fault(), place_in(file, number) + error.what());
    }
  }
}

std::string_view take_first_word(std::string_view& line) {
  const std::string_view word = line.substr(0, line.find_first_of(" \t"));
  line = ascii::trim(line.substr(word.size()));
  return word;
}

std::optional<ListKind> kind_of_directive(std::string_view name) {
  if (name.starts_with("welcomelist_") || name.starts_with("whitelist_")) return ListKind::allow;
  if (name.starts_with("blocklist_") || name.starts_with("blacklist_")) return ListKind::block;
  return std::nullopt;
}

// SpamAssassin matches a glob against the whole address, so one without a local part or "*" matches nothing.
std::optional<std::string> sender_of_glob(std::string_view glob) {
  const bool is_address = !glob.starts_with('@') && glob.find('@') != std::string_view::npos;
  if ((!is_address && !glob.starts_with("*.")) || glob.find('?') != std::string_view::npos)
    return std::nullopt;
  try {
    return parse_listed_sender(glob);
  } catch (const Error&) {
    return std::nullopt;
  }
}

class SpamAssassinReader {
 public:
  explicit SpamAssassinReader(const ListFile& file) : file_(file) {}

  void read_line(std::string_view line, std::size_t number) {
    line = ascii::trim(line.substr(0, line.find('#')));  // Here a comment needs no space before it.
    std::string name = ascii::lower(take_first_word(line));
    std::ranges::replace(name, '-', '_');
    const bool removes = name.starts_with("un");
    const std::size_t prefix = name.starts_with("def_") ? 4 : 0;  // Such a line counts for less.
    const auto kind = kind_of_directive(std::string_view(name).substr(removes ? 2 : prefix));
    if (name == "include") return note(number, "left out the included file " + quoted_text(line));
    if (name == "all_spam_to" || name == "more_spam_to" ||
        (kind == ListKind::allow && name.ends_with("_to"))) {
      return note(number, fmt::format(R"(left out {} {}; spare recipients under "recipients" in the config)",
                                      printable(name), quoted_text(line)));
    }
    if (!kind) return;
    if (name.substr(name.find('_')) != "_from")
      return note(number,
                  fmt::format("left out {} {}, which has no equal here", printable(name), quoted_text(line)));
    for (const std::string_view glob : split(line, " \t")) {
      if (!removes) {
        globs_.emplace(std::pair(*kind, ascii::lower(glob)), number);
      } else if (globs_.erase({*kind, ascii::lower(glob)}) == 0) {
        note(number, fmt::format("left out {} {}, which undoes no line above it", name, quoted_text(glob)));
      }
    }
  }

  ImportedEntries finish() {
    ImportedEntries imported;
    std::map<std::string, ListKind> kinds;
    // The allowed senders come first, and stay allowed.
    for (const auto& [key, number] : globs_) {
      const auto& [kind, glob] = key;
      const auto sender = sender_of_glob(glob);
      if (!sender) {
        note(number, "left out " + quoted_text(glob) + ", which is neither one address nor a whole domain");
      } else if (kinds.emplace(*sender, kind).first->second != kind) {
        note(number, "left out " + quoted_text(glob) + ", since the file also allows " + *sender);
      } else if (const std::string gain = gain_of(kind, glob, *sender); !gain.empty()) {
        note(number, quoted_text(glob) + " now also matches " + gain);
      }
    }
    for (const auto& [sender, kind] : kinds) imported.entries.push_back({sender, "", kind});
    for (const auto& [number, text] : notes_) imported.notes.push_back(place_in(file_, number) + text);
    return imported;
  }

 private:
  void note(std::size_t number, std::string text) { notes_.emplace(number, std::move(text)); }

  // What the entry matches that the file did not. Empty if there is nothing.
  std::string gain_of(ListKind kind, const std::string& glob, const std::string& sender) const {
    if (sender.find('@') != std::string::npos)
      return glob.find('+') == std::string::npos ? "" : sender + " with any other +tag, or none";
    const auto has = [&](const char* prefix) { return globs_.contains({kind, prefix + sender}); };
    if (glob.find("*.") == std::string::npos)
      return has("*@*.") || has("*.") ? "" : "the subdomains of " + sender;
    return has("*@") || sender.find('.') == std::string::npos ? "" : sender + " itself";
  }

  const ListFile& file_;
  std::map<std::pair<ListKind, std::string>, std::size_t> globs_;  ///< Each with its line.
  std::multimap<std::size_t, std::string> notes_;                  ///< By line.
};

}  // namespace

std::vector<std::string> read_senders(const ListFile& file) {
  std::vector<std::string> senders;
  for_each_listed_line(
      file, [&](std::string_view line, std::size_t) { senders.push_back(parse_listed_sender(line)); });
  return senders;
}

std::string line_of(const ListEntry& entry) {
  return fmt::format("{} {}{}{}", name_of(entry.kind), written_sender(entry.sender),
                     entry.user.empty() ? "" : " ", entry.user);
}

std::vector<ListEntry> read_entries(const ListFile& file) {
  std::vector<ListEntry> entries;
  for_each_listed_line(file, [&](std::string_view line, std::size_t) {
    const std::vector<std::string_view> words = split(line, " \t");
    const auto kind = list_kind_named(words.front());
    if (!kind || words.size() < 2 || words.size() > 3) {
      throw Error(Fault::bad_data,
                  R"(expected "allow" or "block", a sender and perhaps a user, not )" + quoted_text(line));
    }
    entries.push_back({parse_listed_sender(words[1]), std::string(words.size() > 2 ? words[2] : ""), *kind});
  });
  return entries;
}

ImportedEntries read_spamassassin(const ListFile& file) {
  SpamAssassinReader reader(file);
  for_each_listed_line(file,
                       [&](std::string_view line, std::size_t number) { reader.read_line(line, number); });
  return reader.finish();
}

}  // namespace thresher
