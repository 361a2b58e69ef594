#include "daemon/milter/protocol.hpp"

#include <fmt/core.h>
#include <libmilter/mfapi.h>

#include "core/error.hpp"

namespace thresher {
namespace {

constexpr std::uint32_t kOldestProtocol = 2;
constexpr std::size_t kLongestLogin = 320;
constexpr std::size_t kLongestQueueId = 255;

std::string terminated(std::string_view text) {
  return std::string(text) + '\0';
}

// After the host's name come a letter for the kind of address, two bytes of port, and the address.
std::string_view client_address_in(std::string_view data) {
  constexpr std::size_t kKindAndPort = 3;
  if (data.size() < kKindAndPort || (data[0] != SMFIA_INET && data[0] != SMFIA_INET6)) return {};
  data.remove_prefix(kKindAndPort);
  return take_string(data);
}

}  // namespace

MilterProtocol::Next MilterProtocol::receive(std::string_view& input, std::string& output) {
  while (const auto packet = decoder_.next(input)) {
    if (const Next next = handle(*packet, output); next != Next::read) return next;
  }
  return Next::read;
}

MilterProtocol::Next MilterProtocol::handle(const Packet& packet, std::string& output) {
  if (packet.command == SMFIC_QUIT) return Next::close;
  if (!agreed_ && packet.command != SMFIC_OPTNEG)
    throw Error(Fault::bad_data, "it did not begin by negotiating");
  std::string_view data = packet.data;
  switch (packet.command) {
    case SMFIC_OPTNEG:
      answer_negotiation(data, output);
      break;
    case SMFIC_MACRO:
      define_macros(data);
      break;
    case SMFIC_CONNECT: {
      const std::string_view name = take_string(data);
      session_.connect(name, client_address_in(data));
      acknowledge(SMFIP_NR_CONN, output);
      break;
    }
    case SMFIC_HELO:
      session_.helo(take_string(data));
      acknowledge(SMFIP_NR_HELO, output);
      break;
    case SMFIC_MAIL:
      session_.sender(take_string(data), std::exchange(login_, {}));
      acknowledge(SMFIP_NR_MAIL, output);
      break;
    case SMFIC_RCPT:
      session_.recipient(take_string(data));
      acknowledge(SMFIP_NR_RCPT, output);
      break;
    case SMFIC_HEADER: {
      const std::string_view name = take_string(data);
      const bool whole = data.ends_with('\0');
      session_.header(name, take_string(data), whole);
      acknowledge(SMFIP_NR_HDR, output);
      break;
    }
    case SMFIC_BODY:
      session_.body(data);
      if (packet.ends) acknowledge(SMFIP_NR_BODY, output);
      break;
    case SMFIC_BODYEOB:
      session_.body(data);
      return packet.ends ? Next::end_message : Next::read;
    case SMFIC_QUIT_NC:
      session_.connect({}, {});
      [[fallthrough]];
    case SMFIC_ABORT:
      session_.abort();
      login_.clear();
      queue_id_.clear();
      break;
    case SMFIC_DATA:
    case SMFIC_EOH:
    case SMFIC_UNKNOWN:
      append_packet(output, SMFIR_CONTINUE);
      break;
    default:
      throw Error(Fault::bad_data,
                  fmt::format("there is no command {:#04x}", static_cast<unsigned char>(packet.command)));
  }
  return Next::read;
}

void MilterProtocol::answer_negotiation(std::string_view data, std::string& output) {
  const std::uint32_t version = std::min<std::uint32_t>(take_number(data), SMFI_PROT_VERSION);
  if (version < kOldestProtocol)
    throw Error(Fault::bad_data, fmt::format("protocol version {} is too old", version));
  const Capabilities agreed = negotiate({.actions = take_number(data), .steps = take_number(data)});
  std::string reply = milter_number(version) + milter_number(agreed.actions) + milter_number(agreed.steps);
  if ((agreed.actions & SMFIF_SETSYMLIST) != 0) {
    reply += milter_number(SMFIM_ENVFROM) + terminated(kSenderMacros) + milter_number(SMFIM_EOM) +
             terminated(kQueueIdMacro);
  }
  append_packet(output, SMFIC_OPTNEG, reply);
  agreed_ = agreed;
}

void MilterProtocol::define_macros(std::string_view data) {
  if (data.empty()) throw Error(Fault::bad_data, "a packet of macros is empty");
  const bool for_sender = data.front() == SMFIC_MAIL;
  if (for_sender) login_.clear();
  for (data.remove_prefix(1); !data.empty();) {
    const std::string_view name = take_string(data);
    const std::string_view value = take_string(data);
    if (for_sender && name == kLoginMacro) login_ = value.substr(0, kLongestLogin);
    if (name == kTlsMacro) session_.set_tls(!value.empty());
    if (name == kQueueIdMacro || name == "{i}") queue_id_ = value.substr(0, kLongestQueueId);
  }
}

void MilterProtocol::acknowledge(std::uint32_t unless_step, std::string& output) const {
  if (agreed_ && (agreed_->steps & unless_step) == 0) append_packet(output, SMFIR_CONTINUE);
}

void MilterProtocol::end_message(std::string& output) {
  const MilterActions actions =
      session_.end_message(std::exchange(queue_id_, {}), agreed_.value_or(Capabilities()));
  if (!actions.rejection.empty()) {
    return append_packet(
        output, SMFIR_REPLYCODE,
        terminated(fmt::format("{} {} {}", kRejectionCode, kRejectionStatus, actions.rejection)));
  }
  for (const auto& [name, index, value] : actions.changes) {
    append_packet(output, SMFIR_CHGHEADER, milter_number(index) + terminated(name) + terminated(value));
  }
  for (const auto& [name, value] : actions.insertions) {
    append_packet(output, SMFIR_INSHEADER, milter_number(0) + terminated(name) + terminated(value));
  }
  for (const std::string& recipient : actions.removed_recipients) {
    append_packet(output, SMFIR_DELRCPT, terminated(recipient));
  }
  if (!actions.quarantine.empty()) {
    append_packet(output, SMFIR_QUARANTINE, terminated(actions.quarantine));
  }
  append_packet(output, SMFIR_CONTINUE);
}

}  // namespace thresher
