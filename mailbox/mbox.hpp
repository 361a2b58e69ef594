#pragma once

#include <functional>
#include <optional>
#include <string>

namespace thresher {

/// Splits a stream into messages: many if it starts as an mbox does, otherwise one. Holds one at a time.
class MessageSplitter {
 public:
  /// Appends more of the stream, or returns false at its end.
  using ReadMore = std::function<bool(std::string&)>;

  enum class Format { message, message_or_mbox };

  MessageSplitter(ReadMore read_more, Format format);

  /// The first kMaxMessageBytes of the next message, with the "From " line that it came with.
  /// An empty stream has one empty message.
  std::optional<std::string> next();

  /// Whether `next` has returned the last message.
  bool done() const { return done_; }

 private:
  void start();
  bool read_more();
  bool fill(std::size_t size);
  bool is_separator(std::size_t at) const;
  std::size_t find_separator();
  std::string take(std::size_t end);

  ReadMore read_more_;
  Format format_;
  std::string buffer_;
  std::size_t begin_ = 0;  ///< Of the next message in `buffer_`.
  bool started_ = false;
  bool dated_ = false;    ///< The first "From " line has a date.
  bool bare_cr_ = false;  ///< Lines end in CR, as on old Macs.
  bool done_ = false;
};

}  // namespace thresher
