// The first three bytes pick a line of a sound export, a place in it and a length, and the rest takes that
// place. The import is then refused, or gives a database that can judge, learn and be searched.
// The highest bit of the first byte turns the export into one of format 1, which has to be converted.
#include <unistd.h>

#include <array>
#include <cassert>
#include <cstdint>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <sstream>

#include "core/bytes.hpp"
#include "core/error.hpp"
#include "service/categories/teach.hpp"
#include "service/health/status.hpp"
#include "service/learning/learn.hpp"
#include "service/upkeep/backup.hpp"
#include "storage/checksum.hpp"
#include "storage/export_format.hpp"
#include "storage/migrations/convert.hpp"
#include "storage/model/stored_model.hpp"
#include "storage/tables/history_search.hpp"

namespace thresher {
namespace {

constexpr std::string_view kMessage = "Subject: soup\n\nleek and potato\n";

void learn_message(Transaction& transaction, Label label, const std::string& user) {
  const HashKey key = hash_key(transaction);
  apply_lessons(transaction, key, {lesson_from(read_message(kMessage, key, {}), key, label, user, Time())});
}

// In format 1 a model's head had a summary, which its checksum covered. It began with the numbers of lessons.
void add_old_summary(nlohmann::ordered_json& head) {
  constexpr std::array<std::uint32_t, 2> kTotals{1, 1};
  const std::int64_t key = std::stoll(head["hash_key"].get<std::string>());
  head["summary"] = "0100000001000000";
  head["checksum"] = std::to_string(checksum_of("", checksum_of(bytes_of(kTotals), key)));
}

// An import ignores the columns that format 1 lacks. Lines that it must not have are left blank.
std::vector<std::string> in_format_1(std::vector<std::string> lines) {
  const auto old_tables = tables_of(1);
  std::size_t rows = 0;
  for (std::string& text : lines) {
    auto line = nlohmann::ordered_json::parse(text);
    const std::string table = line.value("table", "");
    if (!table.empty() && std::ranges::count(old_tables, table, &Table::name) == 0) {
      text.clear();
      continue;
    }
    if (!table.empty()) ++rows;
    if (table == "lessons") line["row"]["note"] = "";
    if (table.ends_with("model")) add_old_summary(line["row"]);
    if (line.contains("schema_version")) line["schema_version"] = 1;
    if (line.contains("rows")) line["rows"] = rows;
    text = line.dump();
  }
  return lines;
}

void import_lines(Store& store, const std::vector<std::string>& lines) {
  std::stringstream input;
  for (const std::string& line : lines) input << line << '\n';
  import_from(store, input, "fuzz", Existing::replace);
}

struct Fixture {
  Fixture() {
    auto transaction = store.write();
    learn_message(transaction, Label::spam, "");
    learn_message(transaction, Label::ham, "pat");
    const HashKey key = hash_key(transaction);
    apply_category_lessons(transaction, key,
                           {category_lesson_from(parse_message(kMessage), key, "Food", "", Time())});
    insert_history(transaction,
                   std::array{ScanRecord{.id = ScanId{1}, .totals = {{Topic::text, 1, {{"leek", 1}}}}}});
    add_tallies(transaction, {{tally_key(Time(), Verdict::ham, -1, Label::spam), 1}});
    std::stringstream text;
    write_export(transaction, text);
    for (std::string line; std::getline(text, line);) {
      // Hundreds of buckets are alike, and would draw nearly all mutations.
      const bool is_bucket = line.find("buckets\",\"row") != std::string::npos;
      if (!is_bucket || line.find(R"("number":"0")") != std::string::npos) targets.push_back(lines.size());
      lines.push_back(line);
    }
    transaction.commit();
    old_lines = in_format_1(lines);
    import_lines(store, old_lines);  // If this were refused, no input would reach the conversion.
  }
  ~Fixture() { std::filesystem::remove_all(folder); }

  std::filesystem::path folder = "/dev/shm/thresher-fuzz-" + std::to_string(getpid());
  Store store{folder / "fuzz.db", Access::create};
  std::vector<std::string> lines;
  std::vector<std::string> old_lines;
  std::vector<std::size_t> targets;
};

void import_and_use(Store& store, const std::vector<std::string>& lines) {
  import_lines(store, lines);
  auto transaction = store.write();
  const StoredModel model(transaction);
  judge_message(read_message(kMessage, model.key(), {}), model, {}, {});
  learn_message(transaction, Label::ham, "");
  search_history(transaction, {});
  error_rates(tallies_since(transaction, Time()));
}

}  // namespace
}  // namespace thresher

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace thresher;
  static Fixture fixture;
  if (size < 3) return 0;
  auto lines = data[0] < 128 ? fixture.lines : fixture.old_lines;
  std::string& line = lines[fixture.targets[data[0] % fixture.targets.size()]];
  const std::size_t at = data[1] * line.size() / 256;
  line.replace(at, data[2], reinterpret_cast<const char*>(data + 3), size - 3);
  try {
    import_and_use(fixture.store, lines);
  } catch (const Error& error) {
    assert(error.fault() == Fault::bad_data);
  }
  return 0;
}
