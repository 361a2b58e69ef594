#include "tests/support/scratch.hpp"

#include <cstdlib>
#include <fstream>
#include <system_error>

namespace thresher {

Scratch::Scratch() {
  std::string pattern = std::filesystem::temp_directory_path() / "thresher-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::system_error(errno, std::generic_category(), pattern);
  path_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path Scratch::write(const std::filesystem::path& relative, std::string_view content) const {
  auto file = path_ / relative;
  std::filesystem::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << content;
  return file;
}

}  // namespace thresher
