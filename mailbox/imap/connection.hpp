#pragma once

#include <chrono>
#include <memory>
#include <stop_token>
#include <string>

namespace thresher {

struct ImapLogin {
  std::string url;  ///< imaps://HOST, or imap://HOST for STARTTLS. On loopback, that goes without TLS.
  std::string user;
  std::string password;
  std::string acting_for;  ///< Whose mail a master user opens.
  std::string ca_file;     ///< Empty for the system's certificates.
};

/// A logged-in connection to a server whose certificate and name have been verified. Every call throws
/// if the server is silent for too long, or soon after `stop` is requested.
class ImapConnection {
 public:
  static constexpr std::chrono::seconds kLongestSilence{60};

  /// A refused login is a Fault::permission.
  ImapConnection(const ImapLogin& login, std::stop_token stop);
  ~ImapConnection();

  void send(std::string_view bytes);
  /// Appends at least one byte.
  void receive(std::string& bytes);
  /// Never waits. Returns false if nothing has come.
  bool receive_ready(std::string& bytes);

  int descriptor() const { return descriptor_; }

 private:
  void wait(short event) const;

  std::stop_token stop_;
  std::string error_text_;
  std::unique_ptr<void, void (*)(void*)> handle_;
  int descriptor_ = -1;
};

}  // namespace thresher
