#include "daemon/milter/mail_buffer.hpp"

#include <algorithm>
#include <new>
#include <utility>

namespace thresher {

bool MailPool::take(std::size_t bytes) {
  std::size_t used = used_;
  do {
    if (bytes > size_ - used) return false;
  } while (!used_.compare_exchange_weak(used, used + bytes));
  return true;
}

void MailBuffer::append(std::string_view bytes) {
  if (cut_) return;
  const std::size_t wanted = std::min(bytes_.size() + bytes.size(), limits_.most);
  const std::size_t allowed = limits_.own + borrowed_;
  if (wanted > allowed && pool_.take(wanted - allowed)) borrowed_ += wanted - allowed;
  const std::size_t room = limits_.own + borrowed_ - bytes_.size();
  cut_ = bytes.size() > room;
  if (bytes_.empty()) bytes_.reserve(limits_.own);
  try {
    bytes_.append(bytes.substr(0, room));
  } catch (const std::bad_alloc&) {
    cut_ = true;  // As when the pool is empty. Closing the connection could defer the message.
  }
}

void MailBuffer::clear() {
  std::string().swap(bytes_);
  if (borrowed_ > 0) pool_.give_back(std::exchange(borrowed_, 0));
  cut_ = false;
}

}  // namespace thresher
