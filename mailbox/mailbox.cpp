#include "mailbox/mailbox.hpp"

#include <unicode/unistr.h>

#include <algorithm>

#include "core/text/ascii.hpp"

namespace thresher {

void Mailbox::add_problem(MailboxProblem problem) {
  constexpr std::size_t kMostProblems = 20;
  if (problems_.size() < kMostProblems && std::ranges::count(problems_, problem) == 0) {
    problems_.push_back(std::move(problem));
  }
}

std::string folder_path(std::string_view name, char separator) {
  std::string path;
  if (name.find('&') != std::string_view::npos && ascii::is_7bit(name)) {
    icu::UnicodeString(name.data(), static_cast<std::int32_t>(name.size()), "IMAP-mailbox-name")
        .toUTF8String(path);
  } else {
    path = name;
  }
  std::ranges::replace(path, separator, '/');
  return path;
}

}  // namespace thresher
