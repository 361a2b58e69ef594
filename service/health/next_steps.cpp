#include "service/health/next_steps.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "core/location.hpp"
#include "core/text/shell.hpp"

namespace thresher {
namespace {

std::string command_to_train(const std::string& program) {
  return program + " train --spam SPAM_PATH --ham HAM_PATH";
}

// From inside the sandbox, it looks the same as a disk that is mounted read-only.
std::vector<std::string> fix_for_read_only(const std::string& file) {
  auto fix = open_sandbox_to(std::filesystem::absolute(file).parent_path());
  if (access(file.c_str(), W_OK) != 0) {
    fix.insert(fix.begin(),
               fmt::format("findmnt -T {}  # If it says ro, remount the disk. Otherwise:", shell_word(file)));
  }
  return fix;
}

}  // namespace

std::vector<std::string> open_sandbox_to(const std::filesystem::path& folder) {
  return {"systemctl edit thresher  # Under [Service], add ReadWritePaths=" +
              std::filesystem::absolute(folder).string(),
          "systemctl restart thresher"};
}

std::string advice_to_set(const Settings& settings, std::string_view setting) {
  return fmt::format("# In {}, set {}", settings.file.empty() ? kDefaultConfigFile : settings.file, setting);
}

std::vector<std::string> fix_for_training(const Summary& summary, const std::string& program) {
  if (summary.waiting > 0) return {program + " retrain"};
  if (summary.still_learning()) return {command_to_train(program)};
  return {};
}

std::optional<Error> database_failure(const std::optional<Error>& own, const Json& daemon) {
  if (own || !daemon.contains("database_problem") || daemon["database_problem"].is_null()) return own;
  return Error(Fault::io, "the daemon cannot use it: " + daemon["database_problem"].get<std::string>());
}

std::vector<std::string> fix_for_database(const std::optional<Error>& failure, const Settings& settings,
                                          const std::string& program) {
  if (!failure) return {};
  const std::string& location = settings.database;
  const Fault fault = failure->fault();
  const auto says = [&](std::string_view words) {
    return std::string_view(failure->what()).find(words) != std::string_view::npos;
  };
  // It may be a mistyped URL with a password, so no command may quote it.
  if (!is_postgres_url(location) && !is_file_location(location))
    return {advice_to_set(settings, "database to a file or a postgresql:// URL")};
  // Neither of these is damaged, so neither may be moved away.
  if (says("newer Thresher")) return {"apt-get install --only-upgrade thresher"};
  if (says("another program")) return {advice_to_set(settings, "database to one that is Thresher's alone")};
  if (says(kKeptOutBySandbox)) return fix_for_read_only(location);
  if (fault == Fault::permission) return {"sudo " + program + " doctor"};
  if (fault == Fault::no_input)
    return {command_to_train(program) + "  # If a database was lost, restore its backup instead."};
  if (is_postgres_url(location)) {
    return {"apt-get install libpq5", "pg_isready -d " + shell_word(shown_location(location)),
            "# Start the server if it is down, or else correct the URL in `database`."};
  }
  if (fault != Fault::bad_data) {
    return {fmt::format("df -h {0}; fuser -v {0}  # Free some space, or end the program that holds the lock.",
                        shell_word(location))};
  }
  return {fmt::format("for end in -wal -shm ''; do [ ! -e {0}$end ] || mv {0}$end {0}.damaged$end; done",
                      shell_word(location)),
          program + " restore BACKUP  # Without a backup, train anew."};
}

}  // namespace thresher
