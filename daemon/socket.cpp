#include "daemon/socket.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <array>
#include <cerrno>
#include <filesystem>
#include <memory>

#include "core/error.hpp"

namespace thresher {
namespace {

constexpr std::size_t kLongestSocketPath = sizeof(sockaddr_un::sun_path) - 1;
constexpr int kBacklog = 8192;

Error socket_failure(std::string_view doing, const SocketAddress& address) {
  const int cause = errno;
  return {cause == EACCES || cause == EPERM ? Fault::permission : Fault::unavailable,
          system_failure(fmt::format("cannot {} {}", doing, to_string(address)), cause).what()};
}

void switch_on(const Descriptor& socket, int level, int option) {
  const int on = 1;
  setsockopt(socket.get(), level, option, &on, sizeof on);
}

// `call` is bind or connect.
bool call_with_path(decltype(&connect) call, const Descriptor& socket, const std::string& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(address.sun_path, kLongestSocketPath);
  return call(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

// A socket address holds only a short path, so a longer one is reached through a descriptor.
std::string short_path_of(const Descriptor& file) {
  return fmt::format("/proc/self/fd/{}", file.get());
}

bool connect_unix(const Descriptor& socket, const std::string& path) {
  if (path.size() <= kLongestSocketPath) return call_with_path(connect, socket, path);
  const Descriptor file(open(path.c_str(), O_PATH | O_CLOEXEC));
  return file && call_with_path(connect, socket, short_path_of(file));
}

bool bind_unix(const Descriptor& socket, const std::filesystem::path& path) {
  if (path.native().size() <= kLongestSocketPath) return call_with_path(bind, socket, path);
  const Descriptor folder(open(std::filesystem::absolute(path).parent_path().c_str(), O_PATH | O_CLOEXEC));
  const std::string draft = fmt::format("{}/.socket{}", short_path_of(folder), getpid());
  return folder && call_with_path(bind, socket, draft) && rename(draft.c_str(), path.c_str()) == 0;
}

void remove_stale_socket(const SocketAddress& address) {
  struct stat file {};
  if (lstat(address.path.c_str(), &file) != 0) return;
  const auto refusal = [&](std::string_view cause) {
    return Error(Fault::unavailable, fmt::format("cannot listen on {}: {}", to_string(address), cause));
  };
  if (!S_ISSOCK(file.st_mode)) throw refusal("a file that is not a socket is in the way");
  const Descriptor probe(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (connect_unix(probe, address.path) || errno == EAGAIN) throw refusal("another process listens there");
  if (errno != ECONNREFUSED || unlink(address.path.c_str()) != 0) throw socket_failure("replace", address);
}

// If the host has both IPv4 and IPv6 addresses, this takes IPv4, which is what mail servers try.
template <class Use>
Descriptor tcp_socket(const SocketAddress& address, Use use) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int code =
          getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &hints, &found)) {
    throw Error(Fault::unavailable, fmt::format("cannot look up {}: {}", address.host, gai_strerror(code)));
  }
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);
  const addrinfo* chosen = found;
  while (chosen != nullptr && chosen->ai_family != AF_INET) chosen = chosen->ai_next;
  if (chosen == nullptr) chosen = found;
  Descriptor tcp(socket(chosen->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
  use(tcp, *chosen);
  return tcp;
}

SocketAddress address_of(const Descriptor& socket) {
  sockaddr_storage storage{};
  socklen_t size = sizeof storage;
  auto* name = reinterpret_cast<sockaddr*>(&storage);
  getsockname(socket.get(), name, &size);
  if (storage.ss_family == AF_UNIX) return {.path = reinterpret_cast<const sockaddr_un*>(name)->sun_path};
  std::array<char, NI_MAXHOST> host{};
  getnameinfo(name, size, host.data(), host.size(), nullptr, 0, NI_NUMERICHOST);
  return {.host = host.data(), .port = ntohs(reinterpret_cast<const sockaddr_in*>(name)->sin_port)};
}

ino_t inode_of(const std::string& path) {
  struct stat file {};
  return lstat(path.c_str(), &file) == 0 ? file.st_ino : 0;
}

}  // namespace

Listener::Listener(const SocketAddress& address) : address_(address) {
  if (address.path.empty()) {
    socket_ = tcp_socket(address, [&](const Descriptor& tcp, const addrinfo& place) {
      switch_on(tcp, SOL_SOCKET, SO_REUSEADDR);
      if (bind(tcp.get(), place.ai_addr, place.ai_addrlen) != 0) throw socket_failure("listen on", address);
    });
  } else {
    remove_stale_socket(address);
    socket_ = Descriptor(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    // The file takes its mode from the socket, so it is never open to others.
    if (fchmod(socket_.get(), S_IRUSR | S_IWUSR) != 0 || !bind_unix(socket_, address.path)) {
      throw socket_failure("listen on", address);
    }
    own_file_ = inode_of(address.path);
  }
  if (listen(socket_.get(), kBacklog) != 0) throw socket_failure("listen on", address);
  prepare();
}

Listener::Listener(Descriptor socket) : address_(address_of(socket)), socket_(std::move(socket)) {
  prepare();
}

Listener::~Listener() {
  if (own_file_ != 0 && inode_of(address_.path) == own_file_) unlink(address_.path.c_str());
}

void Listener::prepare() {
  fcntl(socket_.get(), F_SETFL, O_NONBLOCK);
  if (address_.port == 0) return;
  // Accepted connections inherit both.
  switch_on(socket_, IPPROTO_TCP, TCP_NODELAY);
  switch_on(socket_, SOL_SOCKET, SO_KEEPALIVE);
}

Descriptor connect_to(const SocketAddress& address, std::chrono::seconds timeout) {
  if (address.path.empty()) {
    return tcp_socket(address, [&](const Descriptor& tcp, const addrinfo& place) {
      set_timeout(tcp, timeout);
      if (connect(tcp.get(), place.ai_addr, place.ai_addrlen) != 0)
        throw socket_failure("connect to", address);
    });
  }
  Descriptor local(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  set_timeout(local, timeout);
  if (!connect_unix(local, address.path)) throw socket_failure("connect to", address);
  return local;
}

void set_timeout(const Descriptor& socket, std::chrono::seconds timeout) {
  const timeval limit{.tv_sec = timeout.count()};
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO}) {
    setsockopt(socket.get(), SOL_SOCKET, option, &limit, sizeof limit);
  }
}

void send_all(const Descriptor& socket, std::string_view bytes) {
  while (!bytes.empty()) {
    const auto sent = send(socket.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0) throw system_failure("cannot write to the socket", errno);
    bytes.remove_prefix(sent);
  }
}

std::string receive_some(const Descriptor& socket) {
  constexpr std::size_t kPiece = 4096;
  std::string bytes(kPiece, '\0');
  const auto size = recv(socket.get(), bytes.data(), bytes.size(), 0);
  if (size < 0 && errno == EAGAIN) throw Error(Fault::try_again, "no answer came in time");
  if (size < 0) throw system_failure("cannot read from the socket", errno);
  bytes.resize(size);
  return bytes;
}

}  // namespace thresher
