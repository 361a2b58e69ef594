#include "service/upkeep/backup.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <charconv>
#include <csignal>
#include <filesystem>
#include <fstream>

#include "core/error.hpp"
#include "core/location.hpp"
#include "platform/private_file.hpp"
#include "service/upkeep/check.hpp"
#include "storage/export_format.hpp"
#include "storage/model/stored_model.hpp"
#include "storage/row_checksums.hpp"
#include "storage/schema.hpp"
#include "storage/tables/categories.hpp"
#include "storage/tables/lists.hpp"

namespace thresher {
namespace {

void require_other_file(const Store& store, const std::string& file) {
  std::error_code missing;
  if (std::filesystem::equivalent(store.location(), file, missing)) {
    throw Error(Fault::usage, file + " is the database itself");
  }
  const auto resolved = [&](const std::string& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path, missing), missing).string();
  };
  for (const char* suffix : {"-wal", "-shm", "-journal", ".lock"}) {
    if (resolved(file) == resolved(store.location()) + suffix) {
      throw Error(Fault::usage, file + " is one of the database's own files");
    }
  }
}

// The usual error for an empty database advises training, which is wrong for a backup.
void require_content(Store& backup) {
  try {
    backup.read().commit();
  } catch (const Error& error) {
    if (error.fault() != Fault::no_input) throw;
    throw Error(Fault::bad_data, backup.location() + " is not a backup: it is empty");
  }
}

// A process that was killed has left its "FILE.PID.partial" behind.
void remove_abandoned_copies(const std::filesystem::path& file) {
  const std::string prefix = file.filename().string() + ".";
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(file.parent_path(), ignored)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(prefix)) continue;
    pid_t writer = 0;
    const std::string_view rest(
        std::from_chars(name.c_str() + prefix.size(), name.c_str() + name.size(), writer).ptr);
    if (writer <= 0 || (rest != ".partial" && rest != ".partial-journal")) continue;
    // In a container, each run can have the same process id.
    if (writer == getpid() || (kill(writer, 0) != 0 && errno == ESRCH))
      std::filesystem::remove(entry, ignored);
  }
}

// Writes under another name and renames, so that `file` is never seen half written.
void write_whole_file(const Store& store, const std::string& file, Existing existing,
                      const std::function<void(const std::string&)>& write) {
  if (file.find("://") != std::string::npos)
    throw Error(Fault::usage, "the copy must go to a file, not a URL");
  require_other_file(store, file);
  std::error_code ignored;
  const auto status = std::filesystem::status(file, ignored);
  if (exists(status) && !is_regular_file(status))
    throw Error(Fault::cannot_create, file + " is not a plain file");
  if (exists(status) && existing == Existing::keep) {
    throw Error(Fault::cannot_create, file + " exists; --force replaces it");
  }
  remove_abandoned_copies(std::filesystem::absolute(file));
  const std::string partial = fmt::format("{}.{}.partial", file, getpid());
  if (!create_private_file(partial)) throw Error(Fault::cannot_create, partial + " is in the way");
  try {
    write(partial);
    flush_to_disk(partial);
    if (std::rename(partial.c_str(), file.c_str()) != 0) throw system_failure("cannot create " + file, errno);
    flush_to_disk(std::filesystem::absolute(file).parent_path());
  } catch (...) {
    for (const char* suffix : {"", "-journal"}) std::filesystem::remove(partial + suffix, ignored);
    throw;
  }
}

void require_sound(Transaction& transaction, const std::string& name) {
  const auto faults = check_counts(transaction);
  if (!faults.empty())
    throw Error(Fault::bad_data, name + " is damaged, so nothing was changed: " + faults[0]);
}

Totals replace_content(Store& store, const std::string& name, Existing existing, const RowSource& source) {
  auto transaction = store.write();
  if (!transaction.claim_maintenance())
    throw Error(Fault::try_again, "a retrain is running; try again after it");
  if (existing == Existing::keep &&
      (StoredModel(transaction).summary().totals != Totals{} || !list_categories(transaction).empty())) {
    throw Error(Fault::cannot_create, "the database already holds lessons; --force replaces them");
  }
  if (existing == Existing::keep && !checksums_by_owner(transaction, kListPartsTable, kListPartsKey).empty())
    throw Error(Fault::cannot_create,
                "the database already holds allowed or blocked senders; --force replaces them");
  const auto replaced_version =
      std::max(model_version(transaction), model_version(transaction, ModelKind::categories));
  replace_all_rows(transaction, source);
  require_sound(transaction, name);
  announce_new_model(transaction, replaced_version);
  const Totals totals = StoredModel(transaction).summary().totals;
  transaction.commit();
  store.release_space();
  return totals;
}

}  // namespace

void back_up(Store& store, const std::string& file, Existing existing) {
  auto snapshot = store.read();
  write_whole_file(store, file, existing, [&](const std::string& partial) {
    Store copy(partial, Access::archive);
    auto transaction = copy.write();
    replace_all_rows(transaction, [&](const RowSink& take) { read_rows(snapshot, all_tables(), take); });
    StoredModel(transaction).whole();  // A damaged model must not take the place of a good backup.
    transaction.commit();
  });
}

void export_to(Store& store, const std::string& file, Existing existing) {
  auto snapshot = store.read();
  write_whole_file(store, file, existing, [&](const std::string& partial) {
    std::ofstream output(partial);
    write_export(snapshot, output);
    if (!output.flush()) throw system_failure("cannot write " + file, errno);
  });
}

void export_to(Store& store, std::ostream& output) {
  auto snapshot = store.read();
  write_export(snapshot, output);
}

Totals restore(Store& store, const std::string& file, Existing existing) {
  require_other_file(store, file);
  if (access(file.c_str(), R_OK) != 0) throw system_failure("cannot read " + shown_location(file), errno);
  Store backup(file, Access::inspect);
  require_content(backup);
  auto snapshot = backup.read();
  return replace_content(store, file, existing,
                         [&](const RowSink& take) { read_rows(snapshot, all_tables(), take); });
}

Totals import_from(Store& store, std::istream& input, const std::string& name, Existing existing) {
  return replace_content(store, name, existing, [&](const RowSink& take) { read_export(input, name, take); });
}

}  // namespace thresher
