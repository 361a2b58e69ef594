#pragma once

#include <chrono>
#include <string_view>

#include "platform/descriptor.hpp"

namespace thresher {

// All of these are harmless without systemd.

/// `state`: "READY=1".
void notify_systemd(std::string_view state);

/// How long to wait between two checks of the daemon's health.
std::chrono::milliseconds watchdog_pause();

/// The listening socket that systemd passed, if any. Throws if it passed anything else.
Descriptor activated_socket();

/// Closes the connections that wait on systemd's socket, so that their mail passes unjudged at once and does
/// not wait for a daemon that cannot start.
void turn_away_waiting_connections();

}  // namespace thresher
