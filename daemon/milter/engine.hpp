#pragma once

#include <memory>

#include "daemon/milter/session.hpp"
#include "daemon/socket.hpp"

namespace thresher {

/// Gives each connection to a listener a `Session`, on threads of its own, until it is destroyed.
class Engine {
 public:
  Engine() = default;
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  virtual ~Engine() = default;

  /// Goes on with the connections that it has, and leaves new ones in the listener's queue.
  virtual void stop_accepting() = 0;
  /// False if one of its threads has been stuck since the last call, or has ended.
  virtual bool responsive() = 0;
};

std::unique_ptr<Engine> start_asio_engine(SharedMilterState& shared, const Listener& listener);
/// At most once in a process, which must exit soon after the engine is destroyed.
std::unique_ptr<Engine> start_libmilter_engine(SharedMilterState& shared, const Listener& listener);

}  // namespace thresher
