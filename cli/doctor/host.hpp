#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

#include "config/socket_address.hpp"

namespace thresher {

struct Account {
  std::string name;
  std::string group;
  uid_t uid = 0;
  gid_t gid = 0;
};

std::optional<Account> account_named(const std::string& name);
std::optional<Account> account_owning(const std::string& path);

/// Whether access(2) refuses `mode` to that account. Only root can find this out for others: without
/// root, the answer is no.
bool is_denied(const Account& account, const std::string& path, int mode);

/// Whether a fix may change the folder's owner or group: never those of /var/lib or /run.
bool is_thresher_folder(const std::string& path);

/// As gethostname(2) gives it.
std::string host_name();

/// What a shell command prints. Nothing if there is no such program; throws if it fails.
std::optional<std::string> output_of(const std::string& command);

/// Whether a client on this host that connects to `given` reaches a server that listens on `listening`.
bool leads_to(const SocketAddress& given, const SocketAddress& listening);

}  // namespace thresher
