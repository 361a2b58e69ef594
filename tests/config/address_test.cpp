#include <gmock/gmock.h>

#include "config/network.hpp"
#include "config/socket_address.hpp"
#include "core/error.hpp"

namespace thresher {
namespace {

TEST(SocketAddress, ReadsWhatSendmailAndPostfixAdminsWrite) {
  for (const auto& [written, meant] : {std::pair{"local:/run/a:b", "unix:/run/a:b"},
                                       {"INET:25", "inet:25@127.0.0.1"},
                                       {"inet6:25", "inet:25@::1"},
                                       {"inet:25@[2001:db8::1]", "inet:25@2001:db8::1"},
                                       {"inet:localhost:25", "inet:25@localhost"},
                                       {"inet:[::1]:25", "inet:25@::1"}}) {
    EXPECT_EQ(to_string(parse_socket_address(written)), meant);
  }
}

TEST(SocketAddress, RefusesWhatNamesNoOnePlace) {
  for (const char* written :
       {"", "25", "/run/a", "unix:", "inet:", "inet:0", "inet:65536", "inet:25@", "tcp:25"}) {
    EXPECT_THROW(parse_socket_address(written), Error) << written;
  }
}

bool network_holds(std::string_view network, std::string_view address) {
  return parse_network(network).contains(parse_ip_address(address).value_or(IpAddress{}));
}

TEST(Network, EndsAtItsPrefix) {
  EXPECT_TRUE(network_holds("192.0.2.0/23", "192.0.3.255"));
  EXPECT_FALSE(network_holds("192.0.2.0/23", "192.0.4.0"));
  EXPECT_TRUE(network_holds("::1", "IPv6:0:0:0:0:0:0:0:1"));
  EXPECT_FALSE(network_holds("192.0.2.1", "192.0.2.0"));
  EXPECT_TRUE(network_holds("0.0.0.0/0", "203.0.113.9"));
  EXPECT_FALSE(network_holds("0.0.0.0/0", "2001:db8::1"));
}

TEST(Network, RefusesNamesAndImpossiblePrefixes) {
  for (const char* written : {"localhost", "192.0.2", "192.0.2.0/33", "::/129", "192.0.2.0/"}) {
    EXPECT_THROW(parse_network(written), Error) << written;
  }
}

}  // namespace
}  // namespace thresher
