#pragma once

#include <span>

#include "daemon/component.hpp"
#include "daemon/http/exchange.hpp"

namespace thresher {

struct PageFile {
  std::string_view path;  ///< "/index.html"
  std::string_view content;
};

/// The files in page/. scripts/cmake/page.cmake writes the definition.
std::span<const PageFile> page_files();

/// The `Dispatch` of the daemon's web server.
std::variant<Response, Work> route(const DaemonContext& context, const Request& request,
                                   std::string_view token);

}  // namespace thresher
