#pragma once

#include <span>
#include <string_view>

namespace thresher {

struct PageFile {
  std::string_view path;  ///< "/index.html"
  std::string_view content;
};

/// The files in page/. scripts/cmake/page.cmake writes the definition.
std::span<const PageFile> page_files();

}  // namespace thresher
