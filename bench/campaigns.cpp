// Measures the grouping of near-copies, and what it and the language cost a scan. See bench/README.md.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <random>

#include "bench/cpu_time.hpp"
#include "core/error.hpp"
#include "core/language/language.hpp"
#include "core/similarity/sketch.hpp"
#include "core/text/ascii.hpp"
#include "core/text/own_text.hpp"
#include "mailbox/reader.hpp"
#include "service/history/campaigns.hpp"
#include "service/history/search.hpp"

namespace thresher {
namespace {

constexpr HashKey kKey{1};
constexpr double kChangedShare = 0.05;

std::optional<Sketch> sketch_text(std::string_view text) {
  return sketch_of(own_text(text, kSketchedBytes), kKey);
}

// Replaces each word with the chance `share`, and keeps the layout.
std::string with_changed_words(std::string_view text, double share, std::mt19937_64& chance) {
  std::string changed;
  while (!text.empty()) {
    const std::size_t start =
        ascii::skip(text, 0, [](char c) { return !ascii::is_alnum(c) && !ascii::is_8bit(c); });
    const std::size_t end = ascii::skip(text, start, [](char c) { return !ascii::is_blank(c); });
    const bool change = end > start && std::bernoulli_distribution(share)(chance);
    changed += change ? fmt::format("{}w{}", text.substr(0, start), chance() % 100'000)
                      : std::string(text.substr(0, end));
    text.remove_prefix(end);
  }
  return changed;
}

void print_share(std::string_view what, double part, double whole) {
  fmt::print("{}: {:.4g}% ({} of {})\n", what, 100 * part / whole, part, whole);
}

void measure_copies(std::span<const Message> messages, std::vector<Sketch> sketches) {
  std::mt19937_64 chance(1);
  const std::size_t originals = sketches.size();
  for (const Message& message : messages) {
    sketches.push_back(
        sketch_text(with_changed_words(message.text, kChangedShare, chance)).value_or(Sketch{}));
  }
  const auto leaders = cluster(sketches);
  double grouped = 0;
  double similar = 0;
  for (std::size_t i = 0; i < originals; ++i) {
    grouped += leaders[i] == leaders[originals + i] ? 1 : 0;
    similar += resemblance(sketches[i], sketches[originals + i]) >= kLeastResemblance ? 1 : 0;
  }
  print_share("changed copies in their original's campaign", grouped, originals);
  print_share("changed copies that `similar` finds", similar, originals);
}

// Counts every joined pair, so real copies among the mail count against it.
void measure_joined(std::string_view what, std::span<const Sketch> sketches) {
  std::map<std::size_t, double> sizes;
  double joined = 0;
  for (const std::size_t leader : cluster(sketches)) joined += sizes[leader]++;
  const std::size_t pairs = sketches.size() * (sketches.size() - 1) / 2;
  print_share(what, joined, pairs);
}

void measure_lists(std::span<const Message> messages, std::span<const Sketch> sketches) {
  const auto leaders = cluster(sketches);
  std::map<std::string_view, double> posts;
  std::map<std::pair<std::string_view, std::size_t>, double> copies;
  double pairs = 0;
  double joined = 0;
  for (std::size_t i = 0; i < messages.size(); ++i) {
    const std::string_view list = messages[i].header("list-id");
    if (list.empty()) continue;
    pairs += posts[list]++;
    joined += copies[{list, leaders[i]}]++;
  }
  if (pairs > 0) print_share("pairs joined within one mailing list", joined, pairs);
}

// In microseconds, of five tries.
double least_time(const std::function<void()>& work) {
  double best = INFINITY;
  for (int round = 0; round < 5; ++round) {
    const double start = cpu_microseconds();
    work();
    best = std::min(best, cpu_microseconds() - start);
  }
  return best;
}

void measure_cost(std::span<const Message> messages) {
  const auto print_best = [&](std::string_view what, auto work) {
    const double best = least_time([&] {
      for (const Message& message : messages) work(own_text(message.text, kSketchedBytes));
    });
    fmt::print("{}: {:.1f} us a message\n", what, best / messages.size());
  };
  print_best("own text", [](const std::string&) {});
  print_best("own text and sketch", [](const std::string& text) { sketch_of(text, kKey); });
  print_best("own text, sketch and language", [](const std::string& text) {
    sketch_of(text, kKey);
    identify_language(text);
  });
}

// Half of the history is near-copies, and half is too far changed to be in any campaign.
void measure_growth(std::span<const Message> messages, const std::filesystem::path& database) {
  std::mt19937_64 chance(2);
  Store store(database, Access::create);
  std::int64_t rows = 0;
  for (const std::int64_t size : {10'000, 100'000}) {
    auto transaction = store.write();
    for (; rows < size; ++rows) {
      const std::string text = own_text(messages[chance() % messages.size()].text, kSketchedBytes);
      const ScanRecord record{
          .id = ScanId{rows},
          .sketch = sketch_text(with_changed_words(text, rows % 2 == 0 ? kChangedShare : 0.5, chance))};
      insert_history(transaction, {&record, 1});
    }
    transaction.commit();
    const double time = least_time([&] { list_campaigns(store, {}); });
    fmt::print("campaigns of {} messages: {:.0f} ms\n", size, time / 1000);
  }
}

void run(const std::vector<std::string>& paths) {
  std::vector<Message> all;
  read_mail(paths, [&](const MailItem& item) { all.push_back(parse_message(item.bytes)); });
  std::vector<Message> messages;
  std::vector<Sketch> sketches;
  for (const Message& message : all) {
    if (const auto sketch = sketch_text(message.text)) {
      messages.push_back(message);
      sketches.push_back(*sketch);
    }
  }
  if (messages.size() < 2) throw Error(Fault::usage, "usage: bench_campaigns PATH...");
  print_share("messages with enough words of their own", messages.size(), all.size());
  measure_copies(messages, sketches);
  measure_joined("pairs joined", sketches);
  measure_lists(messages, sketches);
  measure_cost(all);
  const auto folder = std::filesystem::temp_directory_path() / fmt::format("bench-campaigns-{}", getpid());
  if (!std::filesystem::create_directory(folder))
    throw Error(Fault::cannot_create, folder.string() + " exists");
  measure_growth(messages, folder / "history.db");
  std::filesystem::remove_all(folder);
}

}  // namespace
}  // namespace thresher

int main(int argc, char** argv) try {
  thresher::run({argv + 1, argv + argc});
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
