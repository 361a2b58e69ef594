#include "storage/migrations/migrate.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>

#include "core/error.hpp"
#include "core/location.hpp"
#include "platform/private_file.hpp"
#include "storage/checksum.hpp"
#include "storage/migrations/convert.hpp"
#include "storage/schema.hpp"

namespace thresher {
namespace {

// It gets its name only when the migration is about to commit, so that failed attempts do not pile up.
// The write lock keeps other processes off the partial file, and each attempt clears what a killed one left.
class PendingBackup {
 public:
  // Several PostgreSQL databases can share a folder, so `tag` tells their partial files apart.
  PendingBackup(std::string stem, std::string_view tag)
      : stem_(std::move(stem)), partial_(fmt::format("{}{}.partial", stem_, tag)) {
    discard();
    create_private_file(partial_);
  }
  ~PendingBackup() { discard(); }
  PendingBackup(const PendingBackup&) = delete;
  PendingBackup& operator=(const PendingBackup&) = delete;

  void write(Transaction& original, int version) {
    const auto tables = tables_of(version);
    const auto copy = open_backend(partial_, Access::archive);
    Transaction transaction(*copy, Mode::write);
    fill_as_version(transaction, version, [&](const RowSink& take) { read_rows(original, tables, take); });
    transaction.commit();
  }

  // An earlier backup may hold lessons that this one lacks, so it stays.
  std::string publish() {
    std::string path = stem_ + ".backup";
    for (int number = 2; exists(std::filesystem::symlink_status(path)); ++number)
      path = fmt::format("{}.{}.backup", stem_, number);
    if (std::rename(partial_.c_str(), path.c_str()) != 0)
      throw system_failure("cannot create " + path, errno);
    flush_to_disk(std::filesystem::absolute(path).parent_path());
    return path;
  }

 private:
  void discard() noexcept {
    for (const char* suffix : {"", "-journal"}) std::remove((partial_ + suffix).c_str());
  }

  std::string stem_;
  std::string partial_;
};

}  // namespace

void migrate_database(const std::string& location, const std::string& backup_prefix,
                      const std::function<void(const std::string&)>& report) {
  const std::string name = shown_location(location);
  std::unique_ptr<Backend> backend;
  std::string_view stage;
  try {
    backend = open_backend(location, Access::existing);
    backend->prepare_for_writing();  // It may be a backup, copied into place.
    Transaction transaction(*backend, Mode::write);
    const int version = schema_version(transaction, name);
    if (version == kSchemaVersion) return;  // Another process came first.
    if (!transaction.claim_maintenance()) throw Error(Fault::try_again, "a retrain is running");

    stage = "its backup failed: ";
    PendingBackup backup(
        fmt::format("{}format-{}", backup_prefix, version),
        is_postgres_url(location) ? fmt::format(".{:08x}", checksum_of(name, 0) & 0xffffffff) : "");
    report(fmt::format("migrating {} from format {} to {}", name, version, kSchemaVersion));
    backup.write(transaction, version);
    stage = "";
    convert_tables(transaction, version);
    const std::string path = backup.publish();
    transaction.commit();
    report(fmt::format("migrated {} to format {}; its backup in format {} is {}", name, kSchemaVersion,
                       version, path));
  } catch (const Error& error) {
    throw Error(error.fault(),
                fmt::format("cannot migrate {}, so nothing was changed: {}{}", name, stage, error.what()));
  }
  backend->release_space();  // The log still holds the whole model.
}

}  // namespace thresher
