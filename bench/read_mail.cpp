// Measures and inspects the reading of mail, apart from the rest of the filter. See bench/README.md.
#include <fmt/core.h>

#include <map>
#include <nlohmann/json.hpp>

#include "bench/cpu_time.hpp"
#include "core/error.hpp"
#include "core/mail/digest.hpp"
#include "core/text/words.hpp"
#include "mailbox/reader.hpp"

namespace thresher {
namespace {

constexpr std::size_t kWordsUsed = 1000;

std::size_t split_words(std::string_view text) {
  WordSplitter words(text);
  std::size_t count = 0;
  while (count < kWordsUsed && words.next()) ++count;
  return count;
}

// The best of as many rounds as fit in a second.
void print_time(const std::vector<MailItem>& items) {
  double best = INFINITY;
  std::size_t words = 0;
  for (const double first = cpu_microseconds(); cpu_microseconds() - first < 1e6;) {
    const double start = cpu_microseconds();
    words = 0;
    for (const MailItem& item : items) {
      const Message message = parse_message(item.bytes);
      digest_of(message, HashKey{});
      words += split_words(message.text);
    }
    best = std::min(best, cpu_microseconds() - start);
  }
  fmt::print("{} messages, {} words and {:.1f} us of CPU each\n", items.size(), words / items.size(),
             best / items.size());
}

std::string with_crlf(std::string_view bytes) {
  std::string converted;
  for (const char c : bytes) {
    if (c == '\n' && !converted.ends_with('\r')) converted += '\r';
    converted += c;
  }
  return converted;
}

// Lists messages that share a digest, and messages that read differently when stored differently.
bool print_identity(const std::vector<MailItem>& items) {
  std::map<Digest, std::string> seen;
  bool stable = true;
  for (const MailItem& item : items) {
    const Message message = parse_message(item.bytes);
    const auto [first, added] = seen.emplace(digest_of(message, HashKey{}), item.path);
    if (!added) fmt::print("same digest: {} {}\n", first->second, item.path);
    if (parse_message(with_crlf(item.bytes + "\n\n")) != message) {
      fmt::print("differs with CRLF: {}\n", item.path);
      stable = false;
    }
  }
  fmt::print("{} messages, {} digests\n", items.size(), seen.size());
  return stable;
}

void print_json(const MailItem& item) {
  const Message message = parse_message(item.bytes);
  nlohmann::json json{{"path", item.path},
                      {"subject", message.header("subject")},
                      {"sender", sender_address(message)},
                      {"text", message.text},
                      {"hidden_text", message.hidden_text},
                      {"other_text", message.other_text},
                      {"defects", nlohmann::json::array()}};
  for (const Part& part : message.parts)
    json["parts"].push_back({{"type", part.type}, {"file_name", part.file_name}});
  for (const Defect defect : message.defects) json["defects"].push_back(name_of(defect));
  fmt::print("{}\n", json.dump());
}

int run(std::string_view mode, const std::vector<std::string>& paths) {
  std::vector<MailItem> items;
  std::size_t count = 0;
  read_mail(paths, [&](MailItem item) {
    if (!item.problem.empty()) return fmt::print(stderr, "{}: {}\n", item.path, item.problem);
    ++count;
    if (mode == "json") return print_json(item);
    items.push_back(std::move(item));
  });
  if (count == 0) throw Error(Fault::no_input, "no mail");
  if (mode == "time") print_time(items);
  return mode == "identity" && !print_identity(items) ? 1 : 0;
}

}  // namespace
}  // namespace thresher

int main(int argc, char** argv) try {
  const std::string_view mode = argc > 2 ? argv[1] : "";
  if (mode != "time" && mode != "identity" && mode != "json") {
    throw thresher::Error(thresher::Fault::usage, "usage: bench_read_mail time|identity|json PATH...");
  }
  return thresher::run(mode, {argv + 2, argv + argc});
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
