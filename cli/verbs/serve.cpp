#include <cstdlib>

#include "cli/command.hpp"
#include "config/socket_address.hpp"
#include "core/error.hpp"
#include "daemon/daemon.hpp"
#include "daemon/systemd.hpp"
#include "service/upkeep/migration.hpp"
#include "storage/store.hpp"

namespace thresher {
namespace {

Settings settings_to_serve(const Invocation& invocation) {
  Settings settings = invocation.settings();
  if (const auto listen = invocation.value("--listen")) {
    try {
      settings.milter.listen = to_string(parse_socket_address(*listen));
    } catch (const Error& error) {
      throw Error(Fault::usage, std::string("--listen: ") + error.what());
    }
  }
  return settings;
}

void serve_until_stopped(const Invocation& invocation) {
  BackgroundMigration migration;
  const MigrationPolicy policy([&, settings = invocation.settings()] { migration.require_done(settings); },
                               MigrationPolicy::Backups::migrate);
  run_daemon([&] { return settings_to_serve(invocation); });
  // During a restart, mail waits for this process to end, so an unfinished migration is abandoned. The
  // database rolls back, and the next start migrates it.
  if (migration.is_running()) std::_Exit(0);
}

void run_serve(const Invocation& invocation) {
  try {
    serve_until_stopped(invocation);
  } catch (...) {
    turn_away_waiting_connections();
    throw;
  }
}

}  // namespace

Command serve_command() {
  return {.name = "serve",
          .summary = "Run the daemon in the foreground",
          .details =
              "It logs to standard error. SIGHUP reloads the config; SIGTERM finishes the messages in "
              "flight and stops it. Without its database, it lets mail through unjudged.",
          .options = {{"--listen", "SOCKET", Option::Takes::one,
                       "unix:PATH, inet:PORT (loopback) or inet:PORT@HOST, in place of milter.listen"}},
          .examples = {{"serve", "Listen where the config says."},
                       {"serve --db trial.db --listen inet:11332", "Try it out on a loopback port."}},
          .run = run_serve};
}

}  // namespace thresher
