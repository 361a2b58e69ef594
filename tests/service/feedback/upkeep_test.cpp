#include <fcntl.h>
#include <fmt/core.h>
#include <gtest/gtest.h>
#include <sys/stat.h>

#include <random>

#include "mailbox/maildir/maildir.hpp"
#include "platform/clock.hpp"
#include "service/feedback/mailbox_sync.hpp"
#include "tests/support/scratch.hpp"

namespace thresher {
namespace {

namespace fs = std::filesystem;

// A Maildir in which a user decides things while an admin restores, renames and renumbers them. A file is
// named MESSAGE.SERIAL:2,FLAGS.
class Upkeep : public testing::TestWithParam<int> {
 protected:
  // The copy that the user handles. Those that restores add are left lying.
  struct Mail {
    fs::path file;
    bool is_junk = false;  ///< Where it last was, outside Trash.
  };

  static Settings settings_in(const Scratch& scratch) {
    Settings settings{.database = scratch.path() / "db"};
    settings.feedback.import = 0;
    return settings;
  }

  static std::string text_of(int number) {
    return fmt::format("{0}Subject: zq{1}\n\nAbout zq{1}\n", number % 3 == 0 ? "X-Thresher: spam\n" : "",
                       number);
  }
  static int number_of(const fs::path& file) { return std::stoi(file.filename()); }
  static fs::path folder_of(const fs::path& file) { return file.parent_path().parent_path(); }
  static std::string base_of(const fs::path& file) {
    return file.string().substr(0, file.string().rfind(':'));
  }

  std::size_t pick(std::size_t count) { return chance_() % count; }

  fs::path new_file(const fs::path& folder, int number, const std::string& flags = "") {
    fs::create_directories(folder / "cur");
    return folder / "cur" / fmt::format("{}.{}:2,{}", number, ++serial_, flags);
  }
  fs::path renumbered(const fs::path& file) {
    return new_file(folder_of(file), number_of(file), file.string().substr(file.string().rfind(',') + 1));
  }

  void write(const fs::path& file) {
    scratch_.write(file.lexically_relative(scratch_.path()), text_of(number_of(file)));
    const timespec arrival{seconds_of(start_ - std::chrono::days(10)) + number_of(file), 0};
    utimensat(AT_FDCWD, file.c_str(), std::array{arrival, arrival}.data(), 0);
  }

  std::vector<fs::path> files() const {
    std::set<fs::path> found;
    for (const auto& entry : fs::recursive_directory_iterator(root_)) {
      if (entry.is_regular_file()) found.insert(entry.path());
    }
    return {found.begin(), found.end()};
  }

  // Each sync starts as after a restart, and some are cut short first.
  void run_sync() {
    history_ += "\n";
    for (const fs::path& file : files()) history_ += " " + file.lexically_relative(root_).string();
    for (const std::size_t most_steps : {1 + pick(3), std::size_t{1000}}) {
      Maildir maildir(root_, nullptr);
      MailboxSync sync(source_, maildir, name_, 1, time_);
      for (std::size_t steps = 1; sync.step() && steps < most_steps; ++steps) continue;
    }
  }

  void deliver() {
    const int number = delivered_++;
    const bool is_filed = number % 3 == 0;
    mail_[number] = {new_file(is_filed ? root_ / ".Junk" : root_, number), is_filed};
    write(mail_[number].file);
    run_sync();
  }

  void move_mail(int number, const fs::path& folder) {
    Mail& mail = mail_.at(number);
    if (folder_of(mail.file) == folder) return;
    const fs::path old = std::exchange(mail.file, new_file(folder, number));
    fs::create_hard_link(old, mail.file);
    if (pick(2) == 0) run_sync();
    pick(2) == 0 ? fs::rename(old, old.string() + "T") : static_cast<void>(fs::remove(old));
    const bool is_junk = folder.filename() == ".Junk";
    if (folder.filename() == ".Trash" || is_junk == mail.is_junk) return;
    mail.is_junk = is_junk;
    decided_[number] = is_junk ? Label::spam : Label::ham;
  }

