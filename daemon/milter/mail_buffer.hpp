#pragma once

#include <atomic>
#include <string>
#include <string_view>

namespace thresher {

/// The memory that all connections share for mail. Safe on any thread.
class MailPool {
 public:
  explicit MailPool(std::size_t bytes) : size_(bytes) {}

  /// All or nothing.
  bool take(std::size_t bytes);
  void give_back(std::size_t bytes) { used_ -= bytes; }
  std::size_t used() const { return used_; }

 private:
  const std::size_t size_;
  std::atomic<std::size_t> used_ = 0;
};

/// Keeps the first part of what a client sends: always its `own` bytes, and up to `most` while the pool
/// and the system's memory last.
class MailBuffer {
 public:
  struct Limits {
    std::size_t own;
    std::size_t most;
  };

  MailBuffer(MailPool& pool, Limits limits) : pool_(pool), limits_(limits) {}
  ~MailBuffer() { clear(); }
  MailBuffer(const MailBuffer&) = delete;
  MailBuffer& operator=(const MailBuffer&) = delete;

  void append(std::string_view bytes);
  /// Frees the memory too.
  void clear();

  std::string_view bytes() const { return bytes_; }
  /// Whether something was left out. Nothing is added after that.
  bool cut() const { return cut_; }

 private:
  MailPool& pool_;
  Limits limits_;
  std::string bytes_;
  std::size_t borrowed_ = 0;
  bool cut_ = false;
};

}  // namespace thresher
