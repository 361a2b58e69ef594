#include <fmt/core.h>

#include <set>

#include "cli/inputs.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"
#include "core/error.hpp"
#include "core/text/printable.hpp"
#include "platform/clock.hpp"
#include "platform/heap.hpp"
#include "service/categories/teach.hpp"
#include "service/health/marking.hpp"
#include "service/learning/learn.hpp"
#include "service/learning/retrain.hpp"
#include "service/upkeep/prune.hpp"
#include "storage/tables/model.hpp"

namespace thresher {
namespace {

constexpr std::size_t kLessonsInBulk = 200;

LessonCounts train_by_id(const Invocation& invocation, Store& store, const std::string& user) {
  const auto only = [&](std::string_view option, std::string_view other) {
    return invocation.has(option) && invocation.values(option).empty() && !invocation.has(other);
  };
  if (!only("--spam", "--ham") && !only("--ham", "--spam")) {
    throw Error(Fault::usage, "--id goes with one of --spam and --ham, without paths");
  }
  auto transaction = store.write();
  std::vector<ScanRecord> scans;
  for (const std::string& id : invocation.values("--id")) scans.push_back(require_scan(transaction, id));
  const auto counts = learn_scans(transaction, std::move(scans),
                                  invocation.has("--spam") ? Label::spam : Label::ham, user, now());
  transaction.commit();
  return counts;
}

// Gathers lessons of one kind, and stores them a transaction's worth at a time.
template <class Kind>
class Course {
 public:
  using Apply = LessonCounts (*)(Transaction&, HashKey, std::vector<Kind>);

  Course(Store& store, Apply apply, std::string title)
      : store_(store), key_(hash_key(store)), apply_(apply), progress_(std::move(title)) {}

  /// `lesson_of` runs on several threads. `note` gets each lesson with its path, in order.
  void read(Inputs& inputs, std::span<const std::string> paths,
            const std::function<Kind(std::string_view, HashKey)>& lesson_of,
            const std::function<void(const Kind&, const std::string&)>& note = {}) {
    inputs.for_each(paths, [&](MailItem& item) -> Finish {
      return [this, &note, lesson = lesson_of(item.bytes, key_), path = std::move(item.path)]() mutable {
        if (note) note(lesson, path);
        lessons_.push_back(std::move(lesson));
        if (is_due()) save();
        progress_.advance();
      };
    });
  }

  LessonCounts finish() {
    save();
    return counts_;
  }

 private:
  // A transaction rewrites most of the model, so on a large one it takes more lessons. Other writers wait for
  // it.
  bool is_due() {
    constexpr std::int64_t kBytesForEachLesson = 4 << 10;
    constexpr std::size_t kMost = 4 * kMostLessonsRebuiltAtOnce;
    if (lessons_.size() % kMostLessonsRebuiltAtOnce != 0) return false;
    return lessons_.size() == kMost || std::ssize(lessons_) * kBytesForEachLesson >= store_.used_bytes();
  }

  void save() {
    if (lessons_.size() >= kLessonsInBulk) keep_heap_in_huge_pages();
    auto transaction = store_.write();
    counts_ += apply_(transaction, key_, std::exchange(lessons_, {}));
    transaction.commit();
  }

  Store& store_;
  HashKey key_;
  Apply apply_;
  Progress progress_;
  std::vector<Kind> lessons_;
  LessonCounts counts_;
};

// Finds the messages that are given as spam and then as ham.
class Contradictions {
 public:
  void note(const Lesson& lesson, const std::string& path) {
    constexpr std::size_t kMostNamed = 20;
    if (lesson.label == Label::spam) {
      spam_.insert(lesson.digest);
    } else if (spam_.erase(lesson.digest) > 0 && ++count_ <= kMostNamed) {
      print_problem(printable(path) + " was also given as spam");
    }
  }

  void report() const {
    if (count_ == 0) return;
    print_problem(
        "learnt " + counted(count_, "message") +
        " given with both labels as ham; to correct that, run `thresher train --spam` on the spam alone");
  }

