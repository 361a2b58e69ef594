#include "cli/doctor/checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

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

std::vector<std::string> open_sandbox_to(const std::filesystem::path& folder) {
  return {"systemctl edit thresher  # Under [Service], add ReadWritePaths=" +
              std::filesystem::absolute(folder).string(),
          "systemctl restart thresher"};
}

SocketAddress Installation::milter_address() const {
  return parse_socket_address(daemon.contains("milter") ? daemon["milter"]["listen"].get<std::string>()
                                                        : settings.milter.listen);
}

std::string Installation::advice_to_set(std::string_view setting) const {
  return fmt::format("# In {}, set {}", settings.file.empty() ? kDefaultConfigFile : settings.file, setting);
}

void check_other_filter(const std::string& entry, Findings& findings) {
  const std::string text = ascii::lower(entry);
  const auto* const known = std::ranges::find_if(kKnownFilters, [&](const KnownFilter& filter) {
    return text.find(filter.word) != std::string::npos ||
           (!filter.port.empty() && text.find(filter.port) != std::string::npos);
  });
  if (known == kKnownFilters.end()) return;
  findings.push_back(
      {"filters",
       Severity::warning,
       fmt::format("{} is in the chain too ({}); once Thresher is trained, the later of the two replaces "
                   "the other's X-Spam-Flag",
                   known->name, entry),
       {"# Keep both while Thresher learns. When `thresher status` shows that it is trained, and you trust",
        "# its verdicts, switch the other filter's spam checks off."}});
}

}  // namespace thresher
