#include "core/location.hpp"

namespace thresher {

bool is_postgres_url(std::string_view location) {
  return location.starts_with("postgresql://") || location.starts_with("postgres://");
}

bool is_file_location(std::string_view location) {
  const auto has = [&](std::string_view part) { return location.find(part) != std::string_view::npos; };
  return !has("://") && !has("password=") && !has("dbname=") && !has("postgresql:") && !has("postgres:");
}

std::string shown_location(std::string_view location) {
  const auto scheme_end = location.find("://");
  if (!is_file_location(location) && scheme_end == std::string_view::npos) return "...";
  if (scheme_end == std::string_view::npos) return std::string(location);
  const std::string scheme(location.substr(0, scheme_end + 3));
  auto rest = location.substr(scheme.size());
  // A password that was not percent-encoded can hold any of the URL's separators. With a "?" before
  // the last "@", there is no telling the password from the host.
  if (const auto at = rest.rfind('@'); at != std::string_view::npos) {
    if (rest.find('?') < at) return scheme + "...";
    rest.remove_prefix(at + 1);
  }
  rest = rest.substr(0, rest.find('?'));
  // Without its "@" or "?", a password stands where the port or the database's name should.
  const auto host = rest.substr(0, rest.find('/'));
  const auto colon = host.ends_with(']') ? std::string_view::npos : host.rfind(':');
  const bool odd_port = colon != std::string_view::npos &&
                        host.find_first_not_of("0123456789", colon + 1) != std::string_view::npos;
  const bool is_list = host.find(',') != std::string_view::npos;
  if ((odd_port && !is_list) || rest.find('=') != std::string_view::npos) return scheme + "...";
  return scheme + std::string(rest);
}

}  // namespace thresher
