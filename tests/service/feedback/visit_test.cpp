#include "service/feedback/visit.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <gtest/gtest.h>
#include <sys/stat.h>

#include <algorithm>

#include "mailbox/maildir/maildir.hpp"
#include "service/clock.hpp"
#include "tests/support/scratch.hpp"

namespace thresher {
namespace {

using std::chrono::days;
using Labels = std::map<std::string, Label>;
namespace fs = std::filesystem;

// Paths of folders.
struct Faults {
  std::string unlistable;
  std::string unreadable;
};

// Counts the messages that are opened.
struct CountingMailbox : Mailbox {
  explicit CountingMailbox(const std::string& path) : maildir(path, nullptr) {}
  std::vector<Folder> folders() override {
    std::vector<Folder> found = maildir.folders();
    for (const MailboxProblem& problem : maildir.problems()) note(problem);
    return found;
  }
  std::optional<Listing> changes(const Folder& folder, std::string_view stamp) override {
    if (folder.path == faults.unlistable) return std::nullopt;
    return maildir.changes(folder, stamp);
  }
  std::int64_t identity(const Folder& folder) override { return maildir.identity(folder); }
  Time arrival(const Folder& folder, const ListedMessage& message) override {
    return maildir.arrival(folder, message);
  }
  bool read(const Folder& folder, std::span<const ListedMessage* const> messages, Extent extent,
            const Take& take) override {
    opened += messages.size();
    return folder.path != faults.unreadable && maildir.read(folder, messages, extent, take);
  }

  Maildir maildir;
  Faults faults;
  std::size_t opened = 0;
};

class Visits : public testing::Test {
 protected:
  static Settings settings_in(const Scratch& scratch) {
    Settings settings{.database = scratch.path() / "db"};
    settings.feedback.import = 6;
    settings.feedback.folders.categories = {{"Projects", "Work"}};
    return settings;
  }

  static std::string text_of(const std::string& subject) {
    return fmt::format("Subject: {0}\n\nAbout {0}\n", subject);
  }

  // `file` is FOLDER/cur/NAME.
  void add(const std::string& file, const std::string& subject, days age = {},
           const std::string& headers = "") {
    const fs::path path = scratch_.write("pat/" + file, headers + text_of(subject));
    const timespec arrival{seconds_of(time_ - age), 0};
    utimensat(AT_FDCWD, path.c_str(), std::array{arrival, arrival}.data(), 0);
    subjects_.insert(subject);
  }

  void fill(const std::string& folder, int count) {
    for (int number = 0; number < count; ++number)
      add(fmt::format("{0}/cur/m{0}{1}:2,", folder, number), fmt::format("{} {}", folder, number));
  }

  void move_mail(const std::string& from, const std::string& to) {
    for (const auto& file : std::vector(fs::directory_iterator(root_ / from / "cur"), {}))
      move(file.path(), to + "/cur/" + file.path().filename().string());
  }

  std::ptrdiff_t count(Label label) {
    return std::ranges::count(labels(), label, &Labels::value_type::second);
  }

  void add_stray_maildir() { fs::create_directories(root_ / "old/Maildir/cur"); }

  void move(const std::string& from, const std::string& to) {
    fs::create_directories((root_ / to).parent_path());
    fs::rename(root_ / from, root_ / to);
  }

  // Each visit starts as after a restart. Returns how many times it opened a message.
  std::size_t visit(int most_steps = 100, const Faults& faults = {}) {
    CountingMailbox mailbox(root_);
    mailbox.faults = faults;
    Visit visit(teacher_, mailbox, name_, 1, time_);
    while (most_steps-- > 0 && visit.step()) continue;
    return mailbox.opened;
  }

  // The same folders under another name.
  void visit_as(const std::string& user, const Owners& present) {
    Maildir maildir(root_, nullptr);
    const MailboxName name{user, user};
    Visit visit(teacher_, maildir, name, 1, time_, present);
    while (visit.step()) continue;
  }

  Labels labels() {
    const HashKey key = filter_.model().get()->key;
    auto transaction = teacher_.store().read();
    Labels found;
    for (const std::string& subject : subjects_) {
      const LessonKey lesson{digest_of(parse_message(text_of(subject)), key), "pat"};
      for (const Lesson& stored : find_lessons(transaction, {&lesson, 1})) found[subject] = stored.label;
    }
    return found;
  }

