#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "cli/doctor/checks.hpp"
#include "core/text/ascii.hpp"

namespace thresher {
namespace {

struct KnownFilter {
  std::string_view name;
  std::string_view word;  ///< In its usual socket or service name.
  std::string_view port;
};

constexpr std::array kKnownFilters{
    KnownFilter{"Amavis", "amavis", ":10024"},   KnownFilter{"rspamd", "rspamd", ":11332"},
    KnownFilter{"SpamAssassin", "spamass", ""},  KnownFilter{"SpamAssassin", "spampd", ""},
    KnownFilter{"MIMEDefang", "mimedefang", ""}, KnownFilter{"bogofilter", "bogo", ""},
    KnownFilter{"DSPAM", "dspam", ""},           KnownFilter{"A spam filter", "spam", ""}};

}  // namespace

Findings check_other_filters(const std::vector<std::string>& entries) {
  Findings findings;
  for (const std::string& entry : entries) {
    const std::string text = ascii::lower(entry);
    const auto* const known = std::ranges::find_if(kKnownFilters, [&](const KnownFilter& filter) {
      return text.find(filter.word) != std::string::npos ||
             (!filter.port.empty() && text.find(filter.port) != std::string::npos);
    });
    if (known == kKnownFilters.end()) continue;
    findings.push_back(
        {"filters",
         Severity::warning,
         fmt::format("{} is in the chain too ({}); once Thresher is trained, the later of the two replaces "
                     "the other's X-Spam-Flag",
                     known->name, entry),
         {"# Keep both while Thresher learns. When `thresher status` shows that it is trained, and you trust",
          "# its verdicts, switch the other filter's spam checks off."}});
  }
  return findings;
}

}  // namespace thresher
