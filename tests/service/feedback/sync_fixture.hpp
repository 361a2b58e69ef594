#pragma once

#include <fcntl.h>
#include <fmt/core.h>
#include <gtest/gtest.h>
#include <sys/stat.h>

#include <algorithm>

#include "mailbox/maildir/maildir.hpp"
#include "platform/clock.hpp"
#include "service/feedback/mailbox_sync.hpp"
#include "tests/support/scratch.hpp"

namespace thresher {

using std::chrono::days;
using Labels = std::map<std::string, Label>;
namespace fs = std::filesystem;

struct Faults {
  std::string unlistable;               ///< The path of a folder.
  std::string unreadable;               ///< Likewise.
  std::function<void()> before_bodies;  ///< Runs once, when headers have been read and bodies have not.
};

// Counts the messages that are opened.
struct CountingMailbox : Mailbox {
  explicit CountingMailbox(const std::string& path) : maildir(path, nullptr) {}
  std::vector<Folder> folders() override {
    std::vector<Folder> found = maildir.folders();
    for (const MailboxProblem& problem : maildir.problems()) add_problem(problem);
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
  bool is_restored(const Folder& folder, const ListedMessage& message) override {
    return maildir.is_restored(folder, message);
  }
  bool read(const Folder& folder, std::span<const ListedMessage* const> messages, Extent extent,
            const Receiver& take) override {
    if (extent == Extent::all && faults.before_bodies) std::exchange(faults.before_bodies, {})();
    opened += messages.size();
    return folder.path != faults.unreadable && maildir.read(folder, messages, extent, take);
  }

  Maildir maildir;
  Faults faults;
  std::size_t opened = 0;
};

class Sync : public testing::Test {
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

  // As a restore does it, which also sets the time of tmp/ back.
  void restore(const std::string& file, const std::string& subject, days age,
               const std::string& headers = "") {
    add(file, subject, age, headers);
    const fs::path tmp = (root_ / file).parent_path().parent_path() / "tmp";
    fs::create_directory(tmp);
    fs::last_write_time(tmp, fs::file_time_type::clock::now() - days(1));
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

  // Each sync starts as after a restart. Returns how many times it opened a message.
  std::size_t sync(int most_steps = 100, const Faults& faults = {}) {
    CountingMailbox mailbox(root_);
    mailbox.faults = faults;
    MailboxSync sync(source_, mailbox, name_, 1, time_);
    while (most_steps-- > 0 && sync.step()) continue;
    return mailbox.opened;
  }

  // The same folders under another name.
  void sync_as(const std::string& user, const Owners& present) {
    Maildir maildir(root_, nullptr);
    const MailboxName name{"/elsewhere/" + user, user};
    MailboxSync sync(source_, maildir, name, 1, time_, present);
    while (sync.step()) continue;
  }

  Labels labels() {
    const HashKey key = filter_.model().get()->key;
    auto transaction = source_.store.read();
    Labels found;
    for (const std::string& subject : subjects_) {
      const LessonKey lesson{digest_of(parse_message(text_of(subject)), key), "pat"};
      for (const Lesson& stored : find_lessons(transaction, {&lesson, 1})) found[subject] = stored.label;
    }
    return found;
  }

  std::int64_t rows(const std::string& table) {
    return source_.store.read().integer("SELECT COUNT(*) FROM " + table);
  }

  void forget_all() {
    const auto keys = [&] {
      auto transaction = source_.store.read();
      return lessons_of_user(transaction, "pat", Time());
    }();
    forget_lessons(source_.store, filter_.model().get()->key, keys);
  }

  void prune() {
    auto transaction = source_.store.write();
    while (prune_folders(transaction, time_ - days(30))) continue;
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
  SourceContext source_{filter_, "maildir", "", {}};
  std::set<std::string> subjects_;
};

}  // namespace thresher
