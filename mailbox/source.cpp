#include "mailbox/source.hpp"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <utility>

#include "core/error.hpp"
#include "core/mail/message.hpp"
#include "mailbox/decompressor.hpp"

namespace thresher {
namespace {

using ReadBlock = std::array<char, std::size_t{64} << 10>;

}  // namespace

Source::Source(int descriptor) : descriptor_(descriptor) {}

Source::~Source() = default;

bool Source::read_more(std::string& bytes) {
  if (decompressor_) return read_compressed(bytes);
  if (total_in_ > 0) return read_raw(bytes);
  std::string start;
  while (start.size() < kSignatureBytes && read_raw(start)) {
  }
  decompressor_ = decompressor_for(start);
  if (decompressor_) {
    compressed_ = std::move(start);
    return read_compressed(bytes);
  }
  bytes = bytes.empty() ? std::move(start) : bytes + start;
  return total_in_ > 0;
}

bool Source::read_raw(std::string& bytes) {
  ReadBlock block;
  while (!ended_) {
    const ssize_t size = ::read(descriptor_, block.data(), block.size());
    if (size > 0) {
      bytes.append(block.data(), size);
      total_in_ += size;
      return true;
    }
    if (size < 0 && errno != EINTR) throw system_failure("cannot read it", errno);
    ended_ = size == 0;
  }
  return false;
}

bool Source::read_compressed(std::string& bytes) {
  ReadBlock block;
  while (true) {
    std::string_view input = std::string_view(compressed_).substr(compressed_at_);
    const std::size_t size = decompressor_->decompress(input, block);
    compressed_at_ = compressed_.size() - input.size();
    if (size > 0) {
      if (total_out_ > kMaxMessageBytes + total_in_ * kMaxExpansion) {
        throw Error(Fault::bad_data,
                    "it expands more than " + std::to_string(kMaxExpansion) + " times, as no mail does");
      }
      total_out_ += size;
      bytes.append(block.data(), size);
      return true;
    }
    if (!input.empty()) continue;
    compressed_.clear();
    compressed_at_ = 0;
    if (read_raw(compressed_)) continue;
    if (!decompressor_->complete()) throw Error(Fault::bad_data, "the compressed data is cut short");
    return false;
  }
}

}  // namespace thresher
