#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/socket_address.hpp"

namespace thresher {

/// A milter as the mail server lists it.
struct ListedMilter {
  std::string text;                      ///< Its entry, or its name and socket.
  std::optional<SocketAddress> address;  ///< As seen from outside any chroot. Nothing if it is malformed.
  bool is_thresher = false;
};

/// What a mail server does to mail from outside, as far as authentication goes.
struct MailRoute {
  std::string host_name;  ///< The macro `j`, which is the checkers' id unless they set another.
  std::vector<ListedMilter> milters;
  std::optional<std::string> policyd_spf_config;          ///< Nothing if policyd-spf is not in use.
  std::optional<std::vector<std::string>> header_checks;  ///< Postfix's tables. Sendmail has none.
  std::vector<std::string> fix_to_put_thresher_last;
};

/// A program that verifies senders and writes its results into the message.
struct Checker {
  enum class Kind { opendkim, opendmarc, policyd_spf, rspamd };

  Kind kind = Kind::opendkim;
  std::string name;
  std::string config_file;
  std::string id;  ///< Empty if it writes no Authentication-Results.
  bool follows_thresher = false;
  /// Whether it is set to remove all the results that a message brings under its id.
  bool removes_forged_results = false;
  bool checks_spf = false;  ///< Whether it writes an SPF result of its own as a milter.
  bool believes_received_spf = false;
  bool skips_unsigned_mail = false;
};

/// The checkers on this host that the route leads through, in its order. Throws if the config file of one
/// is there, but cannot be read.
std::vector<Checker> find_checkers(const MailRoute& route);

}  // namespace thresher
