#include "mailbox/maildir/file_name.hpp"

#include <fcntl.h>

#include <algorithm>
#include <charconv>

#include "core/text/ascii.hpp"
#include "core/text/split.hpp"

namespace thresher {
namespace {

constexpr std::size_t kPartLength = 3;

// `info` is the part of a file's name from its colon on.
std::string_view letters_in_info(std::string_view info) {
  return info.starts_with(":2,") ? info.substr(3, info.find(',', 3) - 3) : "";
}

std::string_view flag_letters(const ListedMessage& message) {
  return letters_in_info(std::string_view(message.place).substr(kPartLength));
}

}  // namespace

MaildirFlags::MaildirFlags(const Descriptor& folder) {
  const Descriptor file(
      openat(folder.get(), kKeywordsFile.data(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  std::array<char, 8192> text;
  const ssize_t size = file ? read(file.get(), text.data(), text.size()) : 0;
  for (const std::string_view line : split(std::string_view(text.data(), std::max<ssize_t>(size, 0)), "\n")) {
    std::size_t index = keywords_.size();
    const char* end = std::from_chars(line.begin(), line.end(), index).ptr;
    if (index < keywords_.size()) keywords_.at(index) = ascii::trim({end, line.end()});
  }
}

MessageFlags MaildirFlags::flags(const ListedMessage& message) const {
  std::vector<std::string> names;
  for (const char letter : flag_letters(message)) {
    if (letter == 'S') names.emplace_back("\\Seen");
    if (letter == 'T') names.emplace_back("\\Deleted");
    if (letter == 'D') names.emplace_back("\\Draft");
    if (ascii::is_lower(letter)) names.push_back(keywords_.at(letter - 'a'));
  }
  MessageFlags flags = parse_flags(names);
  flags.has_unknown_keyword = std::ranges::any_of(names, &std::string::empty);
  return flags;
}

bool is_flagged_as_deleted(std::string_view file) {
  const std::string_view letters = letters_in_info(file.substr(ascii::find_or_end(file, ':')));
  return letters.find('T') != std::string_view::npos;
}

ListedMessage message_in_file(std::string_view part, std::string_view file) {
  const std::size_t colon = ascii::find_or_end(file, ':');
  return {.name = std::string(file.substr(0, colon)), .place = std::string(part).append(file.substr(colon))};
}

std::string part_of(const ListedMessage& message) {
  return message.place.substr(0, kPartLength);
}

std::string file_of(const ListedMessage& message) {
  return message.name + message.place.substr(kPartLength);
}

}  // namespace thresher
