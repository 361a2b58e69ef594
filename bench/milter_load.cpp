// Plays a mail server against any milter, with a new connection for each message, and prints the rate and
// latencies as JSON. The names of the message files come on standard input, one a line.
//
//   bench_milter_load ADDRESS CONNECTIONS MESSAGES [RECIPIENTS]
#include <fmt/core.h>
#include <libmilter/mfapi.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <iostream>
#include <thread>
#include <vector>

#include "config/load.hpp"
#include "core/error.hpp"
#include "core/text/ascii.hpp"
#include "daemon/milter/packet.hpp"
#include "daemon/socket.hpp"

namespace thresher {
namespace {

using namespace std::string_literals;
using Clock = std::chrono::steady_clock;

// Thresher and rspamd both let the server send a whole message without waiting for replies.
constexpr std::uint32_t kPipelined =
    SMFIP_NR_CONN | SMFIP_NR_MAIL | SMFIP_NR_RCPT | SMFIP_NR_HDR | SMFIP_NR_BODY;

std::string packets_for(std::string_view mail, int recipients) {
  const auto next_line = [&] {
    const auto line = mail.substr(0, mail.find('\n'));
    mail.remove_prefix(std::min(mail.size(), line.size() + 1));
    return line.ends_with('\r') ? line.substr(0, line.size() - 1) : line;
  };
  std::string packets;
  append_packet(packets, SMFIC_CONNECT, "relay.example.com\0"s + "4\0\x19"s + "198.51.100.7\0"s);
  append_packet(packets, SMFIC_MAIL, "<bounces@example.com>\0"s);
  for (int i = 0; i < recipients; ++i)
    append_packet(packets, SMFIC_RCPT, fmt::format("<user{}@example.org>", i) + '\0');
  for (auto line = next_line(); !line.empty(); line = next_line()) {
    const auto colon = ascii::find_or_end(line, ':');
    std::string header = std::string(line.substr(0, colon)) + '\0';
    header += ascii::trim(line.substr(std::min(colon + 1, line.size())));
    while (mail.starts_with(' ') || mail.starts_with('\t')) header.append("\n").append(next_line());
    append_packet(packets, SMFIC_HEADER, header + '\0');
  }
  std::string body;
  while (!mail.empty()) body.append(next_line()).append("\r\n");
  for (std::size_t at = 0; at < body.size(); at += MILTER_CHUNK_SIZE) {
    append_packet(packets, SMFIC_BODY, std::string_view(body).substr(at, MILTER_CHUNK_SIZE));
  }
  return packets;
}

// Returns whether the milter added a header.
bool deliver(const SocketAddress& address, const std::string& packets, std::size_t number) {
  const Descriptor socket = connect_to(address, std::chrono::seconds(60));
  MailPool pool(MILTER_CHUNK_SIZE);
  PacketDecoder decoder(pool);
  std::string received;
  std::string_view unread;
  const auto next_reply = [&] {
    while (true) {
      if (const auto packet = decoder.next(unread)) return *packet;
      unread = received = receive_some(socket);
      if (received.empty()) throw Error(Fault::io, "the milter hung up");
    }
  };
  std::string out;
  append_packet(
      out, SMFIC_OPTNEG,
      milter_number(SMFI_PROT_VERSION) + milter_number(SMFI_CURR_ACTS) + milter_number(SMFI_CURR_PROT));
  send_all(socket, out);
  auto steps = next_reply().data.substr(8);
  if ((take_number(steps) & kPipelined) != kPipelined)
    throw Error(Fault::io, "the milter wants to reply to each step");

  // Copying a large message would take as long as the milter does.
  constexpr std::size_t kLargestCopied = 1 << 20;
  if (packets.size() > kLargestCopied) send_all(socket, packets);
  out = packets.size() > kLargestCopied ? std::string() : packets;
  append_packet(out, SMFIC_MACRO, "Ei\0"s + fmt::format("{:010X}", number) + '\0');
  append_packet(out, SMFIC_BODYEOB);
  send_all(socket, out);
  bool marked = false;
  for (char reply = 0; reply != SMFIR_ACCEPT && reply != SMFIR_CONTINUE;) {
    reply = next_reply().command;
    marked |= reply == SMFIR_INSHEADER || reply == SMFIR_ADDHEADER;
    if (reply == SMFIR_TEMPFAIL || reply == SMFIR_REJECT || reply == SMFIR_REPLYCODE) {
      throw Error(Fault::io, "the milter refused the message");
    }
  }
  return marked;
}

int run_load(const std::vector<std::string>& arguments) {
  if (arguments.size() < 3)
    throw Error(Fault::usage, "usage: bench_milter_load ADDRESS CONNECTIONS MESSAGES [RECIPIENTS]");
  const SocketAddress address = parse_socket_address(arguments[0]);
  std::vector<std::string> mail;
  for (std::string path; std::getline(std::cin, path);) {
    mail.push_back(packets_for(read_config_file(path), arguments.size() > 3 ? std::stoi(arguments[3]) : 1));
  }
  if (mail.empty()) throw Error(Fault::usage, "standard input names no message");

  std::vector<double> milliseconds(std::stoul(arguments[2]));
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> marked = 0;
  std::atomic<std::size_t> failed = 0;
  const auto since = [](Clock::time_point start) {
    return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
  };
  const auto send_mail = [&] {
    for (std::size_t number = next++; number < milliseconds.size(); number = next++) {
      const auto start = Clock::now();
      try {
        marked += deliver(address, mail[number % mail.size()], number) ? 1 : 0;
      } catch (const Error& error) {
        if (failed++ == 0) std::cerr << error.what() << '\n';
      }
      milliseconds[number] = since(start);
    }
  };
  const auto start = Clock::now();
  std::vector<std::jthread> servers(std::stoul(arguments[1]));
  for (auto& server : servers) server = std::jthread(send_mail);
  servers.clear();
  const double rate = 1000 * static_cast<double>(milliseconds.size()) / since(start);

  std::ranges::sort(milliseconds);
  fmt::print(R"({{"rate": {}, "p50": {}, "p99": {}, "max": {}, "marked": {}, "failed": {}}})"
             "\n",
             rate, milliseconds.at(milliseconds.size() / 2), milliseconds.at(milliseconds.size() * 99 / 100),
             milliseconds.back(), marked.load(), failed.load());
  return 0;
}

}  // namespace
}  // namespace thresher

int main(int count, char** arguments) {
  try {
    return thresher::run_load({arguments + 1, arguments + count});
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
