#include "mailbox/imap/connection.hpp"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>

#include "core/error.hpp"
#include "core/text/ascii.hpp"
#include "platform/shared_library.hpp"

namespace thresher {
namespace {

// clang-format off
#define THRESHER_LIBCURL_FUNCTIONS(F)                                                               \
  F(curl_easy_cleanup) F(curl_easy_getinfo) F(curl_easy_init) F(curl_easy_perform)                  \
  F(curl_easy_recv) F(curl_easy_send) F(curl_easy_setopt) F(curl_easy_strerror) F(curl_global_init)
// clang-format on

// libcurl is loaded at first use, because only sites that learn over IMAP need it.
struct Libcurl {
  THRESHER_LIBCURL_FUNCTIONS(THRESHER_DECLARE_FUNCTION)
};

const Libcurl& libcurl() {
  static const Libcurl functions = [] {
    const SharedLibrary library("libcurl.so.4", "IMAP needs libcurl (libcurl4)");
    const Libcurl loaded{THRESHER_LIBCURL_FUNCTIONS(THRESHER_LOAD_FUNCTION)};
    if (loaded.curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
      throw Error(Fault::unavailable, "libcurl does not start");
    return loaded;
  }();
  return functions;
}

bool names_loopback(const std::string& url) {
  const std::string rest = ascii::lower(url.substr(url.find("//") + 2));
  const std::string host = rest.substr(0, rest.find_first_of(":/"));
  in_addr address{};
  return host == "localhost" || rest.starts_with("[::1]") ||
         (inet_pton(AF_INET, host.c_str(), &address) == 1 && host.starts_with("127."));
}

int abort_if_stopping(void* stop, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
  return static_cast<const std::stop_token*>(stop)->stop_requested() ? 1 : 0;
}

void require_curl_ok(CURLcode code, const char* detail = "") {
  if (code == CURLE_OK) return;
  std::string cause = *detail != '\0' ? detail : libcurl().curl_easy_strerror(code);
  if (code == CURLE_PEER_FAILED_VERIFICATION) {
    cause += " (the URL must name the certificate's host; a private CA goes in feedback.imap.ca_file)";
  }
  throw Error(code == CURLE_LOGIN_DENIED ? Fault::permission : Fault::unavailable, "IMAP: " + cause);
}

}  // namespace

// libcurl connects, verifies the certificate and logs in. We send the commands and parse the responses
// ourselves, because libcurl's own FETCH marks mail as read, and it has no NOTIFY.
ImapConnection::ImapConnection(const ImapLogin& login, std::stop_token stop)
    : stop_(std::move(stop)),
      error_text_(CURL_ERROR_SIZE, '\0'),
      handle_(libcurl().curl_easy_init(), libcurl().curl_easy_cleanup) {
  const auto set = [this](CURLoption option, auto value) {
    require_curl_ok(libcurl().curl_easy_setopt(handle_.get(), option, value));
  };
  const char* const none = nullptr;
  set(CURLOPT_URL, login.url.c_str());
  set(CURLOPT_CONNECT_ONLY, 1L);
  set(CURLOPT_PROXY, "");
  set(CURLOPT_USE_SSL, static_cast<long>(names_loopback(login.url) ? CURLUSESSL_NONE : CURLUSESSL_ALL));
  // The system's folder of certificates is read as needed; its bundle would be held by each connection.
  set(CURLOPT_CAINFO, login.ca_file.empty() ? none : login.ca_file.c_str());
  if (!login.ca_file.empty()) set(CURLOPT_CAPATH, none);
  set(CURLOPT_USERNAME, login.user.c_str());
  set(CURLOPT_PASSWORD, login.password.c_str());
  if (!login.acting_for.empty()) {
    set(CURLOPT_LOGIN_OPTIONS, "AUTH=PLAIN");
    set(CURLOPT_SASL_AUTHZID, login.acting_for.c_str());
  }
  set(CURLOPT_TIMEOUT, static_cast<long>(kLongestSilence.count()));
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_QUICK_EXIT, 1L);  // Do not wait for a name server when stopping.
  set(CURLOPT_NOPROGRESS, 0L);
  set(CURLOPT_XFERINFOFUNCTION, abort_if_stopping);
  set(CURLOPT_XFERINFODATA, &stop_);
  set(CURLOPT_ERRORBUFFER, error_text_.data());
  require_curl_ok(libcurl().curl_easy_perform(handle_.get()), error_text_.data());
  require_curl_ok(libcurl().curl_easy_getinfo(handle_.get(), CURLINFO_ACTIVESOCKET, &descriptor_));
}

ImapConnection::~ImapConnection() {
  // libcurl says LOGOUT, and would wait for an answer.
  shutdown(descriptor_, SHUT_RD);
}

void ImapConnection::wait(short event) const {
  constexpr std::chrono::milliseconds kStopCheckPause{100};
  for (auto left = kLongestSilence / kStopCheckPause; left > 0 && !stop_.stop_requested(); --left) {
    pollfd socket{descriptor_, event, 0};
    if (poll(&socket, 1, kStopCheckPause.count()) > 0) return;
  }
  throw Error(Fault::unavailable, "IMAP: the server does not answer");
}

void ImapConnection::send(std::string_view bytes) {
  while (!bytes.empty()) {
    wait(POLLOUT);
    std::size_t sent = 0;
    const CURLcode code = libcurl().curl_easy_send(handle_.get(), bytes.data(), bytes.size(), &sent);
    if (code != CURLE_AGAIN) require_curl_ok(code);
    bytes.remove_prefix(sent);
  }
}

bool ImapConnection::receive_ready(std::string& bytes) {
  if (stop_.stop_requested()) throw Error(Fault::try_again, "stopping");
  std::array<char, 32 << 10> chunk;
  std::size_t size = 0;
  const CURLcode code = libcurl().curl_easy_recv(handle_.get(), chunk.data(), chunk.size(), &size);
  if (code == CURLE_AGAIN) return false;
  require_curl_ok(code);
  if (size == 0) throw Error(Fault::unavailable, "IMAP: the server closed the connection");
  bytes.append(chunk.data(), size);
  return true;
}

void ImapConnection::receive(std::string& bytes) {
  while (!receive_ready(bytes)) wait(POLLIN);
}

}  // namespace thresher
