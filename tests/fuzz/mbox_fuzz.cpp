// Splitting loses no bytes and does not depend on how they arrive; any file gives mail or a reason.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cassert>
#include <cstdint>
#include <vector>

#include "mailbox/mbox.hpp"
#include "mailbox/reader.hpp"

namespace thresher {
namespace {

std::vector<std::string> split(std::string_view bytes, std::size_t piece) {
  const auto read_more = [&](std::string& buffer) {
    const std::string_view more = bytes.substr(0, piece);
    buffer += more;
    bytes.remove_prefix(more.size());
    return !more.empty();
  };
  MessageSplitter splitter(read_more, MessageSplitter::Format::message_or_mbox);
  std::vector<std::string> messages;
  while (auto message = splitter.next()) messages.push_back(std::move(*message));
  return messages;
}

void check_splitting(std::string_view bytes) {
  const std::vector<std::string> messages = split(bytes, bytes.size());
  assert(messages == split(bytes, 7));
  std::string joined;
  for (const std::string& message : messages) joined += message;
  const auto same = [](char kept, char given) { return kept == given || (kept == '\n' && given == '\r'); };
  assert(joined.size() <= bytes.size() && std::equal(joined.rbegin(), joined.rend(), bytes.rbegin(), same));
  assert(bytes.substr(0, bytes.size() - joined.size()).find_first_not_of("\xEF\xBB\xBF\r\n") ==
         std::string_view::npos);
}

void check_file(std::string_view bytes) {
  const int file = memfd_create("mail", 0);
  const ssize_t written = pwrite(file, bytes.data(), bytes.size(), 0);
  assert(written == static_cast<ssize_t>(bytes.size()));
  const MailItem item = read_message_file(file, "mail");
  assert(item.bytes.empty() != item.problem.empty());
  close(file);
}

}  // namespace
}  // namespace thresher

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  thresher::check_splitting(bytes);
  thresher::check_file(bytes);
  return 0;
}
