#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "core/error.hpp"
#include "core/lists/list_files.hpp"
#include "core/policy/address_pattern.hpp"
#include "core/text/ascii.hpp"
#include "platform/descriptor.hpp"
#include "service/lists/edit.hpp"

namespace thresher {
namespace {

constexpr Option kListUserOption{"--user", "USER", Option::Takes::one,
                                 "This user's list, in place of the site's"};
constexpr Option kSendersFileOption{"--file", "FILE", Option::Takes::one,
                                    "A file with a sender on each line, or - for standard input"};
constexpr Option kSendersOption{"SENDER", "", Option::Takes::many,
                                "An address, or a domain with its subdomains"};

ListFile read_list_file(const std::string& path) {
  constexpr std::size_t kLargestFile = std::size_t{64} << 20;
  ListFile file{.name = path == "-" ? "standard input" : path};
  const Descriptor input(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!input) throw system_failure("cannot read " + file.name, errno);
  std::array<char, 1 << 16> buffer{};
  while (const ssize_t count = read(input.get(), buffer.data(), buffer.size())) {
    if (count < 0) throw system_failure("cannot read " + file.name, errno);
    file.text.append(buffer.data(), count);
    if (file.text.size() > kLargestFile) throw Error(Fault::bad_data, file.name + " is larger than 64 MB");
  }
  return file;
}

// Empty for the site. A script's empty variable must not change the site's list.
std::string list_user_given(const Invocation& invocation) {
  const auto user = invocation.value("--user");
  if (user && ascii::trim(*user).empty()) throw Error(Fault::usage, "--user: the name is empty");
  return user.value_or("");
}

std::vector<std::string> senders_given(const Invocation& invocation) {
  const auto file = invocation.value("--file");
  if (!file && !invocation.has("SENDER")) throw Error(Fault::usage, "name a SENDER, or a --file of them");
  std::vector<std::string> senders = file ? read_senders(read_list_file(*file)) : std::vector<std::string>();
  for (const std::string& text : invocation.values("SENDER")) senders.push_back(parse_listed_sender(text));
  return senders;
}

std::string counted_entries(std::size_t count) {
  return fmt::format("{} {}", count, count == 1 ? "entry" : "entries");
}

// The entries that name no user are those of --user.
void add_and_report(const Invocation& invocation, ImportedEntries given) {
  const std::string user = list_user_given(invocation);
  for (ListEntry& entry : given.entries) {
    if (entry.user.empty()) entry.user = user;
  }
  const Settings settings = invocation.settings();
  Store store(settings.database, Access::create);
  ListChanges changes = add_to_lists(store, settings, given.entries);
  changes.notes.insert(changes.notes.begin(), given.notes.begin(), given.notes.end());
  if (invocation.has("--json")) return print_json(json_of(changes));
  for (const std::string& note : changes.notes) print_problem(note);
  std::string report = "Added " + counted_entries(changes.added);
  if (changes.replaced > 0) report += fmt::format("; moved {} from the other list", changes.replaced);
  if (changes.known > 0) report += fmt::format("; had {} already", changes.known);
  print_line(report + ".");
}

template <ListKind kKind>
void run_listing(const Invocation& invocation) {
  ImportedEntries given;
  for (std::string& sender : senders_given(invocation))
    given.entries.push_back({std::move(sender), "", kKind});
  add_and_report(invocation, std::move(given));
}

void run_unlist(const Invocation& invocation) {
  const std::vector<std::string> senders = senders_given(invocation);
  const Settings settings = invocation.settings();
  Store store(settings.database, Access::existing);
  print_line("Removed {}.",
             counted_entries(remove_from_lists(store, settings, senders, list_user_given(invocation))));
}

void print_lists(const Invocation& invocation) {
  ListQuery query;
  if (invocation.has("--user") || invocation.has("--site")) query.user = list_user_given(invocation);
  if (const auto sender = invocation.value("SENDER")) query.sender = parse_address_pattern(*sender);
  const Settings settings = invocation.settings();
  Store store(settings.database, Access::existing);
  for (const ListEntry& entry : show_lists(store, settings, query))
    invocation.has("--json") ? print_json(json_of(entry)) : print_line(line_of(entry));
}

void run_lists(const Invocation& invocation) {
  const auto own = invocation.value("--import");
  const auto foreign = invocation.value("--import-spamassassin");
  if (invocation.has("--site") && invocation.has("--user"))
    throw Error(Fault::usage, "--site and --user do not go together");
  if (!own && !foreign) return print_lists(invocation);
  if ((own && foreign) || invocation.has("SENDER") || invocation.has("--site"))
    throw Error(Fault::usage, "import one file, without a SENDER or --site");
  add_and_report(invocation, own ? ImportedEntries{read_entries(read_list_file(*own))}
                                 : read_spamassassin(read_list_file(*foreign)));
}

}  // namespace

Command allow_command() {
  return {
      .name = "allow",
      .summary = "Never mark a sender's mail",
      .details =
          "The entry is matched against the address in From, and replaces a block of the same sender. The "
          "most specific entry wins. Mail that is shown to be forged is judged as usual, and so is mail "
          "from our own domains without proof of its sender. A bad entry changes nothing, and exits 65.",
      .options = {kListUserOption, kSendersFileOption, kJsonOption, kSendersOption},
      .examples = {{"allow customer.example", "Allow a domain and its subdomains for everybody."},
                   {"allow --user pat@example.org news@shop.example", "Allow one address for one user."}},
      .run = run_listing<ListKind::allow>};
}

Command block_command() {
  return {.name = "block",
          .summary = "Treat a sender's mail as spam",
          .details =
              "Blocked mail is refused if rejection is on, held if quarantine is, and otherwise marked. Mail "
              "for several recipients is blocked only if it is for each of them. Entries are matched as for "
              "`allow`.",
          .options = {kListUserOption, kSendersFileOption, kJsonOption, kSendersOption},
          .examples = {{"block offers@shop.example", "Block one address for everybody."},
                       {"block --file senders.txt", "Block every sender in a file."}},
          .run = run_listing<ListKind::block>};
}

Command unlist_command() {
  return {.name = "unlist",
          .summary = "Remove allowed or blocked senders",
          .details = "If one of the senders has no entry, it changes nothing and exits 66.",
          .options = {kListUserOption, kSendersFileOption, kSendersOption},
          .examples = {{"unlist customer.example", "Remove the site's entry for a domain."}},
          .run = run_unlist};
}

Command lists_command() {
  using enum Option::Takes;
  return {
      .name = "lists",
      .summary = "Show or import allowed and blocked senders",
      .details =
          "Prints a line for each entry: allow or block, the sender, and the user unless it is the site's. "
          "An import adds to the lists. From SpamAssassin it takes welcomelist_from, whitelist_from, "
          "blocklist_from and blacklist_from, and names each pattern that it leaves out or widens.",
      .options = {kListUserOption,
                  {"--site", "", nothing, "Show only the site's entries"},
                  {"--import", "FILE", one, "Add lines as this command prints them; - is standard input"},
                  {"--import-spamassassin", "FILE", one, "Add the senders in a local.cf or user_prefs"},
                  kJsonOption,
                  {"SENDER", "", one, "Show only the entries that match this address or domain"}},
      .examples = {{"lists billing@customer.example", "Show every entry that matches an address."},
                   {"lists --import-spamassassin /etc/spamassassin/local.cf",
                    "Take over SpamAssassin's lists for the site."}},
      .run = run_lists};
}

}  // namespace thresher
