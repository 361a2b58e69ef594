// Times searches of a history of a million made-up messages, and what keeping them searchable costs.
// Usage: bench_search DATABASE, which is a new file or the URL of an empty PostgreSQL database.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <random>

#include "bench/cpu_time.hpp"
#include "core/error.hpp"
#include "core/search/search_text.hpp"
#include "platform/clock.hpp"
#include "storage/tables/history_search.hpp"

namespace thresher {
namespace {

constexpr int kRows = 1'000'000;
constexpr int kRowsAtOnce = 1000;

std::string made_up_words(std::mt19937_64& chance, int count) {
  constexpr std::string_view kLetters = "eeeetttaaaooiinnsshhrrdlcumwfgypbvk";
  std::string text;
  for (int word = 0; word < count; ++word) {
    if (word > 0) text += ' ';
    for (auto length = 3 + chance() % 7; length > 0; --length) text += kLetters[chance() % kLetters.size()];
  }
  return text;
}

// A tenth are in Russian, a third come from a list, and a fifth go to an alias. None is unsure.
ScanRecord made_up_scan(std::mt19937_64& chance, int number, Time start) {
  const auto word = [&] { return made_up_words(chance, 1); };
  const std::string domain = word() + ".example.com";
  Digest digest{};
  for (char& byte : digest) byte = static_cast<char>(chance());
  return {
      .id = make_scan_id(start + std::chrono::seconds(number), 0),
      .digest = digest,
      .queue_id = fmt::format("{:010X}", number),
      .sender = word() + '@' + domain,
      .sender_name = made_up_words(chance, 2),
      .envelope_sender = number % 3 == 0 ? fmt::format("bounce-{}@lists.{}", number, domain) : "",
      .recipients = word() + "@example.org",
      .addressed_to = number % 5 == 0 ? word() + "@example.org" : "",
      .client = fmt::format("198.51.{}.{}", chance() % 256, chance() % 256),
      .message_id = hash_of_message_id(fmt::format("<{}@example.com>", number)),
      .subject = number % 10 == 0 ? "Счёт на оплату " + made_up_words(chance, 3) : made_up_words(chance, 7),
      .verdict = number % 4 == 0 ? Verdict::spam : Verdict::ham};
}

void fill(Store& store) {
  std::mt19937_64 chance(1);
  const Time start = now() - std::chrono::seconds(kRows);
  double spent = 0;
  for (int number = 0; number < kRows;) {
    std::vector<ScanRecord> scans(kRowsAtOnce);
    for (ScanRecord& scan : scans) scan = made_up_scan(chance, number++, start);
    const double before = cpu_microseconds();
    auto transaction = store.append();
    insert_history(transaction, scans);
    transaction.commit();
    spent += cpu_microseconds() - before;
  }
  auto transaction = store.write();
  transaction.run("ANALYZE");  // As PostgreSQL does by itself within a minute.
  const auto searched = transaction.integer("SELECT SUM(length(searched)) FROM history_search");
  transaction.commit();
  fmt::print(
      "Without features and reasons, a row takes {:.1f} us of CPU and {} bytes, {} of them searched.\n",
      spent / kRows, store.used_bytes() / kRows, searched / kRows);
}

// That of the connection's process, without its parallel workers, if the server is on this host.
double server_cpu_milliseconds(Transaction& transaction, const std::string& database) {
  double nanoseconds = 0;
  if (database.starts_with("postgres")) {
    std::ifstream(fmt::format("/proc/{}/schedstat", transaction.integer("SELECT pg_backend_pid()"))) >>
        nanoseconds;
  }
  return nanoseconds / 1e6;
}

// The best of five, each on a new connection, as the web server makes one.
void time_search(const std::string& database, std::string_view what, const HistoryQuery& query) {
  using Milliseconds = std::chrono::duration<double, std::milli>;
  double cpu = 1e9;
  Milliseconds passed{1e9};
  HistoryPage page;
  for (int round = 0; round < 5; ++round) {
    const auto start = std::chrono::steady_clock::now();
    const double cpu_at_start = cpu_microseconds();
    Store store(database, Access::existing);
    auto transaction = store.read();
    page = search_history(transaction, query);
    cpu = std::min(
        cpu, (cpu_microseconds() - cpu_at_start) / 1000 + server_cpu_milliseconds(transaction, database));
    passed = std::min<Milliseconds>(passed, std::chrono::steady_clock::now() - start);
  }
  fmt::print("| {} | {} | {} | {:.0f} | {:.0f} |\n", what, page.scans.size(), page.hidden, cpu,
             passed.count());
}

void run(const std::string& database) {
  Store store(database, Access::create);
  if (auto transaction = store.read(); count_history(transaction) > 0) {
    fmt::print("The history that is there is searched.\n");
  } else {
    transaction.commit();
    fill(store);
  }
  std::mt19937_64 chance(2);
  fmt::print("| Search | Shown | Hidden | CPU, ms | Time, ms |\n|---|---|---|---|---|\n");
  for (const auto& [what, query] : std::vector<std::pair<std::string_view, HistoryQuery>>{
           {"First page", {}},
           {"Queue id", {.text = "000000002a:"}},
           {"The oldest Message-ID", {.text = "<0@example.com>"}},
           {"A word in none", {.text = "nothingness"}},
           {"One letter in none", {.text = "z"}},
           {"Two letters in none", {.text = "ez"}},
           {"Three letters in none", {.text = "eez"}},
           {"Russian in none", {.text = "счетчик"}},
           {"One letter in all", {.text = "e"}},
           {"Two words in none", {.text = "quarterly invoice"}},
           {"Four words in all and one in none", {.text = "example.org example.com 198.51 org zz"}},
           {"A long subject in none", {.text = made_up_words(chance, 60)}},
           {"A verdict that none has", {.verdict = Verdict::unsure}},
           {"A word in all, hidden by the verdict", {.text = "example", .verdict = Verdict::unsure}},
           {"A word in none, with a verdict", {.text = "nothingness", .verdict = Verdict::spam}},
           {"A rare word, with a verdict", {.text = "seat", .verdict = Verdict::spam}}}) {
    time_search(database, what, query);
  }
}

}  // namespace
}  // namespace thresher

int main(int argc, char** argv) try {
  if (argc != 2) throw thresher::Error(thresher::Fault::usage, "usage: bench_search DATABASE");
  thresher::run(argv[1]);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
