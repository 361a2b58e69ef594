#include "service/upkeep/backup.hpp"

#include <gmock/gmock.h>
#include <unistd.h>

#include <fstream>
#include <sstream>

#include "service/scanning/filter.hpp"
#include "storage/export_format.hpp"
#include "tests/service/contract/database.hpp"
#include "tests/service/contract/lessons.hpp"
#include "tests/support/failure.hpp"

namespace thresher {
namespace {

using testing::HasSubstr;

class Transfer : public OnEachDatabase {
 protected:
  void SetUp() override {
    teach_samples(store, 5);
    Filter({.database = location}).scan("Subject: caf\xc3\xa9 \"menu\"\n\nsoup", {.queue_id = "Q1"});
  }
  static std::string exported(Store& from) {
    std::ostringstream text;
    auto transaction = from.read();
    write_export(transaction, text);
    return text.str();
  }
  static void import_text(Store& into, const std::string& text) {
    std::istringstream input(text);
    import_from(into, input, "site.jsonl", Existing::replace);
  }

  std::string file = scratch.path() / "backup.db";
};
RUN_ON_EACH_DATABASE(Transfer);

TEST_P(Transfer, ABackupRemovesWhatAKilledOneLeftAndNothingElse) {
  const auto leave = [&](pid_t writer, const char* suffix) {
    return scratch.write("backup.db." + std::to_string(writer) + suffix, "half");
  };
  constexpr pid_t kNoProcess = 5'000'000;
  const auto abandoned = {leave(kNoProcess, ".partial"), leave(kNoProcess, ".partial-journal"),
                          leave(getpid(), ".partial")};
  const auto others = {leave(1, ".partial"), leave(kNoProcess, "")};
  back_up(store, file, Existing::keep);
  for (const auto& path : abandoned) EXPECT_FALSE(exists(path)) << path;
  for (const auto& path : others) EXPECT_TRUE(exists(path)) << path;
}

TEST_P(Transfer, AnExportMovesEverythingToTheOtherEngine) {
  Store other(
      new_location(GetParam() == DatabaseKind::sqlite ? DatabaseKind::postgres : DatabaseKind::sqlite),
      Access::create);
  import_text(other, exported(store));
  EXPECT_EQ(entries_of(stored_model(other)), entries_of(stored_model(store)));
  EXPECT_EQ(stored_model(other).key, stored_model(store).key);
  const auto history_rows = [](const std::string& text) {
    const auto first = text.find("{\"table\":\"history\"");
    return text.substr(first, text.find("{\"table\":\"model\"") - first);
  };
  EXPECT_EQ(history_rows(exported(other)), history_rows(exported(store)));
}

TEST_P(Transfer, AnExportSavedOnWindowsIsTheSameExport) {
  std::string text = "\xef\xbb\xbf";
  for (const char c : exported(store)) text += c == '\n' ? std::string("\r\n\r\n") : std::string(1, c);
  const auto before = entries_of(stored_model(store));
  teach_samples(store, 1, 50);
  import_text(store, text);
  EXPECT_EQ(entries_of(stored_model(store)), before);
}

TEST_P(Transfer, ABadExportChangesNothing) {
  const std::string good = exported(store);
  const auto failure = [&](const std::string& text) { return failure_of([&] { import_text(store, text); }); };
  const auto replaced = [&](const std::string& from, const std::string& to) {
    return std::string(good).replace(good.find(from), from.size(), to);
  };
  EXPECT_THAT(failure(good.substr(0, good.rfind('{'))), HasSubstr("cut short"));
  EXPECT_THAT(failure("hello\n"), HasSubstr("site.jsonl:1: this is not a Thresher export"));
  EXPECT_THAT(failure(replaced("\"schema_version\":", "\"schema_version\":9")), HasSubstr("newer Thresher"));
  EXPECT_THAT(failure(replaced("\"lessons\"", "\"lessons; --\"")), HasSubstr("there is no table"));
  EXPECT_THAT(failure(replaced("\"owner\":\"\",\"label\":\"1\"", "\"owner\":\"\",\"label\":\"0\"")),
              HasSubstr("damaged"));
  EXPECT_EQ(exported(store), good);
}

TEST_P(Transfer, AFollowerSwitchesToARestoredBackup) {
  back_up(store, file, Existing::keep);
  const auto backed_up = entries_of(stored_model(store));
  teach_samples(store, 1, 50);
  LiveModel live(location);
  EXPECT_EQ(restore(store, file, Existing::replace), (Totals{.ham = 5, .spam = 5}));
  live.refresh();
  EXPECT_EQ(entries_of(*live.get()), backed_up);
  teach_samples(store, 1, 60);
  live.refresh();
  EXPECT_EQ(entries_of(*live.get()), entries_of(stored_model(store)));
}

TEST_P(Transfer, NothingIsReplacedUnasked) {
  back_up(store, file, Existing::keep);
  EXPECT_THAT(failure_of([&] { back_up(store, file, Existing::keep); }), HasSubstr("--force"));
  EXPECT_THAT(failure_of([&] { export_to(store, file, Existing::keep); }), HasSubstr("--force"));
  EXPECT_THAT(failure_of([&] { restore(store, file, Existing::keep); }), HasSubstr("--force"));
  Store backup(file, Access::existing);
  EXPECT_THAT(failure_of([&] { back_up(backup, file, Existing::replace); }),
              HasSubstr("the database itself"));
}

TEST_P(Transfer, NoCopyReplacesTheFilesBesideADatabase) {
  Store live(file, Access::create);
  for (const std::string suffix : {"-wal", "-shm", "-journal", ".lock"}) {
    const std::string beside = scratch.path() / "." / ("backup.db" + suffix);
    EXPECT_THAT(failure_of([&] { back_up(live, beside, Existing::replace); }), HasSubstr("own files"));
    EXPECT_THAT(failure_of([&] { export_to(live, beside, Existing::replace); }), HasSubstr("own files"));
  }
}

TEST_P(Transfer, AnEmptyFileIsNotABackup) {
  std::ofstream(file).close();
  EXPECT_THAT(failure_of([&] { restore(store, file, Existing::replace); }), HasSubstr("not a backup"));
}

}  // namespace
}  // namespace thresher
