// Any list file or SpamAssassin config gives entries that can be written and read back, or an Error that
// names the file.
#include <cassert>
#include <cstdint>

#include "core/error.hpp"
#include "core/lists/list_files.hpp"

namespace thresher {
namespace {

void check_list_reader(const auto& read) {
  std::vector<ListEntry> entries;
  try {
    entries = read();
  } catch (const Error& error) {
    assert(std::string_view(error.what()).starts_with("fuzz"));
  }
  for (ListEntry& entry : entries) {
    entry.user.clear();  // It is not canonical yet.
    assert(read_entries({"written", line_of(entry)}) == std::vector{entry});
  }
}

}  // namespace
}  // namespace thresher

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace thresher;
  const ListFile file{"fuzz", std::string(reinterpret_cast<const char*>(data), size)};
  check_list_reader([&] { return read_entries(file); });
  check_list_reader([&] { return read_spamassassin(file).entries; });
  check_list_reader([&] {
    std::vector<ListEntry> entries;
    for (const std::string& sender : read_senders(file)) entries.push_back({sender});
    return entries;
  });
  return 0;
}
