#pragma once

#include <atomic>
#include <optional>

#include "core/mail/as_received.hpp"
#include "daemon/milter/actions.hpp"
#include "daemon/milter/mail_buffer.hpp"

namespace thresher {

inline constexpr std::size_t kMailPoolBytes = std::size_t{256} << 20;
/// The longest packet of the protocol, without its length.
inline constexpr std::size_t kLongestPacket = std::size_t{2} << 20;

/// What all sessions share.
struct SharedMilterState {
  Filter& filter;
  std::int64_t affordable_connections = 0;  ///< By the limit on descriptors.
  MailPool pool{kMailPoolBytes};

  std::atomic<std::int64_t> connections = 0;
  std::atomic<std::int64_t> messages_in_flight = 0;
  std::atomic<std::uint64_t> scans_begun = 0;
  std::atomic<std::uint64_t> scans_ended = 0;
  std::atomic<std::uint64_t> skipped = 0;  ///< Messages left untouched.
  std::atomic<std::uint64_t> refused = 0;  ///< Connections over the limit.

  /// Whether a session that has just been made is within `milter.max_connections` and the descriptor limit.
  bool admit();
};

/// Bit sets of libmilter's SMFIF_ and SMFIP_ constants.
struct Capabilities {
  std::uint32_t actions = 0;
  std::uint32_t steps = 0;
};

/// Chooses from what the mail server offers. It turns off every step and reply that a session does not need.
/// Throws if the server cannot change headers.
Capabilities negotiate(Capabilities offered);

inline constexpr const char* kLoginMacro = "{auth_authen}";
inline constexpr const char* kTlsMacro = "{tls_version}";
inline constexpr const char* kQueueIdMacro = "i";
/// The macros that are requested along with MAIL FROM. Sendmail gives the queue id only then, and Postfix
/// only later.
inline constexpr const char* kSenderMacros = "{auth_authen} {tls_version} i";

/// One connection from a mail server, whichever engine carries it. It takes its calls in any order, but
/// only one at a time.
class Session {
 public:
  explicit Session(SharedMilterState& shared);
  ~Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  /// The address is empty if it is unknown.
  void connect(std::string_view client_name, std::string_view client_address);
  void helo(std::string_view name);
  void set_tls(bool uses_tls) { client_.uses_tls = uses_tls; }
  /// `login` is empty unless the client has authenticated.
  void sender(std::string_view address, std::string_view login);
  void recipient(std::string_view address);
  void header(std::string_view name, std::string_view value, bool whole = true);
  void body(std::string_view chunk);
  /// Judges and logs the message, and gets ready for the next. If judging fails, the message is delivered
  /// without a verdict.
  MilterActions end_message(std::string_view queue_id, Capabilities agreed);
  void abort();

  /// Of the headers and body kept so far.
  std::size_t size() const { return incoming_ ? incoming_->content.bytes().size() : 0; }

 private:
  struct IncomingMessage {
    explicit IncomingMessage(MailPool& pool);
    OriginalHeaders original_headers() const;

    std::string sender;
    std::string login;
    const char* exemption = nullptr;  ///< Why the message is left untouched, if it is.
    MailBuffer recipients;            ///< Each ends in a NUL.
    MailBuffer content;
    /// All of a message for a report address, even if it is exempt, and with its X-Thresher header.
    std::optional<MailBuffer> report;
    bool in_body = false;
    ForgedHeaders forged;
    std::array<bool, kSuppliedHeaders.size()> has_supplied_header{};
    bool has_subject = false;
    std::optional<std::pair<std::size_t, std::size_t>> subject_span;  ///< Start and length in `content`.
  };

  IncomingMessage& incoming();
  Envelope envelope(std::string_view queue_id);
  std::vector<std::string> hand_in_report(Envelope& envelope);
  void note_outgoing(const Envelope& envelope);
  MilterActions judge(const Envelope& envelope, std::string& outcome);

  SharedMilterState& shared_;
  Client client_;
  std::optional<IncomingMessage> incoming_;
};

}  // namespace thresher
