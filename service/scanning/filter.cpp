#include "service/scanning/filter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "core/error.hpp"
#include "core/feedback/delivery.hpp"
#include "core/origin/trace.hpp"
#include "core/search/search_text.hpp"
#include "core/text/ascii.hpp"
#include "core/text/own_text.hpp"
#include "core/text/printable.hpp"
#include "platform/clock.hpp"

namespace thresher {
namespace {

constexpr std::size_t kLongestKeptRecipients = 4096;

std::string kept_text(std::string_view text) {
  return printable(first_bytes(text, kLongestKeptText));
}

Audience audience_in(const Envelope& envelope, const Settings& settings, const Owners& owners) {
  std::vector<Addressee> addressees;
  addressees.reserve(envelope.recipients.size());
  for (const std::string& recipient : envelope.recipients) {
    addressees.push_back({recipient, settings.identities.user_of(recipient, owners)});
  }
  Audience audience = audience_of(addressees, settings);
  if (!envelope.can_quarantine) audience.policy.quarantine_above.reset();
  return audience;
}

std::string kept_list(std::span<const std::string> addresses) {
  std::string list;
  for (const std::string& address : addresses) {
    if (list.size() + address.size() > kLongestKeptRecipients) break;
    list.append(list.empty() ? "" : " ").append(address);
  }
  return list;
}

// What is known of a message without judging it.
ScanRecord record_of_arrival(ScanId id, const Message& message, const Envelope& envelope,
                             std::span<const std::string> users, const Settings& settings) {
  const std::string from = sender_address(message);
  const auto client = trace_of(message, &envelope, settings.relays).client.address;
  ScanRecord record{.id = id,
                    .queue_id = kept_text(envelope.queue_id),
                    .sender = kept_text(from.empty() ? envelope.sender : from),
                    .sender_name = kept_text(display_name_in(message.header("from"))),
                    .envelope_sender = kept_text(envelope.sender),
                    .recipients = kept_list(users),
                    .addressed_to = printable(kept_list(envelope.recipients)),
                    .client = client ? format_ip_address(*client) : "",
                    .message_id = hash_of_message_id(message.header("message-id")),
                    .subject = kept_text(message.header("subject")),
                    .is_judged = false,
                    .action = Action::deliver};
  for (std::string* other : {&record.sender_name, &record.envelope_sender}) {
    if (ascii::lower(*other) == from) other->clear();
  }
  if (record.addressed_to == record.recipients) record.addressed_to.clear();
  return record;
}

// No other filter sees the test message of `doctor`.
std::optional<Label> other_verdict_on(const Message& message, const Envelope& envelope) {
  if (envelope.recipients.size() == 1 && envelope.recipients.front() == kDoctorsAddress) return std::nullopt;
  return other_filters_verdict(message);
}

ScanRecord record_of(const ScanResult& scan, TokenizedMessage mail, HashKey key, const Envelope& envelope,
                     std::span<const std::string> users, const Settings& settings) {
  ScanRecord record = record_of_arrival(scan.id, mail.message, envelope, users, settings);
  record.digest = digest_of(mail.message, key);
  record.is_judged = true;
  record.verdict = scan.verdict;
  record.score = scan.score;
  record.totals = scan.totals;
  record.decided_by = scan.decided_by;
  record.policy = scan.policy.name;
  record.action = scan.action;
  if (scan.is_trial) record.other_verdict = other_verdict_on(mail.message, envelope);
  record.category = scan.category;
  record.is_forged = scan.is_forged;
  record.features = std::move(mail.extraction.features);
  return record;
}

}  // namespace

Filter::Filter(Settings settings)
    : settings_(std::make_shared<const Settings>(std::move(settings))),
      model_(this->settings()->database),
      history_writer_(settings_),
      node_(std::random_device()()) {}

ScanResult Filter::scan(std::string_view bytes, const Envelope& envelope) {
  const auto start = std::chrono::steady_clock::now();
  try {
    ScanResult scan = judge_and_record(bytes, envelope);
    ++counters_.by_verdict.at(static_cast<std::size_t>(scan.verdict));
    counters_.microseconds += (std::chrono::steady_clock::now() - start) / std::chrono::microseconds(1);
    return scan;
  } catch (...) {
    counters_.last_unjudged = now();
    ++counters_.unjudged;
    record_unjudged(bytes, envelope);
    throw;
  }
}

void Filter::record_unjudged(std::string_view bytes, const Envelope& envelope) {
  const auto settings = this->settings();
  if (settings->keep_history == Duration::zero()) return;
  const Audience audience = audience_in(envelope, *settings, *owners_.get());
  history_writer_.record_unjudged(
      record_of_arrival(next_id(), parse_headers(bytes), envelope, audience.users, *settings));
}

ScanResult Filter::judge_and_record(std::string_view bytes, const Envelope& envelope) {
  const auto model = model_.require();
  const auto settings = this->settings();
  const bool keeps_history = settings->keep_history > Duration::zero();

  const Audience audience = audience_in(envelope, *settings, *owners_.get());
  TokenizedMessage mail = read_message(bytes, model->key, *settings, &envelope);
  const auto correspondence = model_.correspondence();
  note_own_domains(mail.message, envelope, *correspondence);
  const ListsInMemory listed = lists();
  ScanResult scan = judge_message(mail, InMemory(*model), *settings, audience, {.totals = keeps_history},
                                  *correspondence, &listed);
  scan.id = next_id();
  scan.is_trial = settings->milter.trial;
  if (scan.is_trial) scan.action = Action::deliver;
  if (const auto choice = model_.choose_category(mail.message, settings->category_thresholds))
    scan.category = choice->category;
  if (keeps_history) {
    std::string text = own_text(mail.message.text, kSketchedBytes);
    history_writer_.record(record_of(scan, std::move(mail), model->key, envelope, audience.users, *settings),
                           std::move(text), model->key);
  } else {
    history_writer_.tally(
        tally_key(time_of(scan.id), scan.verdict, scan.score, std::nullopt, scan.decided_by));
  }
  return scan;
}

void Filter::note_outgoing(std::string_view headers, const Envelope& envelope, std::string_view login) {
  const auto settings = this->settings();
  if (settings->keep_sent == Duration::zero()) return;
  if (auto mail = submitted_mail(headers, envelope, login, settings->identities, *owners(), now()))
    sent_writer_.remember(std::move(*mail));
}

// A domain is the site's own if a user sends from an address in it, and outside mail comes in for that
// address. Less would not do: users can name their private address in Reply-To, and local programs write to
// any.
void Filter::note_own_domains(const Message& message, const Envelope& envelope,
                              const Correspondence& correspondence) {
  for (const std::string& recipient : envelope.recipients) {
    std::string address = owner_named(recipient);
    if (!correspondence.by_name.contains(address)) continue;
    const std::string domain = domain_name_of(address);
    if (domain.empty() || correspondence.own_domains.contains(domain)) continue;
    const auto client = trace_of(message, &envelope, settings()->relays).client.address;
    if (client && !is_internal(*client)) sent_writer_.note_own(std::move(address));
  }
}

void Filter::set_owners(Owners owners) {
  owners_domains_.exchange(std::make_shared<const std::set<std::string>>(domains_of_owners(owners)));
  owners_.exchange(std::make_shared<const Owners>(std::move(owners)));
}

ScanId Filter::next_id() {
  using std::chrono::microseconds;
  const auto time = std::chrono::floor<microseconds>(std::chrono::system_clock::now());
  return last_id_time_.with([&](auto& last) {
    // Ids stay distinct within a tick, but follow a clock that is put back.
    const bool is_same_tick = time <= last && last - time < std::chrono::seconds(1);
    last = is_same_tick ? last + microseconds(1) : time;
    return make_scan_id(last, node_);
  });
}

void Filter::reconfigure(Settings settings) {
  if (settings.database != this->settings()->database) {
    throw Error(Fault::config, "database: changing it takes a restart");
  }
  settings_.exchange(std::make_shared<const Settings>(std::move(settings)));
}

std::string Filter::database_problem() const {
  const std::string reading = model_.problem();
  return reading.empty() ? history_writer_.problem() : reading;
}

}  // namespace thresher
