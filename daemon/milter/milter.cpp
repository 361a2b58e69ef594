#include <fmt/core.h>
#include <grp.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <filesystem>
#include <thread>

#include "core/error.hpp"
#include "daemon/component.hpp"
#include "daemon/milter/engine.hpp"
#include "daemon/systemd.hpp"
#include "platform/log.hpp"

namespace thresher {
namespace {

constexpr mode_t kSocketMode = 0660;
constexpr mode_t kSocketFolderMode = 0755;
constexpr const char* kUsualSocketGroup = "postfix";

// Left for the database, the control socket and the rest of the daemon.
constexpr std::int64_t kReservedDescriptors = 200;

// Under socket activation new connections wait meanwhile, and Postfix waits for 30 s.
constexpr std::chrono::seconds kLongestDrain{20};
constexpr std::chrono::seconds kQuietThatEndsDrain{3};
constexpr std::chrono::milliseconds kDrainPause{10};

// Returns how many connections the process can afford.
std::int64_t raise_descriptor_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
  const auto most = static_cast<std::int64_t>(limit.rlim_cur);
  return std::max(most - kReservedDescriptors, most / 2);
}

void open_to_mail_server(const std::string& path, const std::string& chosen_group) {
  const std::string name = chosen_group.empty() ? kUsualSocketGroup : chosen_group;
  const group* entry = getgrnam(name.c_str());
  if (entry == nullptr || chown(path.c_str(), static_cast<uid_t>(-1), entry->gr_gid) != 0) {
    const std::string problem =
        fmt::format("cannot give {} to the group {}: {}", path, name,
                    entry == nullptr ? "there is no such group" : "this user is not in it");
    if (!chosen_group.empty()) throw Error(Fault::config, "milter.socket_group: " + problem);
    if (entry != nullptr) log(Level::warning, problem);
  }
  if (chmod(path.c_str(), kSocketMode) != 0) throw system_failure("cannot set the mode of " + path, errno);
}

void open_listener(std::optional<Listener>& listener, const MilterSettings& settings) {
  const SocketAddress address = parse_socket_address(settings.listen);
  if (Descriptor socket = activated_socket()) {
    if (listener.emplace(std::move(socket)).address() != address) {
      log(Level::warning, "the socket from systemd takes the place of milter.listen, " + settings.listen);
    }
  } else if (address.path.empty()) {
    listener.emplace(address);
  } else {
    const auto folder = std::filesystem::path(address.path).parent_path();
    if (mkdir(folder.c_str(), kSocketFolderMode) == 0)
      chmod(folder.c_str(), kSocketFolderMode);  // The umask has narrowed the mode.
    listener.emplace(address);
    open_to_mail_server(address.path, settings.socket_group);
  }
}

// Waits for the messages in flight. A connection that seems idle also gets a moment, because Postfix holds
// back the envelope until DATA.
void drain(const SharedMilterState& shared) {
  using Clock = std::chrono::steady_clock;
  const auto start = Clock::now();
  auto last_busy = start;
  std::uint64_t ended = shared.scans_ended;
  do {
    std::this_thread::sleep_for(kDrainPause);
    if (std::exchange(ended, shared.scans_ended) != ended || shared.messages_in_flight > 0) {
      last_busy = Clock::now();
    }
  } while (shared.connections > 0 && Clock::now() - last_busy < kQuietThatEndsDrain &&
           Clock::now() - start < kLongestDrain);
  if (const std::int64_t left = shared.messages_in_flight) {
    log(Level::warning, fmt::format("gave up waiting for the end of {} of the messages in flight", left));
  }
}

/// The milter: a listener, and the engine that the settings choose.
class Milter final : public Component {
 public:
  explicit Milter(Filter& filter)
      : started_with_(filter.settings()->milter),
        shared_{.filter = filter, .affordable_connections = raise_descriptor_limit()} {
    open_listener(listener_, started_with_);
    const auto start =
        started_with_.engine == MilterEngine::asio ? start_asio_engine : start_libmilter_engine;
    engine_ = start(shared_, *listener_);
  }

  /// Lets the messages in flight finish.
  ~Milter() override {
    engine_->stop_accepting();
    listener_.reset();
    log(Level::info, "no longer accepting connections");
    drain(shared_);
  }

  void check(const Settings& next) const override {
    const auto require_same = [&](const char* key, auto member) {
      if (next.milter.*member == started_with_.*member) return;
      throw Error(Fault::config, fmt::format("{}: changing it takes a restart", key));
    };
    require_same("milter.listen", &MilterSettings::listen);
    require_same("milter.socket_group", &MilterSettings::socket_group);
    require_same("milter.engine", &MilterSettings::engine);
    if (started_with_.engine == MilterEngine::libmilter)
      require_same("milter.idle_timeout", &MilterSettings::idle_timeout);
  }

  void report(Json& status) const override {
    Json& milter = status["milter"];
    milter["listen"] = to_string(listener_->address());
    milter["engine"] = started_with_.engine == MilterEngine::asio ? "asio" : "libmilter";
    milter["connections"] = shared_.connections.load();
    milter["refused_connections"] = shared_.refused.load();
    milter["messages_in_flight"] = shared_.messages_in_flight.load();
    milter["skipped"] = shared_.skipped.load();
    milter["pooled_bytes"] = shared_.pool.used();
  }

  bool makes_progress() override {
    const std::uint64_t ended = shared_.scans_ended;
    const bool stuck = std::exchange(scans_at_last_check_, ended) == ended && shared_.scans_begun > ended;
    return engine_->responsive() && !stuck;
  }

 private:
  const MilterSettings started_with_;
  SharedMilterState shared_;
  std::optional<Listener> listener_;
  std::unique_ptr<Engine> engine_;
  std::uint64_t scans_at_last_check_ = 0;
};

}  // namespace

std::unique_ptr<Component> start_milter(Filter& filter) {
  return std::make_unique<Milter>(filter);
}

}  // namespace thresher
