#pragma once

#include <memory>
#include <span>
#include <string_view>

namespace thresher {

class Decompressor {
 public:
  virtual ~Decompressor() = default;

  /// Takes what it can off `input`, and returns how much of `output` it filled. Throws on damaged data.
  virtual std::size_t decompress(std::string_view& input, std::span<char> output) = 0;

  /// Whether the data may end here.
  virtual bool complete() const = 0;
};

/// The first bytes of a file tell its format.
inline constexpr std::size_t kSignatureBytes = 12;

/// The decompressor for a file that starts so, or null if it needs none. Throws for a format that
/// we cannot read.
std::unique_ptr<Decompressor> decompressor_for(std::string_view start);

}  // namespace thresher
