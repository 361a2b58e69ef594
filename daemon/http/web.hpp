#pragma once

#include <optional>

#include "daemon/component.hpp"
#include "daemon/http/server.hpp"

namespace thresher {

/// The web page, its API, /metrics and /healthz. No failure here stops the daemon: while the port is
/// taken, that is logged and reported, and it keeps trying.
///
/// A page that is left open sends its token to whichever program holds the port. The daemon therefore makes a
/// new token each time that it starts to listen.
class Web final : public Component {
 public:
  explicit Web(const DaemonContext& context);

  void check(const Settings& next) const override;
  void reloaded(const Settings& settings) override;
  /// Adds `web`, with `url` only while this daemon listens there and its token is in the file.
  void report(Json& status) const override;

 private:
  struct State {
    std::string url;
    std::string problem;
  };

  void follow_settings();
  void listen(const Settings& settings);

  const DaemonContext& context_;
  Guarded<State> state_;
  Guarded<std::string> token_;
  std::string random_token_;
  std::string saved_token_;
  std::optional<SocketAddress> address_;
  std::optional<HttpServer> server_;
  std::optional<Periodic> poller_;
};

}  // namespace thresher
