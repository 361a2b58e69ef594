#include "core/origin/domain.hpp"

#include <libpsl.h>
#include <unicode/bytestream.h>
#include <unicode/idna.h>

#include <memory>

#include "core/text/ascii.hpp"

namespace thresher {
namespace {

constexpr std::size_t kLongestHostName = 255;

}  // namespace

std::string_view domain_of_address(std::string_view address) {
  const std::size_t at = address.rfind('@');
  return at == std::string_view::npos ? std::string_view() : address.substr(at + 1);
}

std::string ascii_domain(std::string_view host) {
  if (host.ends_with('.')) host.remove_suffix(1);
  if (ascii::is_7bit(host) || host.size() > kLongestHostName) return ascii::lower(host);
  UErrorCode status = U_ZERO_ERROR;
  const std::unique_ptr<icu::IDNA> idna(
      icu::IDNA::createUTS46Instance(UIDNA_NONTRANSITIONAL_TO_ASCII, status));
  std::string converted;
  icu::StringByteSink sink(&converted);
  icu::IDNAInfo info;
  if (idna) idna->nameToASCII_UTF8(host, sink, info, status);
  return U_FAILURE(status) || info.hasErrors() != 0 ? ascii::lower(host) : converted;
}

std::string in_punycode(std::string_view address) {
  const std::string_view host = domain_of_address(address);
  if (ascii::is_7bit(host)) return std::string(address);
  const std::string converted = ascii_domain(host);
  if (converted.find("xn--") == std::string::npos) return std::string(address);
  return std::string(address.substr(0, address.size() - host.size())) + converted;
}

std::string unicode_domain(std::string_view host) {
  UErrorCode status = U_ZERO_ERROR;
  const std::unique_ptr<icu::IDNA> idna(
      icu::IDNA::createUTS46Instance(UIDNA_NONTRANSITIONAL_TO_UNICODE, status));
  std::string converted;
  icu::StringByteSink sink(&converted);
  icu::IDNAInfo info;
  if (idna) idna->nameToUnicodeUTF8(host, sink, info, status);
  return U_FAILURE(status) || info.hasErrors() != 0 ? std::string(host) : converted;
}

std::string organisational_domain(std::string_view host) {
  std::string name = ascii_domain(host);
  if (name.size() > kLongestHostName) return name;
  const char* registered = psl_registrable_domain(psl_builtin(), name.c_str());
  return registered == nullptr ? name : registered;
}

}  // namespace thresher
