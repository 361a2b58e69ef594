#include "mailbox/imap/libcurl.hpp"

namespace thresher {

const Libcurl& libcurl() {
  static const Libcurl functions = [] {
    const SharedLibrary library("libcurl.so.4", "IMAP needs libcurl (libcurl4)");
    const Libcurl loaded{THRESHER_LIBCURL_FUNCTIONS(THRESHER_LOAD_FUNCTION)};
    if (loaded.curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
      throw Error(Fault::unavailable, "libcurl does not start");
    return loaded;
  }();
  return functions;
}

}  // namespace thresher
