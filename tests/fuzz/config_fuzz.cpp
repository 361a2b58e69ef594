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
    assert(settings.policy.thresholds.bad >= 1 && settings.policy.thresholds.good >= 1);
  } catch (const Error& error) {
    assert(std::string_view(error.what()).starts_with("/fuzz.yaml:"));
  }
  try {
    Identities(text).user_of("pat+tag@example.org", {});
  } catch (const Error& error) {
    const std::string_view cause = error.what();
    assert(cause.starts_with("line ") || cause.starts_with("it is not UTF-8"));
  }
  return 0;
}
