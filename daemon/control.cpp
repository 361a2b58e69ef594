#include "daemon/control.hpp"

#include <poll.h>
#include <sys/socket.h>

#include "core/error.hpp"
#include "platform/log.hpp"

namespace thresher {
namespace {

constexpr std::size_t kMostControlClients = 32;
constexpr std::size_t kLongestControlRequest = 256;
constexpr std::chrono::seconds kClientTimeout{1};
constexpr std::chrono::seconds kDaemonTimeout{10};
constexpr std::chrono::milliseconds kPauseAfterFailedAccept{100};

// The file's mode says the same, but somebody may have loosened it.
bool is_own_user_or_root(const Descriptor& socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
         (peer.uid == 0 || peer.uid == geteuid());
}

}  // namespace

SocketAddress control_address(const Settings& settings) {
  return {.path = state_file(settings, "control.sock")};
}

Json ask_daemon(const Settings& settings, std::string_view request) {
  const Descriptor socket = connect_to(control_address(settings), kDaemonTimeout);
  send_all(socket, std::string(request) + '\n');
  std::string text;
  for (std::string piece; !(piece = receive_some(socket)).empty();) text += piece;
  Json answer = Json::parse(text, nullptr, false);
  if (!answer.is_object()) throw Error(Fault::try_again, "the daemon hung up without an answer");
  if (answer.contains("error")) throw Error(answer["fault"].get<Fault>(), answer["error"].get<std::string>());
  return answer;
}

ControlServer::ControlServer(const Settings& settings, Handler handler) : handler_(std::move(handler)) {
  try {
    listener_.emplace(control_address(settings));
    thread_ = std::thread([this] { serve(); });
  } catch (const Error& error) {
    log(Level::warning, std::string("`status` and `reload` will not reach this daemon: ") + error.what());
  }
}

ControlServer::~ControlServer() {
  if (!listener_) return;
  shutdown(listener_->descriptor(), SHUT_RDWR);
  thread_.join();
}

void ControlServer::serve() {
  while (true) {
    std::vector<pollfd> watched;
    watched.reserve(clients_.size() + 1);
    for (const Client& client : clients_) watched.push_back({.fd = client.socket.get(), .events = POLLIN});
    watched.push_back({.fd = listener_->descriptor(), .events = POLLIN});
    if (poll(watched.data(), watched.size(), -1) < 0) std::this_thread::sleep_for(kPauseAfterFailedAccept);
    if ((watched.back().revents & POLLHUP) != 0) return;
    for (std::size_t at = 0; at < clients_.size(); ++at) {
      if (watched[at].revents != 0 && read_request(clients_[at])) clients_[at].socket = Descriptor();
    }
    std::erase_if(clients_, [](const Client& client) { return !client.socket; });
    if (watched.back().revents != 0) admit();
  }
}

void ControlServer::admit() {
  Descriptor socket(accept4(listener_->descriptor(), nullptr, nullptr, SOCK_CLOEXEC));
  if (!socket) return std::this_thread::sleep_for(kPauseAfterFailedAccept);
  if (!is_own_user_or_root(socket)) return;
  set_timeout(socket, kClientTimeout);
  // A real client sends its request at once, so the oldest connection is the safest to drop.
  if (clients_.size() == kMostControlClients) clients_.pop_front();
  clients_.push_back({std::move(socket)});
}

bool ControlServer::read_request(Client& client) const {
  try {
    const std::string piece = receive_some(client.socket);
    if (piece.empty()) return true;
    client.request += piece;
    const auto end = client.request.find_first_of("\r\n");
    if (end == std::string::npos && client.request.size() <= kLongestControlRequest) return false;
    send_all(client.socket, to_text(answer(client.request.substr(0, end))) + '\n');
  } catch (const std::exception& error) {
    log(Level::warning, std::string("control socket: ") + cause_of(error));
  }
  return true;
}

Json ControlServer::answer(std::string_view request) const {
  try {
    return handler_(request);
  } catch (const std::exception& error) {
    return {{"error", cause_of(error)}, {"fault", as_error(error).fault()}};
  }
}

}  // namespace thresher
