#include "core/location.hpp"

namespace thresher {

bool is_postgres_url(std::string_view location) {
  return location.starts_with("postgresql://") || location.starts_with("postgres://");
}

std::string shown_location(std::string_view location) {
  const auto scheme_end = location.find("://");
  if (scheme_end == std::string_view::npos) return std::string(location);
  const std::string scheme(location.substr(0, scheme_end + 3));
  auto rest = location.substr(scheme.size());
  // A password that was not percent-encoded can hold any of the URL's separators. With a "?" before
  // the last "@", there is no telling the password from the host.
  if (const auto at = rest.rfind('@'); at != std::string_view::npos) {
    if (rest.find('?') < at) return scheme + "...";
    rest.remove_prefix(at + 1);
  }
  return scheme + std::string(rest.substr(0, rest.find('?')));
}

}  // namespace thresher
