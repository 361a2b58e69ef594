#include <fmt/core.h>

#include <algorithm>

#include "cli/inputs.hpp"
#include "cli/output.hpp"
#include "config/quantity.hpp"
#include "core/error.hpp"
#include "core/similarity/passages.hpp"
#include "core/text/own_text.hpp"
#include "core/text/percent.hpp"
#include "core/text/printable.hpp"
#include "service/history/search.hpp"
#include "service/json.hpp"

namespace thresher {
namespace {

constexpr std::size_t kSimilarListed = 20;

struct SimilarFile {
  std::string path;
  SharedText shared;
};

std::vector<SimilarFile> similar_files(const Message& message, std::span<const std::string> paths,
                                       std::size_t limit) {
  const PassageFinder finder(own_text(message.text, kMostComparedBytes));
  if (!finder.has_enough_words()) {
    throw Error(Fault::bad_data,
                fmt::format("the message has fewer than {} words of its own", kFewestPassageWords));
  }
  std::vector<SimilarFile> files;
  const auto keep_best = [&] {
    std::ranges::stable_sort(files, std::greater(),
                             [](const SimilarFile& file) { return file.shared.share; });
    files.resize(std::min(files.size(), limit));
  };
  Inputs inputs("Comparing");
  inputs.for_each(paths, [&](MailItem& item) -> Finish {
    const std::string text = own_text(parse_message(item.bytes).text, kMostComparedBytes);
    return [&, file = SimilarFile{item.path, finder.shared_with(text)}]() mutable {
      if (!file.shared.passages.empty()) files.push_back(std::move(file));
      if (files.size() == 2 * limit) keep_best();
    };
  });
  inputs.report();
  keep_best();
  return files;
}

void print_similar(const SimilarFile& file, bool as_json) {
  constexpr std::size_t kPassagesShown = 10;
  constexpr std::size_t kPassageBytesShown = 300;
  const auto& [share, share_of_other, passages] = file.shared;
  if (as_json) {
    return print_json(
        {{"path", file.path}, {"share", share}, {"share_of_other", share_of_other}, {"passages", passages}});
  }
  print_line("{:>4}  {} ({} of that one)", format_percent(share), file.path, format_percent(share_of_other));
  for (const std::string& passage : std::span(passages).first(std::min(passages.size(), kPassagesShown))) {
    print_line("      \"{}{}\"", first_bytes(passage, kPassageBytesShown),
               passage.size() > kPassageBytesShown ? "..." : "");
  }
  if (passages.size() > kPassagesShown)
    print_line("      and " + counted(passages.size() - kPassagesShown, "more passage"));
}

void print_similar(const SimilarScan& found, bool as_json) {
  const auto& [scan, share] = found;
  if (as_json) {
    Json json = json_of(scan);
    json["share"] = share;
    return print_json(json);
  }
  print_line("{:>4}  {}  {}  {:6} {}  {}", format_percent(share), format_moment(time_of(scan.id)),
             to_string(scan.id), name_of(scan.verdict), scan.sender, scan.subject);
}

void run_similar(const Invocation& invocation) {
  const Settings settings = invocation.settings();
  const std::size_t limit = invocation.count("--limit", kSimilarListed);
  const std::span paths(invocation.values("PATH"));
  const Message message = only_message(paths[0]);
  const auto print_all = [&](const auto& matches) {
    for (const auto& match : matches) print_similar(match, invocation.has("--json"));
    if (matches.empty()) print_problem("no message shares text with it");
  };
  if (paths.size() > 1) {
    print_all(similar_files(message, paths.subspan(1), limit));
  } else {
    Store store(settings.database, Access::existing);
    print_all(similar_scans(store, message, limit));
  }
}

}  // namespace

Command similar_command() {
  using enum Option::Takes;
  return {
      .name = "similar",
      .summary = "Find mail that shares text with a message",
      .details =
          "With one path, searches history and estimates how much each message shares. With more, compares "
          "the first with the others and shows the shared passages. Quoted text, signatures and list "
          "footers do not count.",
      .options = {{"--limit", "N", one, "At most this many; 20 by default"},
                  kJsonOption,
                  {"PATH", "", many, "One message, then any mail or text files to compare it with", true}},
      .examples = {{"similar phish.eml", "See who else got it."},
                   {"similar essay.eml ~/Maildir", "Show the passages that it shares with stored mail."}},
      .run = run_similar};
}

}  // namespace thresher
