#include "core/feedback/fold.hpp"

#include <unicode/normalizer2.h>
#include <unicode/unistr.h>

#include "core/error.hpp"
#include "core/text/ascii.hpp"

namespace thresher {

std::string folded_name(std::string_view name) {
  if (ascii::is_7bit(name)) return ascii::lower(name);
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* folding = icu::Normalizer2::getNFKCCasefoldInstance(status);
  if (U_FAILURE(status)) throw Error(Fault::internal, std::string("ICU: ") + u_errorName(status));
  std::string folded;
  return folding->normalize(icu::UnicodeString::fromUTF8(name), status).toUTF8String(folded);
}

}  // namespace thresher
