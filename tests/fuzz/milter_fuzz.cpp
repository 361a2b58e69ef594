// Any bytes from a client get whole packets in reply, the same ones however the bytes are cut up, and leave
// nothing behind in the pool.
#include <libmilter/mfapi.h>

#include <algorithm>
#include <cassert>
#include <cstdint>
#include <cstdlib>
#include <filesystem>

#include "core/error.hpp"
#include "daemon/milter/protocol.hpp"

namespace thresher {
namespace {

class FuzzedFilter {
 public:
  FuzzedFilter() {
    Settings settings{.database = std::string(mkdtemp(folder_.data())) + "/fuzz.db", .keep_history = {}};
    settings.milter.skip_networks = {parse_network("198.51.100.0/25")};
    settings.authserv_id = "mx";
    settings.policy.subject_tag = "[SPAM]";
    settings.policy.quarantine_above = 1;
    settings.milter.x_spam = settings.milter.x_spam_level = true;
    filter.emplace(settings);
  }
  ~FuzzedFilter() {
    filter.reset();
    std::filesystem::remove_all(folder_);
  }

  std::optional<Filter> filter;

 private:
  std::string folder_ = std::filesystem::temp_directory_path() / "milter-fuzz-XXXXXX";
};

std::string replies_to(SharedMilterState& shared, std::string_view bytes, std::size_t piece_size) {
  MilterProtocol protocol(shared);
  std::string output;
  try {
    for (std::size_t at = 0; at < bytes.size(); at += piece_size) {
      // A copy, so that ASan sees any use of a piece after its time.
      const std::string copy(bytes.substr(at, piece_size));
      std::string_view piece = copy;
      for (MilterProtocol::Next next{};
           (next = protocol.receive(piece, output)) != MilterProtocol::Next::read;) {
        if (next == MilterProtocol::Next::close) return output;
        protocol.end_message(output);
      }
      assert(piece.empty());
    }
  } catch (const Error& error) {
    assert(error.fault() == Fault::bad_data);
  }
  return output;
}

// Ids differ from scan to scan, so only each reply's kind and size are compared.
std::vector<std::pair<char, std::size_t>> outline_of(std::string_view output) {
  MailPool pool(0);
  PacketDecoder decoder(pool);
  std::vector<std::pair<char, std::size_t>> outline;
  while (const auto packet = decoder.next(output)) outline.emplace_back(packet->command, packet->data.size());
  assert(!decoder.inside_packet());
  return outline;
}

void check_client(std::string_view bytes) {
  static FuzzedFilter fuzzed;
  SharedMilterState shared{.filter = *fuzzed.filter};
  const auto whole = outline_of(replies_to(shared, bytes, bytes.size()));
  assert(whole == outline_of(replies_to(shared, bytes, 1 + bytes.size() % 13)));
  assert(shared.pool.used() == 0 && shared.connections == 0 && shared.messages_in_flight == 0);
}

// Mutations seldom keep lengths right, so the input is also read as a packet a line, with | for NUL.
std::string framed(std::string_view lines) {
  std::string bytes;
  append_packet(
      bytes, SMFIC_OPTNEG,
      milter_number(SMFI_PROT_VERSION) + milter_number(SMFI_CURR_ACTS) + milter_number(SMFI_CURR_PROT));
  while (!lines.empty()) {
    std::string line(lines.substr(0, lines.find('\n')));
    lines.remove_prefix(std::min(line.size() + 1, lines.size()));
    std::ranges::replace(line, '|', '\0');
    if (!line.empty()) append_packet(bytes, line.front(), line.substr(1));
  }
  return bytes;
}

}  // namespace
}  // namespace thresher

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  thresher::check_client(bytes);
  thresher::check_client(thresher::framed(bytes));
  return 0;
}
