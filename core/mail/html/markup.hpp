#pragma once

#include <boost/unordered/unordered_flat_set.hpp>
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
  bool is_new(std::uint64_t key);

  Message& message_;
  boost::unordered_flat_set<std::uint64_t> seen_;
};

}  // namespace thresher
