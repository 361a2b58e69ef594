#pragma once

#include <string>
#include <string_view>

namespace thresher {

/// What follows the last "@". Empty if there is none.
std::string_view domain_of_address(std::string_view address);

/// A host name as the DNS has it: in lower case, in punycode and without a final dot.
std::string ascii_domain(std::string_view host);

/// The address with its international domain in punycode. Any other address is returned as it is, even if
/// `ascii_domain` would drop an invisible character from it, since a checker has not.
std::string in_punycode(std::string_view address);

/// A host name with its punycode decoded. One that is not valid stays as it is.
std::string unicode_domain(std::string_view host);

/// The part of a host name that somebody has registered, by the public suffix list and in the form of
/// `ascii_domain`: "example.co.uk" of "mx.example.co.uk". A public suffix is its own.
std::string organisational_domain(std::string_view host);

}  // namespace thresher
