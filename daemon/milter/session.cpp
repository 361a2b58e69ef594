#include "daemon/milter/session.hpp"

#include <fmt/core.h>
#include <libmilter/mfapi.h>

#include <algorithm>
#include <bit>
#include <memory>

#include "core/error.hpp"
#include "core/mail/broken_lines.hpp"
#include "core/text/ascii.hpp"
#include "core/text/printable.hpp"
#include "platform/log.hpp"

namespace thresher {
namespace {

constexpr MailBuffer::Limits kContentLimits{.own = 32 << 10, .most = kMaxMessageBytes};
constexpr MailBuffer::Limits kRecipientLimits{.own = 1000, .most = 1 << 20};
constexpr std::size_t kLongestEnvelopeField = 320;

constexpr std::uint32_t kNeededActions = SMFIF_ADDHDRS | SMFIF_CHGHDRS;
constexpr std::uint32_t kWantedActions = kNeededActions | SMFIF_DELRCPT | SMFIF_QUARANTINE | SMFIF_SETSYMLIST;
constexpr std::uint32_t kWantedSteps = SMFIP_NR_HELO | SMFIP_NODATA | SMFIP_NOEOH | SMFIP_NOUNKNOWN |
                                       SMFIP_NR_CONN | SMFIP_NR_MAIL | SMFIP_NR_RCPT | SMFIP_NR_HDR |
                                       SMFIP_NR_BODY;

// Local mail comes without the angle brackets.
std::string_view bare_address(std::string_view address) {
  if (address.starts_with('<') && address.ends_with('>')) address = address.substr(1, address.size() - 2);
  return first_bytes(address, kLongestEnvelopeField);
}

std::string outcome_of(const ScanResult& scan) {
  std::string outcome =
      fmt::format("{} score={:.2f} id={}", name_of(scan.verdict), scan.score, to_string(scan.id));
  if (scan.action != Action::deliver) outcome += fmt::format(" action={}", name_of(scan.action));
  if (scan.is_trial) outcome += " (trial)";
  if (!scan.policy.name.empty()) outcome += " (policy for " + scan.policy.name + ")";
  if (!scan.still_learning.empty()) outcome += " (still learning)";
  if (!scan.decided_by.empty()) outcome += " (" + scan.decided_by + ")";
  return outcome;
}

}  // namespace

bool SharedMilterState::admit() {
  const std::int64_t limit = std::min(filter.settings()->milter.max_connections, affordable_connections);
  if (connections <= limit) return true;
  // Only the 1st, 2nd, 4th, 8th... refusal is logged, so that a flood does not fill the log.
  if (const std::uint64_t count = ++refused; std::has_single_bit(count)) {
    const char* cause =
        limit == affordable_connections ? "the limit on open files" : "milter.max_connections";
    log(Level::warning,
        fmt::format("refused a milter connection ({} so far): {} allows {}", count, cause, limit));
  }
  return false;
}

Capabilities negotiate(Capabilities offered) {
  if ((offered.actions & kNeededActions) != kNeededActions) {
    throw Error(Fault::bad_data, "the mail server does not offer to add and change headers");
  }
  return {.actions = offered.actions & kWantedActions, .steps = offered.steps & kWantedSteps};
}

Session::IncomingMessage::IncomingMessage(MailPool& pool)
    : recipients(pool, kRecipientLimits), content(pool, kContentLimits) {}

OriginalHeaders Session::IncomingMessage::original_headers() const {
  OriginalHeaders own{.has_subject = has_subject, .longest_line = longest_breakable_line(content.bytes())};
  if (subject_span) own.subject = content.bytes().substr(subject_span->first, subject_span->second);
  for (std::size_t i = 0; i < kSuppliedHeaders.size(); ++i) {
    if (!has_supplied_header.at(i)) own.lacked.push_back(kSuppliedHeaders.at(i));
  }
  if (!sender.empty() && sender.find('@') == std::string::npos) own.lacked.push_back(kLackedSenderDomain);
  return own;
}

Session::Session(SharedMilterState& shared) : shared_(shared) {
  ++shared_.connections;
}

Session::~Session() {
  abort();
  --shared_.connections;
}

void Session::connect(std::string_view client_name, std::string_view client_address) {
  abort();
  const std::string name(first_bytes(client_name, kLongestEnvelopeField));
  // If the client gives no HELO, servers write its name in that place.
  client_ = {.address = parse_ip_address(client_address), .name = name, .helo = name};
}

void Session::helo(std::string_view name) {
  client_.helo = first_bytes(name, kLongestEnvelopeField);
}

void Session::sender(std::string_view address, std::string_view login) {
  abort();
  incoming().sender = bare_address(address);
  incoming().login = first_bytes(login, kLongestEnvelopeField);
  if (!login.empty()) incoming().exemption = "authenticated";
}

void Session::recipient(std::string_view address) {
  IncomingMessage& message = incoming();
  message.recipients.append(std::string(bare_address(address)) + '\0');
  if (!message.report && shared_.filter.settings()->reports.label_for(bare_address(address)))
    message.report.emplace(shared_.pool, kContentLimits);
}

void Session::header(std::string_view name, std::string_view value, bool whole) {
  IncomingMessage& message = incoming();
  if (message.report && !message.in_body) message.report->append(fmt::format("{}: {}\r\n", name, value));
  if (message.exemption != nullptr) {
    // A user's own headers tell what is worth remembering of their mail.
    if (!message.login.empty()) message.content.append(fmt::format("{}: {}\r\n", name, value));
    return;
  }
  name = ascii::trim_end(name);
  message.forged.note(name);
  // An incoming X-Thresher header is deleted, so it must not count towards the digest.
  if (message.in_body || ascii::equals(name, "x-thresher")) return;
  for (std::size_t i = 0; i < kSuppliedHeaders.size(); ++i) {
    if (ascii::equals(name, kSuppliedHeaders.at(i))) message.has_supplied_header.at(i) = true;
  }
  message.content.append(name);
  message.content.append(": ");
  const std::size_t start = size();
  message.content.append(value);
  if (!message.has_subject && ascii::equals(name, "subject")) {
    message.has_subject = true;
    if (whole && !message.content.cut()) message.subject_span = {start, value.size()};
  }
  message.content.append("\r\n");
}

void Session::body(std::string_view chunk) {
  IncomingMessage& message = incoming();
  const bool is_first = !std::exchange(message.in_body, true);
  const auto append_to = [&](MailBuffer& buffer) {
    if (is_first) buffer.append("\r\n");
    buffer.append(chunk);
  };
  if (message.report) append_to(*message.report);
  if (message.exemption == nullptr) append_to(message.content);
}

MilterActions Session::end_message(std::string_view queue_id, Capabilities agreed) {
  ++shared_.scans_begun;
  // The scan must count as ended even if this throws. Otherwise the watchdog would take it for stuck.
  const auto end = [](Session* session) {
    session->abort();
    ++session->shared_.scans_ended;
  };
  const std::unique_ptr<Session, decltype(end)> ending(this, end);
  Envelope known = envelope(queue_id);
  known.can_quarantine = (agreed.actions & SMFIF_QUARANTINE) != 0;
  const auto log_outcome = [&](Level level, std::string_view outcome) {
    log(level, fmt::format("{}: {} client={} from=<{}>", known.queue_id.empty() ? "NOQUEUE" : known.queue_id,
                           outcome, client_.address ? format_ip_address(*client_.address) : "unknown",
                           known.sender));
  };
  std::vector<std::string> report_addresses = hand_in_report(known);
  MilterActions actions;
  if (!report_addresses.empty() && known.recipients.empty()) {
    ++shared_.skipped;
    log_outcome(Level::info, "taken as a report");
  } else if (const char* exemption = incoming().exemption) {
    ++shared_.skipped;
    if (!incoming().login.empty() && !incoming().report) note_outgoing(known);
    log_outcome(Level::info, fmt::format("skipped ({})", exemption));
  } else {
    try {
      std::string outcome;
      actions = judge(known, outcome);
      log_outcome(Level::info, outcome);
    } catch (const std::exception& error) {
      actions = {.changes = incoming().forged.deletions(shared_.filter.settings()->milter, nullptr)};
      log_outcome(Level::warning, fmt::format("unjudged ({})", cause_of(error)));
    }
  }
  if ((agreed.actions & SMFIF_DELRCPT) != 0 && actions.rejection.empty())
    actions.removed_recipients = std::move(report_addresses);
  return actions;
}

void Session::abort() {
  if (!incoming_) return;
  incoming_.reset();
  --shared_.messages_in_flight;
}

Session::IncomingMessage& Session::incoming() {
  if (incoming_) return *incoming_;
  IncomingMessage& fresh = incoming_.emplace(shared_.pool);
  ++shared_.messages_in_flight;
  const auto settings = shared_.filter.settings();
  if (client_.address && is_in_any(settings->milter.skip_networks, *client_.address))
    fresh.exemption = "milter.skip_networks";
  return fresh;
}

Envelope Session::envelope(std::string_view queue_id) {
  Envelope envelope{.queue_id = std::string(first_bytes(queue_id, kLongestEnvelopeField)),
                    .sender = incoming().sender,
                    .client = client_};
  std::string_view rest = incoming().recipients.bytes();
  for (std::size_t end = 0; (end = rest.find('\0')) != std::string_view::npos; rest.remove_prefix(end + 1)) {
    envelope.recipients.emplace_back(rest.substr(0, end));
  }
  return envelope;
}

// If the message is taken as a report, this moves the report addresses out of the envelope.
std::vector<std::string> Session::hand_in_report(Envelope& envelope) {
  const IncomingMessage& message = incoming();
  if (!message.report) return {};
  const auto settings = shared_.filter.settings();
  const MailedReport report{.bytes = message.report->bytes(),
                            .is_cut = message.report->cut() || message.recipients.cut(),
                            .login = message.login,
                            .envelope = envelope};
  if (!shared_.filter.reports().take(report, *settings, *shared_.filter.owners())) return {};
  std::vector<std::string> addresses;
  std::erase_if(envelope.recipients, [&](const std::string& recipient) {
    const bool is_for_reports = settings->reports.label_for(recipient).has_value();
    if (is_for_reports) addresses.push_back('<' + recipient + '>');
    return is_for_reports;
  });
  return addresses;
}

// The message must go out even if this fails.
void Session::note_outgoing(const Envelope& envelope) {
  try {
    shared_.filter.note_outgoing(incoming().content.bytes(), envelope, incoming().login);
  } catch (const std::exception& error) {
    log(Level::warning, fmt::format("{}: not remembered ({})", envelope.queue_id, cause_of(error)));
  }
}

MilterActions Session::judge(const Envelope& envelope, std::string& outcome) {
  body("");
  const IncomingMessage& message = incoming();
  const std::string_view content = message.content.bytes();
  const ScanResult scan = shared_.filter.scan(content, envelope);
  const auto settings = shared_.filter.settings();
  MilterActions actions = actions_for(
      scan, settings->milter, message.forged.deletions(settings->milter, &scan), message.original_headers());
  outcome = outcome_of(scan);
  if (message.content.cut()) outcome += fmt::format(" (judged on its first {} bytes)", content.size());
  return actions;
}

}  // namespace thresher
