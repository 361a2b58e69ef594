#include <cstdint>

#include "core/error.hpp"
#include "mailbox/imap/response.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace thresher;
  constexpr std::size_t kChunk = 13;
  std::string_view wire(reinterpret_cast<const char*>(data), size);
  ImapReader reader([&](std::string& bytes) {
    if (wire.empty()) throw Error(Fault::unavailable, "closed");
    bytes += wire.substr(0, kChunk);
    wire.remove_prefix(std::min(kChunk, wire.size()));
  });
  try {
    while (true) {
      const ImapResponse response = reader.next();
      response.number_of("uid");
      response.list_at(response.value_of("flags").value_or(2));
    }
  } catch (const Error&) {
    return 0;
  }
}
