#include "mailbox/pipeline.hpp"

#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

namespace thresher {
namespace {

constexpr std::size_t kItemsPerChunk = 32;
constexpr std::size_t kBytesPerChunk = 1 << 20;
// Reading runs this far ahead, so that the other cores stay busy while a transaction is written.
constexpr std::size_t kMaxChunksAhead = 128;
constexpr std::size_t kMaxBytesAhead = 64 << 20;

struct Chunk {
  std::vector<MailItem> items;
  std::size_t bytes = 0;
  std::vector<Finish> results;
  std::exception_ptr failure;
  bool done = false;
};

struct Abandoned {};

// One thread reads chunks, several work on them, and the caller finishes them in order.
class OrderedPipeline {
 public:
  void read(std::span<const std::string> paths) {
    Chunk chunk;
    try {
      read_mail(paths, [&](MailItem item) {
        chunk.bytes += item.bytes.size();
        chunk.items.push_back(std::move(item));
        if (chunk.items.size() < kItemsPerChunk && chunk.bytes < kBytesPerChunk) return;
        if (!push(std::exchange(chunk, {}))) throw Abandoned();
      });
    } catch (...) {
      chunk.failure = std::current_exception();
    }
    push(std::move(chunk));
    change([&] { all_read_ = true; });
  }

  void work_on_chunks(const std::function<Finish(MailItem&)>& work) {
    while (Chunk* chunk = claim()) {
      try {
        for (MailItem& item : chunk->items) chunk->results.push_back(work(item));
      } catch (...) {
        chunk->failure = std::current_exception();
      }
      chunk->items.clear();
      change([&] { chunk->done = true; });
    }
  }

  void finish_in_order() {
    while (const auto chunk = pop()) {
      for (const Finish& finish : chunk->results) finish();
      if (chunk->failure) std::rethrow_exception(chunk->failure);
    }
  }

  void abandon() {
    change([&] { abandoned_ = true; });
  }

 private:
  template <class Change>
  void change(Change make) {
    const std::lock_guard lock(mutex_);
    make();
    changed_.notify_all();
  }

  bool push(Chunk chunk) {
    std::unique_lock lock(mutex_);
    changed_.wait(
        lock, [&] { return abandoned_ || (chunks_.size() < kMaxChunksAhead && bytes_ < kMaxBytesAhead); });
    bytes_ += chunk.bytes;
    chunks_.push_back(std::move(chunk));
    changed_.notify_all();
    return !abandoned_;
  }

  Chunk* claim() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return abandoned_ || all_read_ || claimed_ < chunks_.size(); });
    return abandoned_ || claimed_ == chunks_.size() ? nullptr : &chunks_[claimed_++];
  }

  std::optional<Chunk> pop() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return chunks_.empty() ? all_read_ : chunks_.front().done; });
    if (chunks_.empty()) return std::nullopt;
    Chunk chunk = std::move(chunks_.front());
    chunks_.pop_front();
    --claimed_;
    bytes_ -= chunk.bytes;
    changed_.notify_all();
    return chunk;
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Chunk> chunks_;
  std::size_t claimed_ = 0;  ///< How many of `chunks_`, from the front, have gone to a worker.
  std::size_t bytes_ = 0;
  bool all_read_ = false;
  bool abandoned_ = false;
};

}  // namespace

void process_mail(std::span<const std::string> paths, const std::function<Finish(MailItem&)>& work) {
  OrderedPipeline pipeline;
  std::vector<std::jthread> threads;
  try {
    threads.emplace_back([&] { pipeline.read(paths); });
    for (unsigned core = 0; core < std::max(1U, std::thread::hardware_concurrency()); ++core) {
      threads.emplace_back([&] { pipeline.work_on_chunks(work); });
    }
    pipeline.finish_in_order();
  } catch (...) {
    pipeline.abandon();
    throw;
  }
}

}  // namespace thresher
