// The first three bytes pick a line of a sound export, a place in it and a length, and the rest takes that
// place. The import is then refused, or gives a database that can judge and learn.
#include <unistd.h>

#include <algorithm>
#include <cassert>
#include <cstdint>
#include <filesystem>
#include <sstream>

#include "core/error.hpp"
#include "service/learn.hpp"
#include "service/transfer.hpp"
#include "storage/export_format.hpp"
#include "storage/tables/model.hpp"

namespace thresher {
namespace {

constexpr std::string_view kMessage = "Subject: soup\n\nleek and potato\n";

void learn_message(Transaction& transaction, Label label, const std::string& user) {
  const HashKey key = hash_key(transaction);
  apply_lessons(transaction, key, {lesson_from(read_message(kMessage, key, {}), key, label, user, Time())});
}

struct Fixture {
  Fixture() {
    auto transaction = store.write();
    learn_message(transaction, Label::spam, "");
    learn_message(transaction, Label::ham, "pat");
    std::stringstream text;
    write_export(transaction, text);
    for (std::string line; std::getline(text, line);) lines.push_back(line);
  }
  ~Fixture() { std::filesystem::remove_all(folder); }

  std::filesystem::path folder = "/dev/shm/thresher-fuzz-" + std::to_string(getpid());
  Store store{folder / "fuzz.db", Access::create};
  std::vector<std::string> lines;
};

void import_and_use(Store& store, const std::string& text) {
  std::istringstream input(text);
  import_from(store, input, "fuzz", Existing::replace);
  auto transaction = store.write();
  const StoredModel model(transaction);
  assess(read_message(kMessage, model.key(), {}), model, model.summary(), {});
  learn_message(transaction, Label::ham, "");
}

}  // namespace
}  // namespace thresher

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace thresher;
  static Fixture fixture;
  if (size < 3) return 0;
  auto lines = fixture.lines;
  std::string& line = lines[data[0] % lines.size()];
  const std::size_t at = data[1] * line.size() / 256;
  line.replace(at, data[2], reinterpret_cast<const char*>(data + 3), size - 3);
  std::string text;
  for (const std::string& each : lines) text += each + '\n';
  try {
    import_and_use(fixture.store, text);
  } catch (const Error& error) {
    assert(error.fault() == Fault::bad_data);
  }
  return 0;
}
