#include "mailbox/source.hpp"

#define ZLIB_CONST
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include <array>
#include <cerrno>
#include <span>
#include <utility>

#include "core/error.hpp"
#include "core/mail/message.hpp"

namespace thresher {

class Decompressor {
 public:
  virtual ~Decompressor() = default;

  /// Takes what it can off `input`, and returns how much of `output` it filled. Throws on damaged data.
  virtual std::size_t decompress(std::string_view& input, std::span<char> output) = 0;

  /// Whether the data may end here.
  bool complete() const { return complete_; }

 protected:
  bool complete_ = false;
};

namespace {

using ReadBlock = std::array<char, std::size_t{64} << 10>;

// The first bytes of a file tell its format.
constexpr std::size_t kSignatureBytes = 12;
// Past its first kMaxMessageBytes, a file may grow to this many times its compressed size.
constexpr std::size_t kMaxExpansion = 200;

class Gzip final : public Decompressor {
 public:
  Gzip() {
    constexpr int kGzipFraming = 16;
    if (inflateInit2(&stream_, MAX_WBITS + kGzipFraming) != Z_OK)
      throw Error(Fault::internal, "cannot start zlib");
  }
  ~Gzip() override { inflateEnd(&stream_); }
  Gzip(const Gzip&) = delete;
  Gzip& operator=(const Gzip&) = delete;

  std::size_t decompress(std::string_view& input, std::span<char> output) override {
    if (complete_) {
      // Another member may follow, or the zeros that pad an archive.
      input.remove_prefix(std::min(input.find_first_not_of('\0'), input.size()));
      if (input.empty()) return 0;
      inflateReset(&stream_);
    }
    stream_.next_in = reinterpret_cast<const Bytef*>(input.data());
    stream_.avail_in = input.size();
    stream_.next_out = reinterpret_cast<Bytef*>(output.data());
    stream_.avail_out = output.size();
    const int status = inflate(&stream_, Z_NO_FLUSH);
    complete_ = status == Z_STREAM_END;
    if (!complete_ && status != Z_OK && status != Z_BUF_ERROR)
      throw Error(Fault::bad_data, "damaged gzip data");
    input.remove_prefix(input.size() - stream_.avail_in);
    return output.size() - stream_.avail_out;
  }

 private:
  z_stream stream_{};
};

// The library's default refuses a window above 128 MB.
class Zstd final : public Decompressor {
 public:
  Zstd() {
    if (!context_) throw Error(Fault::internal, "cannot start zstd");
  }

  std::size_t decompress(std::string_view& input, std::span<char> output) override {
    if (complete_ && input.empty()) return 0;
    ZSTD_inBuffer in{input.data(), input.size(), 0};
    ZSTD_outBuffer out{output.data(), output.size(), 0};
    const std::size_t status = ZSTD_decompressStream(context_.get(), &out, &in);
    if (ZSTD_isError(status))
      throw Error(Fault::bad_data, std::string("damaged zstd data: ") + ZSTD_getErrorName(status));
    complete_ = status == 0;
    input.remove_prefix(in.pos);
    return out.pos;
  }

 private:
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

// Null for a file that needs none. Throws for a format that we cannot read.
std::unique_ptr<Decompressor> decompressor_for(std::string_view start) {
  if (start.starts_with("\x1F\x8B")) return std::make_unique<Gzip>();
  if (start.starts_with("\x28\xB5\x2F\xFD")) return std::make_unique<Zstd>();
  const auto refuse = [](const std::string& format) {
    return Error(Fault::bad_data, "compressed with " + format + "; only gzip and zstd are read");
  };
  if (start.starts_with("BZh") && start.find("1AY&SY") == 4) throw refuse("bzip2");
  if (start.starts_with("\xFD"
                        "7zXZ"))
    throw refuse("xz");
  if (start.starts_with("Dovecot-LZ4")) throw refuse("lz4");
  return nullptr;
}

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
