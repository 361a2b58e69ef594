#include <fmt/core.h>
#include <libmilter/mfapi.h>

#include "cli/doctor/checks.hpp"
#include "core/error.hpp"
#include "core/feedback/delivery.hpp"
#include "daemon/milter/packet.hpp"
#include "daemon/socket.hpp"
#include "service/scanning/scan.hpp"

namespace thresher {
namespace {

using namespace std::string_literals;

constexpr std::chrono::seconds kMilterTimeout{10};
constexpr std::size_t kLongestMilterAnswer = 64 << 10;

// The client's address is unknown, so that milter.skip_networks cannot exempt it.
std::string test_conversation() {
  std::string packets;
  append_packet(
      packets, SMFIC_OPTNEG,
      milter_number(SMFI_PROT_VERSION) + milter_number(SMFI_CURR_ACTS) + milter_number(SMFI_CURR_PROT));
  append_packet(packets, SMFIC_CONNECT, "localhost\0"s + SMFIA_UNKNOWN);
  const std::string address = fmt::format("<{}>", kDoctorsAddress) + '\0';
  append_packet(packets, SMFIC_MAIL, address);
  append_packet(packets, SMFIC_RCPT, address);
  append_packet(packets, SMFIC_HEADER, "Subject\0Test message from thresher doctor\0"s);
  append_packet(packets, SMFIC_BODY, std::string(kGtube) + "\r\n");
  append_packet(packets, SMFIC_BODYEOB);
  append_packet(packets, SMFIC_QUIT);
  return packets;
}

std::string answers_to_test(const SocketAddress& address) {
  const Descriptor socket = connect_to(address, kMilterTimeout);
  send_all(socket, test_conversation());
  std::string answers;
  for (std::string piece; answers.size() < kLongestMilterAnswer && !(piece = receive_some(socket)).empty();) {
    answers += piece;
  }
  return answers;
}

bool treats_as_spam(std::string_view answers, bool is_trial) {
  const std::string stamp = "X-Thresher\0"s.append(is_trial ? kTrialStamp : "").append("spam");
  while (!answers.empty()) {
    const std::uint32_t size = take_number(answers);
    const std::string_view packet = answers.substr(0, size);
    answers.remove_prefix(packet.size());
    if (packet.starts_with(SMFIR_REPLYCODE) || packet.starts_with(SMFIR_QUARANTINE)) return true;
    if (packet.starts_with(SMFIR_INSHEADER) && packet.find(stamp) != std::string_view::npos) return true;
  }
  return false;
}

}  // namespace

Findings check_milter(const Installation& installation) {
  if (installation.daemon.is_null()) return {};
  try {
    if (treats_as_spam(answers_to_test(installation.milter_address()), installation.is_in_trial())) {
      return {{"milter", Severity::ok,
               fmt::format("the test message was {}; it counts as one spam in history and statistics",
                           installation.is_in_trial() ? "recognised" : "marked")}};
    }
    return {{"milter",
             Severity::fault,
             "the test message passed unjudged",
             {kShowDaemonLog + "  # It gives the cause; mend the database first."s}}};
  } catch (const Error& error) {
    return {{"milter",
             Severity::fault,
             fmt::format("the test message got no answer: {}", error.what()),
             {kRestartDaemon}}};
  }
}

}  // namespace thresher
