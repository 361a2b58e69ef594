#include "service/feedback/report_desk.hpp"

#include <fmt/core.h>

#include <set>

#include "core/error.hpp"
#include "core/origin/authentication.hpp"
#include "core/origin/domain.hpp"
#include "core/text/printable.hpp"
#include "platform/clock.hpp"
#include "platform/log.hpp"
#include "service/feedback/queue.hpp"

namespace thresher {
namespace {

constexpr std::size_t kMostReportersInAnHour = 100'000;
constexpr std::size_t kUnusedReportsShown = 5;

Label label_of_report(const Envelope& envelope, const ReportSettings& settings) {
  std::set<Label> labels;
  for (const std::string& recipient : envelope.recipients) {
    if (const auto label = settings.label_for(recipient)) labels.insert(*label);
  }
  if (labels.size() != 1) throw Error(Fault::bad_data, "it goes to both the spam and the not-spam address");
  return *labels.begin();
}

Proof proof_of_report(const Message& message, const Envelope& envelope, const Settings& settings) {
  const std::string domain = organisational_domain(domain_of_address(sender_address(message)));
  return authentication_of(trace_of(message, &envelope, settings.relays), domain, settings.authserv_id).proof;
}

}  // namespace

std::string report_queue(const Settings& settings) {
  return state_file(settings, "reports");
}

bool ReportDesk::take(const MailedReport& report, const Settings& settings, const Owners& owners) {
  try {
    enqueue(report, settings, owners);
    return true;
  } catch (const std::exception& error) {
    note_unused(report.envelope.queue_id, std::string(cause_of(error)) + "; it goes on as ordinary mail");
    return false;
  }
}

void ReportDesk::enqueue(const MailedReport& report, const Settings& settings, const Owners& owners) {
  const Message message = parse_headers(report.bytes);
  const Proof proof = proof_of_report(message, report.envelope, settings);
  const std::string user = reporter_of({message, report.envelope, report.login, proof}, settings.reports,
                                       settings.identities, owners);
  if (user.empty()) throw Error(Fault::bad_data, "its sender has no name");
  const Label label = label_of_report(report.envelope, settings.reports);
  if (report.is_cut) throw Error(Fault::bad_data, "it is too large");
  const std::size_t count = originals_in(report.bytes, settings.reports).count();
  if (count == 0) throw Error(Fault::bad_data, kNoOriginal);
  if (count > kMostOriginalsInReport)
    throw Error(Fault::bad_data, fmt::format("it holds over {} messages", kMostOriginalsInReport));
  charge(user, count);
  const std::string queue = report_queue(settings);
  make_private_queue(queue);
  try {
    enqueue_move(queue, {.login = user,
                         .from = report.envelope.queue_id,
                         .to = std::string(name_of(label)),
                         .message = std::string(report.bytes)});
  } catch (const Error& error) {
    if (error.fault() != Fault::try_again) throw;
    throw Error(Fault::try_again, "the queue " + queue + " is full");
  }
}

void ReportDesk::charge(const std::string& user, std::size_t originals) {
  const Time time = now();
  allowance_.with([&](Allowance& allowance) {
    if (std::chrono::abs(time - allowance.hour) >= std::chrono::hours(1)) allowance = {time};
    if (allowance.originals.size() == kMostReportersInAnHour)
      throw Error(Fault::try_again, "too many users have reported mail in this hour");
    std::size_t& used = allowance.originals[user];
    if (used + originals > kMostOriginalsInAnHour) {
      throw Error(Fault::try_again,
                  fmt::format("its sender would exceed {} messages in an hour", kMostOriginalsInAnHour));
    }
    used += originals;
  });
}

void ReportDesk::note_unused(std::string_view queue_id, const std::string& cause) {
  const std::string id = queue_id.empty() ? "NOQUEUE" : printable(queue_id);
  log(Level::warning, fmt::format("{}: the report teaches nothing: {}", id, cause));
  unused_.with([&](UnusedReports& unused) {
    ++unused.count;
    if (unused.latest.size() == kUnusedReportsShown) unused.latest.erase(unused.latest.begin());
    unused.latest.emplace_back(id, cause);
  });
}

}  // namespace thresher
