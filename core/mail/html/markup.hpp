#pragma once

#include <array>
#include <cstdint>

#include "core/mail/html/style.hpp"
#include "core/mail/message.hpp"

namespace thresher {

/// Fills a message's `markup`, without repeats.
class MarkupRecorder {
 public:
  static constexpr std::size_t kMaxEntries = 384;

  explicit MarkupRecorder(Message& message) : message_(message) {}

  void record(const Tag& tag);
  void record(const Style& style);

 private:
  struct Seen {
    std::uint64_t key = 0;
  };

  bool is_new(std::uint64_t key);

  Message& message_;
  std::array<Seen, 1024> seen_;
  std::size_t entries_ = 0;
};

}  // namespace thresher