  std::int64_t rows(const std::string& table) {
    return teacher_.store().read().integer("SELECT COUNT(*) FROM " + table);
  }

  void sweep() {
    auto transaction = teacher_.store().write();
    while (sweep_folders(transaction, time_ - days(30))) continue;
    transaction.commit();
  }

  void fill_for_import() {
    for (int age = 10; age < 15; ++age) {
      add(fmt::format(".Junk/cur/j{}:2,", age), fmt::format("junk{}", age), days(age));
      add(fmt::format("{}cur/h{}:2,S", age % 2 == 0 ? "" : ".Work/", age), fmt::format("ham{}", age),
          days(age));
    }
    add("cur/u:2,", "unread", days(9));
    add(".Sent/cur/s:2,S", "sent", days(9));
  }

  const Labels newest_{{"junk10", Label::spam}, {"junk11", Label::spam}, {"junk12", Label::spam},
                       {"ham10", Label::ham},   {"ham11", Label::ham},   {"ham12", Label::ham}};
  Scratch scratch_;
  fs::path root_ = fs::canonical(scratch_.write("pat/subscriptions", "")).parent_path();
  MailboxName name_{root_, "pat"};
  Time time_ = now();
  Filter filter_{settings_in(scratch_)};
  Teacher teacher_{filter_, "maildir", "", {}};
  std::set<std::string> subjects_;
};

TEST_F(Visits, TheImportTakesTheNewestUpToItsBoundAndNothingIsReadTwice) {
  fill_for_import();
  EXPECT_GT(visit(), 0);
  EXPECT_EQ(labels(), newest_);
  time_ += days(20);
  EXPECT_EQ(visit(), 0);
  EXPECT_EQ(labels(), newest_);
}

TEST_F(Visits, AnImportThatIsCutShortAtEveryStepEndsTheSame) {
  fill_for_import();
  for (int run = 0; run < 10; ++run) visit(1);
  EXPECT_EQ(labels(), newest_);
}

TEST_F(Visits, JunkThatWasTooOldToImportCanStillBeRescued) {
  fill_for_import();
  visit();
  move(".Junk/cur/j14:2,", "cur/j14:2,");
  visit();
  EXPECT_EQ(labels().at("junk14"), Label::ham);
}

TEST_F(Visits, TheWeekStartsWhenMailIsRead) {
  add("cur/a:2,", "after a holiday", days(20));
  add("cur/b:2,S", "read before we came", days(3));
  add("cur/c:2,", "never read", days(20));
  add("cur/d:2,", "read, then trashed", days(20));
  visit();
  move("cur/a:2,", "cur/a:2,S");
  move("cur/d:2,", "cur/d:2,S");
  visit();
  time_ += days(6);
  move("cur/d:2,S", ".Trash/cur/d:2,S");
  visit();
  EXPECT_EQ(labels(), (Labels{{"read before we came", Label::ham}}));
  time_ += days(1);
  visit();
  EXPECT_EQ(labels(), (Labels{{"read before we came", Label::ham}, {"after a holiday", Label::ham}}));
  move("cur/a:2,S", ".Junk/cur/a:2,S");
  visit();
  EXPECT_EQ(labels().at("after a holiday"), Label::spam);
}

TEST_F(Visits, SentMailIsNoHamWhereverItIsFiled) {
  add(".Archive/cur/a:2,S", "my reply", days(8), "From: Pat@example.org\n");
  add(".Archive/cur/b:2,S", "a note to myself", days(8), "Received: id A\nFrom: Pat@example.org\n");
  visit();
  EXPECT_EQ(rows("lessons"), 1);
}

TEST_F(Visits, ASecondDeliveryOfJunkedSpamIsNoRescue) {
  visit();
  add(".Junk/cur/a:2,", "offer", {}, "Received: id A\n");
  visit();
  add("cur/b:2,S", "offer", days(8), "Received: id B\n");
  visit();
  EXPECT_EQ(labels(), (Labels{{"offer", Label::spam}}));
}

TEST_F(Visits, TheOriginalOfACopyInJunkStaysSpamWhereverItIsFiled) {
  visit();
  add("cur/a:2,S", "offer");
  add(".Junk/cur/a:2,S", "offer");
  visit();
  move("cur/a:2,S", ".Archive/cur/a:2,S");
  visit();
  time_ += days(8);
  visit();
  EXPECT_EQ(labels(), (Labels{{"offer", Label::spam}}));
}

TEST_F(Visits, MarkedSpamThatArrivesInJunkAndElsewhereAtOnceTeachesOnlyByItsRescue) {
  visit();
  for (const char* file : {".Everything/cur/a:2,", ".Junk/cur/a:2,"})
    add(file, "offer", {}, "X-Thresher: spam\n");
  visit();
  EXPECT_EQ(labels(), Labels());
  move(".Junk/cur/a:2,", "cur/a:2,");
  visit();
  EXPECT_EQ(labels(), (Labels{{"offer", Label::ham}}));
}

TEST_F(Visits, WhatAMoveByCopyLeavesBehindHasNoSay) {
  add(".Junk/cur/a:2,ST", "rescued before we came", days(10));
  add("cur/a:2,S", "rescued before we came", days(10));
  visit();
  add(".Junk/cur/b:2,T", "rescued", {}, "X-Thresher: spam\n");
  add("cur/b:2,", "rescued", {}, "X-Thresher: spam\n");
  add("cur/c:2,T", "junked, then deleted");
  add(".Junk/cur/c:2,T", "junked, then deleted");
  visit();
  EXPECT_EQ(labels(), (Labels{{"rescued before we came", Label::ham},
                              {"rescued", Label::ham},
                              {"junked, then deleted", Label::spam}}));
}

TEST_F(Visits, RenamingAFolderIntoOrOutOfJunkTeachesNothing) {
  visit();
  for (int number = 0; number < 11; ++number) {
    add(fmt::format(".Junk/cur/j{}:2,", number), fmt::format("junk{}", number), {}, "X-Thresher: spam\n");
    add(fmt::format(".Work/cur/w{}:2,", number), fmt::format("work{}", number));
  }
  visit();
  for (const auto& [from, to] :
       {std::pair(".Junk", ".Rubbish"), {".Work", ".Junk.Work"}, {".Junk.Work", ".Work"}}) {
    move(from, to);
    visit();
    EXPECT_EQ(labels(), Labels()) << to;
  }
  move(".Work/cur/w0:2,", ".Junk/cur/w0:2,");
  visit();
  EXPECT_EQ(labels(), (Labels{{"work0", Label::spam}}));
}

TEST_F(Visits, ManyMessagesAreRescuedIntoANewFolder) {
  visit();
  fill(".Junk", 11);
  fill(".Junk.Old", 11);
  visit();
  move_mail(".Junk", ".Invoices");
  fs::remove_all(root_ / ".Junk.Old");
  visit();
  EXPECT_EQ(count(Label::ham), 11);
}

TEST_F(Visits, ARescueCountsAfterJunkWasRenamedInAMailboxWithAProblem) {
  add_stray_maildir();
  visit();
  fill(".Junk", 11);
  visit();
  move(".Junk", ".Spam");
  visit();
  move_mail(".Spam", ".Invoices");
  visit();
  EXPECT_EQ(count(Label::ham), 11);
}

TEST_F(Visits, ARenameTeachesNothingInAMailboxWithAProblem) {
  add_stray_maildir();
  visit();
  fill(".Work", 20);
  fill(".Spam", 11);
  visit();
  move(".Work", ".Junk.Work");
  move(".Spam", ".Rubbish");
  visit();
  EXPECT_EQ(count(Label::spam), 11);
  EXPECT_EQ(count(Label::ham), 0);
}

TEST_F(Visits, ARenameTeachesNothingWhenVisitsAreCutShortOrFail) {
  visit();
  fill(".Work", 20);
  fill(".Work.Small", 2);
  fill(".Spam", 11);
  visit();
  move(".Work", ".Junk.Work");
  move(".Work.Small", ".Junk.Work.Small");
  move(".Spam", ".Rubbish");
  visit(1);
  visit(100, {.unlistable = "Rubbish"});
  visit(100, {.unreadable = "Rubbish"});
  for (int run = 0; run < 10; ++run) visit(1);
  EXPECT_EQ(count(Label::spam), 11);
  EXPECT_EQ(count(Label::ham), 0);
  EXPECT_EQ(rows("folder_messages"), 33);
}

TEST_F(Visits, ANodeThatLagsDoesNotUndoALaterMove) {
  add("cur/a:2,", "offer");
  visit();
  move("cur/a:2,", ".Junk/cur/a:2,");
  CountingMailbox mailbox(root_);
  Visit lagging(teacher_, mailbox, name_, 1, time_);
  visit();
  move(".Junk/cur/a:2,", ".Archive/cur/a:2,");
  visit();
  while (lagging.step()) continue;
  EXPECT_EQ(labels(), (Labels{{"offer", Label::ham}}));
}

TEST_F(Visits, RecordsGoWithTheMailAndItsLessonsStay) {
  fill_for_import();
  visit();
  fs::remove_all(root_ / ".Junk");
  visit();
  EXPECT_EQ(rows("folder_messages"), 6);
  time_ += days(31);
  visit();
  sweep();
  EXPECT_EQ(rows("trails"), 3);
  time_ += days(31);  // The mailbox itself is no longer visited.
  sweep();
  EXPECT_EQ(rows("folders") + rows("folder_messages") + rows("trails"), 0);
  EXPECT_EQ(labels(), newest_);
}

TEST_F(Visits, WhatAnotherFilterFiledWhileWeWereAwayIsNoMigration) {
  const std::string flag = "X-Spam-Flag: YES\n";
  add(".Junk/cur/a:2,", "imported", days(1), flag);
  visit();
  time_ += days(2);
  add(".Junk/cur/b:2,", "filed", days(1), flag);
  add(".Spam/cur/c:2,", "filed in a new folder", days(1), flag);
  add(".Junk/cur/d:2,", "migrated", days(3), flag);
  visit();
  time_ += days(10);
  add(".Junk/cur/e:2,", "left for a week", days(8), flag);
  visit();
  EXPECT_EQ(labels(),
            (Labels{{"imported", Label::spam}, {"migrated", Label::spam}, {"left for a week", Label::spam}}));
}

TEST_F(Visits, MailBeyondTheImportTeachesACategoryOnlyWhenItIsFiled) {
  for (int age = 20; age < 25; ++age)
    add(fmt::format("cur/{}:2,S", age), fmt::format("old{}", age), days(age));
  add(".Projects/cur/a:2,S", "renumbered", days(30));
  visit();
  const Labels imported = labels();
  move(".Projects/cur/a:2,S", ".Projects/cur/b:2,S");
  visit();
  EXPECT_EQ(rows("category_lessons"), 0);
  move("cur/24:2,S", ".Projects/cur/24:2,S");
  visit();
  EXPECT_EQ(rows("category_lessons"), 1);
  EXPECT_EQ(labels(), imported);
}

TEST_F(Visits, ASlowRescueByWayOfAFolderLikeTrashIsHam) {
  add("cur/a:2,", "mistake");
  visit();
  std::string file = "cur/a:2,";
  for (const char* next : {".Junk/cur/a:2,", ".Old junk/cur/a:2,", "cur/a:2,"}) {
    move(std::exchange(file, next), next);
    visit();
    time_ += 2 * kLongestMove;
  }
  EXPECT_EQ(labels(), (Labels{{"mistake", Label::ham}}));
}

TEST_F(Visits, OnlyTheLessonsOfAUserWhoIsGoneAreHandedOver) {
  fs::create_directories(root_ / "cur");
  fill(".Junk", 3);
  visit();
  visit_as("clone", {"pat", "clone"});
  EXPECT_EQ(count(Label::spam), 3);
  visit_as("heir", {"clone", "heir"});
  EXPECT_EQ(count(Label::spam), 0);
}

TEST_F(Visits, AnIdentityThatManyUsersShareShowsNoRename) {
  fs::create_directories(root_ / "cur");
  fill(".Junk", 3);
  visit();
  for (int number = 0; number < 8; ++number) visit_as(fmt::format("user{}", number), {"pat"});
  visit_as("stranger", {});
  EXPECT_EQ(count(Label::spam), 3);
}

TEST_F(Visits, UnopenedMailIsLookedUpByItsTimeOfDelivery) {
  for (int age = 1; age < 5; ++age)
    add(fmt::format("cur/{}:2,", age), fmt::format("unread{}", age), days(age));
  visit();
  auto transaction = teacher_.store().read();
  const FolderId inbox = folders_of_mailbox(transaction, id_of(name_)).at(0).id;
  EXPECT_EQ(unopened_in_folder(transaction, inbox, time_ - days(3), time_ - days(2)).size(), 2U);
}

}  // namespace
}  // namespace thresher
