#include "mailbox/decompressor.hpp"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include <string>

#include "core/error.hpp"

namespace thresher {
namespace {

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

  bool complete() const override { return complete_; }

 private:
  z_stream stream_{};
  bool complete_ = false;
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

  bool complete() const override { return complete_; }

 private:
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  bool complete_ = false;
};

}  // namespace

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

}  // namespace thresher
