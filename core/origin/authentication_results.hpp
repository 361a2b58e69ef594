#pragma once

#include <string>
#include <string_view>
#include <vector>

// The syntax of the headers in which a mail server notes what it has checked. All that is returned is in
// lower case, without comments and unquoted.
namespace thresher {

struct Property {
  std::string name;  ///< Such as "header.d".
  std::string value;
};

/// The outcome of one check, such as "dkim=pass header.d=example.com".
struct CheckResult {
  std::string method;
  std::string result;
  std::vector<Property> properties;

  /// The first value with this name. Empty if there is none.
  std::string_view property(std::string_view name) const;
};

struct AuthenticationResults {
  std::string authserv_id;  ///< Without the "/" and job id that OpenDKIM and OpenDMARC can add.
  std::vector<CheckResult> results;
};

/// By RFC 8601.
AuthenticationResults parse_authentication_results(std::string_view value);

/// By RFC 7208, section 9.1. The method is "spf".
CheckResult parse_received_spf(std::string_view value);

}  // namespace thresher
