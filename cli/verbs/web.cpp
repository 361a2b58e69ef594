#include "cli/command.hpp"
#include "cli/output.hpp"
#include "core/error.hpp"
#include "daemon/control.hpp"
#include "daemon/http/token.hpp"

namespace thresher {
namespace {

// The daemon is asked, since the config cannot tell which program holds the port.
std::string url_of_running_daemon(const Settings& settings) {
  Json web;
  try {
    web = ask_daemon(settings, "status")["web"];
  } catch (const Error& error) {
    throw Error(error.fault(), error.what() + std::string(error.fault() == Fault::permission
                                                              ? "\nrun this as root or as the daemon's user"
                                                              : "\nis the daemon running?"));
  }
  if (web["url"].is_string()) return web["url"];
  if (web["problem"].is_null()) throw Error(Fault::config, "web.listen is off");
  throw Error(Fault::unavailable, "the daemon is not serving the page: " + web["problem"].get<std::string>());
}

void run_web(const Invocation& invocation) {
  const Settings settings = invocation.settings();
  const std::string url = url_of_running_daemon(settings);
  const std::string token = read_token(token_path(settings));
  // A browser keeps what follows the # to itself, so the token reaches no log.
  print_line(invocation.has("--token") ? token : url + "#token=" + token);
}

}  // namespace

Command web_command() {
  return {.name = "web",
          .summary = "Print the link to the web page",
          .details =
              "The link holds the token, which lets its bearer read history and teach the filter, and works "
              "until the daemon restarts. Only root and the daemon's user get it, and only while the daemon "
              "itself holds the port.",
          .options = {{"--token", "", Option::Takes::nothing, "Print the token alone, for the API"}},
          .examples = {{"web", "Get the link."}, {"web --token", "Get the token for a script."}},
          .run = run_web};
}

}  // namespace thresher