 private:
  std::set<Digest> spam_;
  std::size_t count_ = 0;
};

LessonCounts train_on_paths(const Invocation& invocation, Store& store, const Settings& settings,
                            const std::string& user, Inputs& inputs) {
  Course<Lesson> course(store, import_lessons, "Learning");
  Contradictions contradictions;
  // Ham goes last, so that a message given as both ends up as ham.
  for (const Label label : {Label::spam, Label::ham}) {
    course.read(
        inputs, invocation.values(label == Label::spam ? "--spam" : "--ham"),
        [&](std::string_view bytes, HashKey key) {
          return lesson_from(read_message(bytes, key, settings), key, label, user, now());
        },
        [&](const Lesson& lesson, const std::string& path) { contradictions.note(lesson, path); });
  }
  const LessonCounts counts = course.finish();
  contradictions.report();
  return counts;
}

LessonCounts train_category_on(std::span<const std::string> paths, const std::string& name, Store& store,
                               const std::string& user, Inputs& inputs) {
  const auto apply = [](Transaction& transaction, HashKey key, std::vector<CategoryLesson> lessons) {
    return apply_category_lessons(transaction, key, std::move(lessons));
  };
  Course<CategoryLesson> course(store, apply, "Learning " + name);
  course.read(inputs, paths, [&](std::string_view bytes, HashKey key) {
    return category_lesson_from(parse_message(bytes), key, name, user, now());
  });
  return course.finish();
}

void train_category(const Invocation& invocation, const Settings& settings, const std::string& user) {
  const auto& given = invocation.values("--category");
  if (given.size() < 2 || invocation.has("--spam") || invocation.has("--ham") || invocation.has("--id")) {
    throw Error(Fault::usage,
                "--category takes a name and then paths, and goes without --spam, --ham and --id");
  }
  const std::string& name = given[0];
  const auto paths = std::span(given).subspan(1);
  require_category_name(name);
  require_mail_paths(paths);

  Store store(settings.database, Access::create);
  Inputs inputs(Inputs::Deleted::skip);
  const LessonCounts counts = train_category_on(paths, name, store, user, inputs);
  inputs.report();
  print_lesson_counts(counts);
  keep_within_budget(store, settings);
  auto transaction = store.read();
  if (list_categories(transaction).size() == 1) {
    print_line("Every message is \"unknown\" until a second category has lessons.");
  }
}

int run_train(const Invocation& invocation) {
  const Settings settings = invocation.settings();
  const std::string user = user_given(invocation, settings);
  if (invocation.has("--category")) {
    train_category(invocation, settings, user);
    return 0;
  }
  const bool by_id = invocation.has("--id");
  if (!by_id) {
    const auto lacks_paths = [&](auto option) {
      return invocation.has(option) && invocation.values(option).empty();
    };
    if (lacks_paths("--spam") || lacks_paths("--ham") ||
        (!invocation.has("--spam") && !invocation.has("--ham"))) {
      throw Error(
          Fault::usage,
          "say what to learn: --spam PATH..., --ham PATH..., --category NAME PATH..., or --spam --id ID");
    }
    // A mistyped path stops the command before it has changed anything.
    require_mail_paths(invocation.values("--spam"));
    require_mail_paths(invocation.values("--ham"));
  }
  const Time start = now();
  Store store(settings.database, by_id ? Access::existing : Access::create);
  Inputs inputs(Inputs::Deleted::skip);
  const LessonCounts counts = by_id ? train_by_id(invocation, store, user)
                                    : train_on_paths(invocation, store, settings, user, inputs);
  inputs.report();
  {
    Progress progress("Training");
    learn_waiting_lessons(store, [&](std::size_t done, std::size_t total) { progress.update(done, total); });
  }
  print_lesson_counts(counts);
  keep_within_budget(store, settings);
  auto transaction = store.read();
  const std::string warning = warning_of_doubted_lessons(transaction, start, invocation.program());
  if (user.empty() && !warning.empty()) print_problem(warning);
  const std::string missing = missing_training(StoredModel(transaction).summary());
  if (!missing.empty()) print_line("Thresher is still learning: " + missing + ".");
  return 0;
}

}  // namespace

Command train_command() {
  using enum Option::Takes;
  return {
      .name = "train",
      .summary = "Learn from spam and good mail",
      .details =
          "Creates the database if there is none. Learning a message again changes nothing, and learning it "
          "with the other label moves it. A running daemon uses the lessons within a second.",
      .options = {{"--spam", "PATH", any,
                   "Learn these as spam: message files, mboxes, Maildirs, folders, or -"},
                  {"--ham", "PATH", any, "Learn these as good mail"},
                  {"--category", "NAME PATH", many, "Learn these as mail of the category NAME"},
                  {"--id", "ID", many, "Learn messages that the daemon scanned, by id or queue id"},
                  {"--user", "USER", one, "Learn as this user, for whose own mail the lessons weigh more"}},
      .examples = {{"train --spam ~/Maildir/.Junk --ham ~/Maildir",
                    "Learn from a Maildir and its Junk folder."},
                   {"train --category Work ~/Maildir/.Work", "Teach a category."},
                   {"train --spam --id 4Xk9Zp1cVbz9", "Correct a miss by its queue id."}},
      .run = run_train};
}

}  // namespace thresher
