#include "mailbox/problem.hpp"

#include <fmt/core.h>
#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "core/error.hpp"
#include "core/text/shell.hpp"

namespace thresher {
namespace {

template <class Id, class Record>
std::string name_of_id(Id id, int (*look_up)(Id, Record*, char*, std::size_t, Record**),
                       char* Record::*name) {
  std::array<char, 4096> buffer{};
  Record record{};
  Record* found = nullptr;
  look_up(id, &record, buffer.data(), buffer.size(), &found);
  return found != nullptr ? std::string(found->*name) : std::to_string(id);
}

std::string own_account() {
  return name_of_id(geteuid(), getpwuid_r, &passwd::pw_name);
}

}  // namespace

MailboxProblem unreadable(const std::string& path, int error_number, const std::string& fix) {
  return {path, system_failure("cannot read it", error_number).what(), error_number == EACCES ? fix : ""};
}

std::string own_group() {
  return name_of_id(getegid(), getgrgid_r, &group::gr_name);
}

std::string command_to_read(std::string_view path) {
  return fmt::format(
      "setfacl -RP -m u:{0}:rX,d:u:{0}:rX {1}  # no help where Postfix writes the files, as 0600",
      own_account(), shell_word(path));
}

std::string command_to_enter(std::string_view path) {
  return fmt::format("setfacl -m u:{}:x {}", own_account(), shell_word(path));
}

}  // namespace thresher
