#pragma once

#include <functional>
#include <memory>

#include "service/health/marking.hpp"
#include "service/json.hpp"
#include "service/scanning/filter.hpp"

namespace thresher {

/// What the daemon offers its components. It outlives them.
struct DaemonContext {
  Filter& filter;
  /// The daemon's state, with what every component reports. Safe on any thread, but it waits for start-up and
  /// reloads to end: a component must not wait for a thread that calls it in `reloaded`.
  std::function<Json()> live_status;
  /// Whether spam is being marked, as of the last check. Reading it never waits.
  Guarded<MarkingHealth>& marking;
};

/// A piece of the daemon that works on threads of its own from its construction to its destruction.
/// The daemon never makes two of these calls at once.
class Component {
 public:
  Component() = default;
  Component(const Component&) = delete;
  Component& operator=(const Component&) = delete;
  virtual ~Component() = default;

  /// Throws to refuse a reload, which then changes nothing.
  virtual void check(const Settings& /*next*/) const {}
  /// The filter already has the new settings.
  virtual void reloaded() {}
  /// Adds this component's keys to the live status.
  virtual void report(Json& /*status*/) const {}
  /// False if it has been stuck since the last call. If that lasts, systemd restarts the daemon.
  virtual bool makes_progress() { return true; }
};

// Each is described in its file: maintenance.cpp, milter/milter.cpp, marking_watch.cpp and http/web.cpp.
std::unique_ptr<Component> start_maintenance(Filter& filter);
std::unique_ptr<Component> start_milter(Filter& filter);
std::unique_ptr<Component> start_marking_watch(const DaemonContext& context);
std::unique_ptr<Component> start_web(const DaemonContext& context);

}  // namespace thresher
