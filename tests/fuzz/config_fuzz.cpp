// Any config file or alias map gives settings, or an Error that names the file.
#include <cassert>
#include <cstdint>

#include "config/load.hpp"
#include "core/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace thresher;
  const std::string text(reinterpret_cast<const char*>(data), size);
  try {
    const Settings settings = parse_settings(text, "/fuzz.yaml");
    assert(settings.thresholds.bad >= 1 && settings.thresholds.good >= 1);
  } catch (const Error& error) {
    assert(std::string_view(error.what()).starts_with("/fuzz.yaml:"));
  }
  try {
    Identities(text).user_of("pat+tag@example.org");
  } catch (const Error& error) {
    assert(std::string_view(error.what()).find("line") != std::string_view::npos);
  }
  return 0;
}
