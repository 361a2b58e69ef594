#include "daemon/milter/actions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/feedback/delivery.hpp"
#include "core/mail/as_received.hpp"
#include "core/text/ascii.hpp"

namespace thresher {
namespace {

constexpr std::array<std::string_view, 6> kVerdictHeaders{
    "x-spam-flag", "x-spam-status", "x-thresher", "x-thresher-category", "x-spam", "x-spam-level"};
constexpr std::string_view kReservedPrefix = "x-thresher-";
constexpr std::size_t kMostForgedNames = 32;
constexpr std::size_t kLongestForgedName = 78;
// Postfix reads the headers anew for each deletion. This many take it about a second.
constexpr std::size_t kMostHeadersReread = 4'000'000;

constexpr double kMostStars = 50;
constexpr std::size_t kLongestHeaderLine = 998;

std::string thresher_header(const ScanResult& scan, Verdict verdict, const OriginalHeaders& original) {
  std::string value = fmt::format("{}{}; probability={:.4f}; id={}", scan.is_trial ? kTrialStamp : "",
                                  name_of(verdict), probability_of(scan.score), to_string(scan.id));
  if (scan.action == Action::quarantine) value += "; held";
  if (!original.lacked.empty()) value += fmt::format("; {}{}", kLackedField, fmt::join(original.lacked, ","));
  if (original.longest_line) value += fmt::format("; {}{}", kLongestLineField, *original.longest_line);
  if (!scan.still_learning.empty()) value += "; still learning: " + scan.still_learning;
  return value;
}

// The old value follows byte for byte, after white space, so that its encoded words stay whole.
void tag_subject(MilterActions& actions, const std::string& tag, const OriginalHeaders& original) {
  if (!original.has_subject) actions.insertions.emplace_back("Subject", tag);
  if (!original.subject) return;
  // Not `trim`, which would take the escape that begins a subject in raw ISO-2022-JP.
  const std::string_view old = original.subject->substr(
      std::min(original.subject->find_first_not_of(" \t\r\n"), original.subject->size()));
  if (old.starts_with(tag)) return;
  const bool fits = std::string_view("Subject:  ").size() + tag.size() + ascii::find_or_end(old, '\n') <=
                    kLongestHeaderLine;
  actions.changes.push_back(
      {"Subject", 1, old.empty() ? tag : fmt::format("{}{} {}", tag, fits ? "" : "\n", old)});
}

}  // namespace

void ForgedHeaders::note(std::string_view name) {
  ++headers_;
  if (!ascii::starts_with(name, "x-spam") && !ascii::starts_with(name, "x-thresher")) return;
  if (name.size() > kLongestForgedName) return;
  const std::string key = ascii::lower(name);
  const bool known =
      std::ranges::find(kVerdictHeaders, key) != kVerdictHeaders.end() || copies_.contains(key);
  if (known || (key.starts_with(kReservedPrefix) && copies_.size() < kMostForgedNames)) ++copies_[key];
}

std::vector<HeaderChange> ForgedHeaders::deletions(const MilterSettings& settings,
                                                   const ScanResult* scan) const {
  const bool has_verdict = scan != nullptr && !scan->is_trial && scan->still_learning.empty();
  std::vector<HeaderChange> deletions;
  for (const auto& [name, copies] : copies_) {
    if (!has_verdict && !name.starts_with("x-thresher")) continue;
    // Unless we write them, these two belong to some other filter.
    if ((name == "x-spam" && !settings.x_spam) || (name == "x-spam-level" && !settings.x_spam_level))
      continue;
    const std::size_t most = std::max<std::size_t>(kMostHeadersReread / headers_ / copies_.size(), 1);
    for (std::uint32_t index = std::min(copies, most); index > 0; --index) deletions.push_back({name, index});
  }
  return deletions;
}

MilterActions actions_for(const ScanResult& scan, const MilterSettings& milter,
                          std::vector<HeaderChange> deletions, const OriginalHeaders& original) {
  if (scan.is_trial) {
    return {.changes = std::move(deletions),
            .insertions = {{"X-Thresher", thresher_header(scan, scan.verdict, original)}}};
  }
  if (scan.action == Action::reject)
    return {.rejection = "Message refused as spam, id " + to_string(scan.id)};
  // Held mail is only delivered if the admin releases it, and it must then reach the inbox.
  const bool is_held = scan.action == Action::quarantine;
  const Verdict verdict = is_held ? Verdict::unsure : scan.verdict;
  const bool spam = verdict == Verdict::spam;
  MilterActions actions{.changes = std::move(deletions)};
  if (spam && !scan.policy.subject_tag.empty()) tag_subject(actions, scan.policy.subject_tag, original);

  auto& headers = actions.insertions;
  if (milter.x_spam_level && !is_held && scan.score >= 1 && scan.still_learning.empty()) {
    headers.emplace_back("X-Spam-Level",
                         std::string(static_cast<std::size_t>(std::min(scan.score, kMostStars)), '*'));
  }
  if (milter.x_spam && spam) headers.emplace_back("X-Spam", "Yes");
  if (!scan.category.empty()) headers.emplace_back("X-Thresher-Category", scan.category);
  headers.emplace_back("X-Thresher", thresher_header(scan, verdict, original));
  if (scan.still_learning.empty()) {
    headers.emplace_back("X-Spam-Status", fmt::format("{}, score={:.1f} required={:.1f}", spam ? "Yes" : "No",
                                                      scan.score, std::log(scan.policy.thresholds.bad)));
  }
  if (spam) headers.emplace_back("X-Spam-Flag", "YES");
  if (is_held) actions.quarantine = "Spam, id " + to_string(scan.id);
  return actions;
}

}  // namespace thresher