  void decide() {
    if (mail_.empty()) return;
    run_sync();
    time_ += 2 * kLongestMove;
    const int number = std::next(mail_.begin(), static_cast<int>(pick(mail_.size())))->first;
    if (pick(12) == 0) {
      fs::remove(mail_.extract(number).mapped().file);
    } else {
      move_mail(number,
                std::array{root_, root_ / ".Junk", root_ / ".Junk", root_ / ".Archive", root_ / ".Trash"}.at(
                    pick(5)));
    }
    run_sync();
    time_ += 2 * kLongestMove;
  }

  // As rsync does it, or under new names as doveadm import does.
  void restore(bool keeps_names) {
    std::set<std::string> present;
    for (const fs::path& file : files()) present.insert(base_of(file));
    for (const fs::path& file : backup_) {
      if (!keeps_names || !present.contains(base_of(file))) write(keeps_names ? file : renumbered(file));
    }
  }

  void renumber() {
    for (const fs::path& file : files()) {
      const fs::path target = renumbered(file);
      fs::rename(file, target);
      const auto mail = mail_.find(number_of(file));
      if (mail != mail_.end() && mail->second.file == file) mail->second.file = target;
    }
  }

  // A client makes the folder anew at once. The user leaves what was in it alone from then on.
  void rename_folder(const std::string& from, const std::string& to) {
    run_sync();
    fs::rename(root_ / from, root_ / fmt::format("{}{}", to, ++serial_));
    fs::create_directories(root_ / from / "cur");
    std::erase_if(mail_, [&](const auto& pair) { return folder_of(pair.second.file) == root_ / from; });
  }

  void keep_up() {
    switch (pick(8)) {
      case 0:
      case 1:
        backup_ = files();
        return;
      case 2:
      case 3:
      case 4:
        return restore(pick(3) != 0 || backup_.size() > 16);
      case 5:
      case 6:
        return renumber();
      default:
        return pick(2) == 0 ? rename_folder(".Junk", ".Old") : rename_folder(".Archive", ".Junk.Archive");
    }
  }

  std::map<int, Label> lessons() {
    const HashKey key = filter_.model().get()->key;
    auto transaction = source_.store.read();
    std::map<int, Label> found;
    for (int number = 0; number < delivered_; ++number) {
      const LessonKey lesson{digest_of(parse_message(text_of(number)), key), "pat"};
      for (const Lesson& stored : find_lessons(transaction, {&lesson, 1})) found[number] = stored.label;
    }
    return found;
  }

  std::mt19937 chance_{static_cast<unsigned>(GetParam())};
  Scratch scratch_;
  fs::path root_ = fs::canonical(scratch_.path()) / "pat";
  MailboxName name_{root_, "pat"};
  Time start_ = now();
  Time time_ = start_;
  Filter filter_{settings_in(scratch_)};
  SourceContext source_{filter_, "maildir", "", {}};
  int delivered_ = 0;
  int serial_ = 0;
  std::map<int, Mail> mail_;
  std::map<int, Label> decided_;
  std::vector<fs::path> backup_;
  std::string history_;
};

TEST_P(Upkeep, TheLessonsAreThoseOfTheDecisionsAlone) {
  for (const char* folder : {".", ".Junk", ".Archive", ".Trash"})
    fs::create_directories(root_ / folder / "cur");
  run_sync();
  for (int turn = 0; turn < 50; ++turn) {
    if (mail_.size() < 4) deliver();
    pick(2) == 0 ? decide() : keep_up();
    ASSERT_EQ(lessons(), decided_) << "The files at each sync:" << history_;
  }
  run_sync();
  EXPECT_EQ(lessons(), decided_);
  EXPECT_FALSE(decided_.empty());
}

INSTANTIATE_TEST_SUITE_P(Seeds, Upkeep, testing::Range(18, 24));

}  // namespace
}  // namespace thresher
