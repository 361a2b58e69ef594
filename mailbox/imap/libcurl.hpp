#pragma once

#include <curl/curl.h>

#include "platform/shared_library.hpp"

namespace thresher {

// clang-format off
#define THRESHER_LIBCURL_FUNCTIONS(F)                                                               \
  F(curl_easy_cleanup) F(curl_easy_getinfo) F(curl_easy_init) F(curl_easy_perform)                  \
  F(curl_easy_recv) F(curl_easy_send) F(curl_easy_setopt) F(curl_easy_strerror) F(curl_global_init)
// clang-format on

/// libcurl, loaded at first use: only sites that learn over IMAP need it.
struct Libcurl {
  THRESHER_LIBCURL_FUNCTIONS(THRESHER_DECLARE_FUNCTION)
};

/// Throws if it is not installed.
const Libcurl& libcurl();

}  // namespace thresher
