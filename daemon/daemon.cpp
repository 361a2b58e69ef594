#include "daemon/daemon.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "core/error.hpp"
#include "daemon/component.hpp"
#include "daemon/control.hpp"
#include "daemon/systemd.hpp"
#include "platform/clock.hpp"
#include "platform/log.hpp"
#include "service/feedback/feedback.hpp"

namespace thresher {
namespace {

enum class Signal { none, reload, stop };

// Never closed: a signal can come at any time.
std::array<int, 2> signal_pipe;

void note_signal(int number) {
  const int saved = errno;
  const Signal signal = number == SIGHUP ? Signal::reload : Signal::stop;
  [[maybe_unused]] const auto written = write(signal_pipe[1], &signal, sizeof signal);
  errno = saved;
}

// Catches SIGHUP, SIGTERM and SIGINT for the rest of the process, and ignores SIGPIPE.
//
// A handler rather than a signalfd: Linux offers a signal first to the main thread unless that blocks it,
// which keeps it from the thread in which libmilter waits for the same three.
void catch_signals() {
  if (pipe2(signal_pipe.data(), O_CLOEXEC | O_NONBLOCK) != 0)
    throw system_failure("cannot make a pipe", errno);
  for (const int number : {SIGHUP, SIGTERM, SIGINT}) std::signal(number, note_signal);
  std::signal(SIGPIPE, SIG_IGN);
}

// Returns the next signal, or `none` after `timeout`.
Signal wait_for_signal(std::chrono::milliseconds timeout) {
  pollfd readable{.fd = signal_pipe[0], .events = POLLIN};
  poll(&readable, 1, static_cast<int>(timeout.count()));
  Signal signal{};
  return read(signal_pipe[0], &signal, sizeof signal) == sizeof signal ? signal : Signal::none;
}

// A reload starts feedback afresh, which also retries whatever could not be read.
class FeedbackComponent final : public Component {
 public:
  explicit FeedbackComponent(Filter& filter) : filter_(filter), feedback_(filter) {}

  void reloaded() override { feedback_.emplace(filter_); }
  void report(Json& status) const override {
    status["feedback"] = json_of(feedback_ ? feedback_->report() : std::vector<SourceReport>());
  }

 private:
  Filter& filter_;
  std::optional<Feedback> feedback_;
};

using Components = std::vector<std::unique_ptr<Component>>;

// They stop in the opposite order.
void start_components(const DaemonContext& context, Components& components) {
  components.push_back(start_maintenance(context.filter));
  components.push_back(start_milter(context.filter));
  components.push_back(std::make_unique<FeedbackComponent>(context.filter));
  components.push_back(start_marking_watch(context));
  components.push_back(start_web(context));
}

class Daemon {
 public:
  explicit Daemon(const std::function<Settings()>& load) : load_(load), filter_(load()) {}
  Daemon(const Daemon&) = delete;
  Daemon& operator=(const Daemon&) = delete;

  ~Daemon() {
    // Outside the lock, since a component may be waiting for a thread that asks for the status.
    Components stopping = components_.exchange({});
    while (!stopping.empty()) stopping.pop_back();
  }

  void run() {
    components_.with([this](Components& components) { start_components(context_, components); });
    const ControlServer control(*filter_.settings(),
                                [this](std::string_view request) { return answer(request); });
    log(Level::info, "ready; the milter is at " + live_status()["milter"]["listen"].get<std::string>());
    notify_systemd("READY=1");
    const auto pause = watchdog_pause();
    for (Signal signal{}; (signal = wait_for_signal(pause)) != Signal::stop;) {
      if (signal == Signal::reload) reload();
      if (makes_progress()) notify_systemd("WATCHDOG=1");
    }
    notify_systemd("STOPPING=1");
    log(Level::info, "stopping");
  }

 private:
  bool makes_progress() {
    return components_.with(
        [](Components& components) { return std::ranges::all_of(components, &Component::makes_progress); });
  }

  Json answer(std::string_view request) {
    if (request == "status") return live_status();
    if (request != "reload") throw Error(Fault::usage, "the daemon does not know this request");
    if (const auto refusal = reload()) throw Error(*refusal);
    return Json::object();
  }

  // Returns why the old settings stay, if they do.
  std::optional<Error> reload() {
    try {
      components_.with([this](Components& components) { apply(load_(), components); });
      log(Level::info, "reloaded the config");
      return std::nullopt;
    } catch (const std::exception& error) {
      log(Level::error, std::string("the old config stays in use: ") + cause_of(error));
      return as_error(error);
    }
  }

  void apply(Settings next, Components& components) {
    if (next.state_folder != filter_.settings()->state_folder) {
      throw Error(Fault::config, "state_folder: changing it takes a restart");
    }
    for (const auto& component : components) component->check(next);
    filter_.reconfigure(std::move(next));
    for (const auto& component : components) component->reloaded();
  }

  Json live_status() {
    Json status;
    status["version"] = THRESHER_VERSION;
    status["pid"] = getpid();
    status["started"] = iso_time(started_);
    status["database_problem"] = text_or_null(filter_.database_problem());
    status["trial"] = filter_.settings()->milter.trial;
    status["has_model"] = filter_.model().get() != nullptr;
    for (const Verdict verdict : {Verdict::spam, Verdict::unsure, Verdict::ham}) {
      status["scanned"][name_of(verdict)] =
          filter_.counters().by_verdict.at(static_cast<std::size_t>(verdict)).load();
    }
    status["scanned"]["unjudged"] = filter_.counters().unjudged.load();
    const Time last_unjudged = filter_.counters().last_unjudged;
    status["last_unjudged"] = last_unjudged == Time() ? Json() : Json(iso_time(last_unjudged));
    status["history_dropped"] = filter_.history_writer().dropped();
    components_.with([&](const Components& components) {
      for (const auto& component : components) component->report(status);
    });
    return status;
  }

  const std::function<Settings()>& load_;
  const Time started_ = now();
  Filter filter_;
  Guarded<MarkingHealth> marking_;
  const DaemonContext context_{filter_, [this] { return live_status(); }, marking_};
  Guarded<Components> components_;
};

}  // namespace

void run_daemon(const std::function<Settings()>& load) {
  catch_signals();
  Daemon(load).run();
}

}  // namespace thresher
