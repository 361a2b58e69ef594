#include <fcntl.h>
#include <libmilter/mfapi.h>
#include <netdb.h>
#include <sys/eventfd.h>

#include <array>
#include <climits>
#include <csignal>
#include <mutex>
#include <shared_mutex>
#include <thread>

#include "core/error.hpp"
#include "daemon/milter/engine.hpp"
#include "platform/log.hpp"

namespace thresher {
namespace {

// libmilter's state is global, and its callbacks can run until the process is gone. This is how they find the
// daemon, and learn that it has stopped. It is never destroyed.
struct LibmilterGlobals {
  std::shared_mutex mutex;
  SharedMilterState* shared = nullptr;
  std::atomic<bool> listening = true;
};

LibmilterGlobals& globals() {
  static auto* const instance = new LibmilterGlobals;
  return *instance;
}

struct LibmilterConnection {
  Session session;
  Capabilities agreed;
  bool step_failed = false;  ///< Then the message under way is not whole, and is not judged.
};

// libmilter predates const, but writes to none of these.
char* c_text(const char* text) {
  return const_cast<char*>(text);
}

char* c_text(const std::string& text) {
  return c_text(text.c_str());
}

std::string_view macro(SMFICTX* context, const char* name) {
  const char* value = smfi_getsymval(context, c_text(name));
  return value == nullptr ? "" : value;
}

// libmilter keeps the last message's macros when the next one comes with none, so the login is wiped after it
// is read.
std::string take_login(SMFICTX* context) {
  char* login = smfi_getsymval(context, c_text(kLoginMacro));
  if (login == nullptr) return {};
  std::string taken = login;
  *login = '\0';
  return taken;
}

// Nothing may unwind into C. Whatever goes wrong, the mail server goes on without us.
template <class Use>
sfsistat guarded_callback(SMFICTX* context, Use use) {
  const std::shared_lock lock(globals().mutex);
  auto* connection = static_cast<LibmilterConnection*>(smfi_getpriv(context));
  if (globals().shared == nullptr || connection == nullptr) return SMFIS_ACCEPT;
  try {
    return use(*connection);
  } catch (const std::exception& error) {
    log(Level::error, std::string("a message passes unjudged: ") + cause_of(error));
    return SMFIS_ACCEPT;
  }
}

// A step that fails cannot accept the message: libmilter would ignore the rest of it, while the mail server,
// which reads no reply until the end, waits for minutes.
template <class Use>
sfsistat on_step(SMFICTX* context, std::uint32_t no_reply, Use use) {
  return guarded_callback(context, [&](LibmilterConnection& connection) {
    try {
      use(connection.session);
    } catch (const std::exception&) {
      connection.step_failed = true;
    }
    return (connection.agreed.steps & no_reply) != 0 ? SMFIS_NOREPLY : SMFIS_CONTINUE;
  });
}

sfsistat on_negotiate(SMFICTX* context, unsigned long offered_actions, unsigned long offered_steps,
                      unsigned long, unsigned long, unsigned long* actions, unsigned long* steps,
                      unsigned long* reserved, unsigned long* also_reserved) {
  const std::shared_lock lock(globals().mutex);
  if (globals().shared == nullptr) return SMFIS_REJECT;
  try {
    const Capabilities agreed =
        negotiate({static_cast<std::uint32_t>(offered_actions), static_cast<std::uint32_t>(offered_steps)});
    std::unique_ptr<LibmilterConnection> connection(
        new LibmilterConnection{Session(*globals().shared), agreed});
    if (!globals().shared->admit()) return SMFIS_REJECT;
    *actions = agreed.actions;
    *steps = agreed.steps;
    *reserved = *also_reserved = 0;
    if ((agreed.actions & SMFIF_SETSYMLIST) != 0) {
      smfi_setsymlist(context, SMFIM_ENVFROM, c_text(kSenderMacros));
      smfi_setsymlist(context, SMFIM_EOM, c_text(kQueueIdMacro));
    }
    smfi_setpriv(context, connection.release());
    return SMFIS_CONTINUE;
  } catch (const std::exception& error) {
    log(Level::warning, std::string("closed a milter connection: ") + cause_of(error));
    return SMFIS_REJECT;
  }
}

sfsistat on_connect(SMFICTX* context, char* name, sockaddr* address) {
  std::array<char, NI_MAXHOST> text{};
  if (address != nullptr && (address->sa_family == AF_INET || address->sa_family == AF_INET6)) {
    getnameinfo(address, sizeof(sockaddr_in6), text.data(), text.size(), nullptr, 0, NI_NUMERICHOST);
  }
  return on_step(context, SMFIP_NR_CONN, [&](Session& session) { session.connect(name, text.data()); });
}

sfsistat on_helo(SMFICTX* context, char* name) {
  return on_step(context, SMFIP_NR_HELO, [&](Session& session) { session.helo(name); });
}

sfsistat on_sender(SMFICTX* context, char** words) {
  return on_step(context, SMFIP_NR_MAIL, [&](Session& session) {
    session.set_tls(!macro(context, kTlsMacro).empty());
    session.sender(words[0], take_login(context));
  });
}

sfsistat on_recipient(SMFICTX* context, char** words) {
  return on_step(context, SMFIP_NR_RCPT, [&](Session& session) { session.recipient(words[0]); });
}

sfsistat on_header(SMFICTX* context, char* name, char* value) {
  return on_step(context, SMFIP_NR_HDR, [&](Session& session) { session.header(name, value); });
}

sfsistat on_body(SMFICTX* context, unsigned char* bytes, std::size_t size) {
  return on_step(context, SMFIP_NR_BODY, [&](Session& session) {
    session.body({reinterpret_cast<char*>(bytes), size});
  });
}

sfsistat on_end_of_message(SMFICTX* context) {
  return guarded_callback(context, [&](LibmilterConnection& connection) {
    if (std::exchange(connection.step_failed, false)) {
      connection.session.abort();
      throw Error(Fault::internal, "there was no memory to hold it");
    }
    const MilterActions actions =
        connection.session.end_message(macro(context, kQueueIdMacro), connection.agreed);
    if (!actions.rejection.empty()) {
      smfi_setreply(context, c_text(kRejectionCode), c_text(kRejectionStatus), c_text(actions.rejection));
      return SMFIS_REJECT;
    }
    for (const auto& [name, index, value] : actions.changes) {
      smfi_chgheader(context, c_text(name), static_cast<int>(index), c_text(value));
    }
    for (const auto& [name, value] : actions.insertions)
      smfi_insheader(context, 0, c_text(name), c_text(value));
    for (const std::string& recipient : actions.removed_recipients) smfi_delrcpt(context, c_text(recipient));
    if (!actions.quarantine.empty()) smfi_quarantine(context, c_text(actions.quarantine));
    return SMFIS_CONTINUE;
  });
}

sfsistat on_abort(SMFICTX* context) {
  return on_step(context, 0, [](Session& session) { session.abort(); });
}

sfsistat on_close(SMFICTX* context) {
  return guarded_callback(context, [&](LibmilterConnection& connection) {
    smfi_setpriv(context, nullptr);
    delete &connection;
    return SMFIS_CONTINUE;
  });
}

// smfi_stop takes seconds and drops the sessions, so it is never called: libmilter ends with the process.
class LibmilterEngine final : public Engine {
 public:
  LibmilterEngine(SharedMilterState& shared, const Listener& listener)
      : its_listener_(fcntl(listener.descriptor(), F_DUPFD_CLOEXEC, 0)) {
    globals().shared = &shared;
    const smfiDesc callbacks{.xxfi_name = c_text("thresher"),
                             .xxfi_version = SMFI_VERSION,
                             .xxfi_connect = on_connect,
                             .xxfi_helo = on_helo,
                             .xxfi_envfrom = on_sender,
                             .xxfi_envrcpt = on_recipient,
                             .xxfi_header = on_header,
                             .xxfi_body = on_body,
                             .xxfi_eom = on_end_of_message,
                             .xxfi_abort = on_abort,
                             .xxfi_close = on_close,
                             .xxfi_negotiate = on_negotiate};
    const std::int64_t idle_seconds = shared.filter.settings()->milter.idle_timeout.count();
    constexpr int kLongestTimeout = INT_MAX / 1000;  // It counts in milliseconds.
    smfi_settimeout(idle_seconds == 0 || idle_seconds > kLongestTimeout ? kLongestTimeout
                                                                        : static_cast<int>(idle_seconds));
    smfi_setmaxdatasize(kLongestPacket - 1);
    smfi_setbacklog(SOMAXCONN);
    if (smfi_setconn(c_text("fd:" + std::to_string(its_listener_))) != MI_SUCCESS ||
        smfi_register(callbacks) != MI_SUCCESS || smfi_opensocket(false) != MI_SUCCESS) {
      throw Error(Fault::unavailable,
                  "libmilter does not take the socket; it needs Debian's `fd:` addresses");
    }
    std::thread([] {
      smfi_main();
      globals().listening = false;
      kill(getpid(), SIGTERM);  // It caught the signal itself, or gave up. Either way the daemon must follow.
    }).detach();
  }

  ~LibmilterEngine() override {
    const std::unique_lock lock(globals().mutex);
    globals().shared = nullptr;
  }

  // Puts a descriptor that never becomes ready in the place of libmilter's listener.
  void stop_accepting() override {
    const Descriptor silent(eventfd(0, EFD_CLOEXEC));
    if (globals().listening) dup2(silent.get(), its_listener_);
  }

  bool responsive() override { return globals().listening; }

 private:
  int its_listener_;
};

}  // namespace

std::unique_ptr<Engine> start_libmilter_engine(SharedMilterState& shared, const Listener& listener) {
  return std::make_unique<LibmilterEngine>(shared, listener);
}

}  // namespace thresher
