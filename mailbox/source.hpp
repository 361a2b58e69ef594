#pragma once

#include <memory>
#include <string>

namespace thresher {

class Decompressor;

/// The content of an open file or pipe, decompressed if it is gzip or zstd.
class Source {
 public:
  explicit Source(int descriptor);
  ~Source();

  /// Appends more of the content, or returns false at its end. Throws if it cannot be read.
  bool read_more(std::string& bytes);

 private:
  bool read_raw(std::string& bytes);
  bool read_compressed(std::string& bytes);

  int descriptor_;
  std::unique_ptr<Decompressor> decompressor_;
  std::string compressed_;
  std::size_t compressed_at_ = 0;
  std::size_t total_in_ = 0;
  std::size_t total_out_ = 0;
  bool ended_ = false;
};

}  // namespace thresher
