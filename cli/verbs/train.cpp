#include <set>

#include "cli/inputs.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"
#include "core/categories/name.hpp"
#include "core/error.hpp"
#include "core/text/printable.hpp"
#include "platform/clock.hpp"
#include "service/health/marking.hpp"
#include "service/health/status.hpp"
#include "service/learning/retrain.hpp"
#include "service/learning/train.hpp"
#include "service/learning/undo.hpp"
#include "service/upkeep/prune.hpp"

namespace thresher {
namespace {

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

void require_sound_labels(const Invocation& invocation) {
  const auto lacks_paths = [&](auto option) {
    return invocation.has(option) && invocation.values(option).empty();
  };
  const bool has_bare_label = lacks_paths("--spam") || lacks_paths("--ham");
  if (invocation.has("--id")) {
    if (has_bare_label && invocation.has("--spam") != invocation.has("--ham")) return;
    throw Error(Fault::usage, "--id goes with one of --spam and --ham, without paths");
  }
  if (has_bare_label || (!invocation.has("--spam") && !invocation.has("--ham"))) {
    throw Error(
        Fault::usage,
        "say what to learn: --spam PATH..., --ham PATH..., --category NAME PATH..., or --spam --id ID");
  }
  // A mistyped path stops the command before it has changed anything.
  require_mail_paths(invocation.values("--spam"));
  require_mail_paths(invocation.values("--ham"));
}

LessonCounts train_on_paths(const Invocation& invocation, Store& store, const Settings& settings,
                            const std::string& user) {
  BulkLearner<Lesson> trainer(store);
  const HashKey key = trainer.key();
  Inputs inputs("Learning", Inputs::Deleted::skip);
  Contradictions contradictions;
  const Forwards forwards = invocation.has("--forwarded") ? Forwards::unwrapped : Forwards::guessed;
  std::size_t unwrapped = 0;
  // Ham goes last, so that a message given as both ends up as ham.
  const Time start = now();  // One time for all, so that `forget --since` cannot cut a command in two.
  for (const Label label : {Label::spam, Label::ham}) {
    inputs.for_each(
        invocation.values(label == Label::spam ? "--spam" : "--ham"), [&](MailItem& item) -> Finish {
          Teaching made =
              teaching_of(item.bytes, {.user = user, .label = label, .time = start}, forwards, key, settings);
          return [&, teaching = std::move(made), path = std::move(item.path)]() mutable {
            look_up_originals(store, teaching, settings.identities);
            if (teaching.items.empty())
              print_problem(printable(path) + " teaches nothing: " + teaching.problem);
            if (teaching.forwarder && !teaching.items.empty()) ++unwrapped;
            for (Teaching::Item& taught : teaching.items) {
              contradictions.note(taught.lesson, path);
              trainer.add(std::move(taught.lesson));
            }
          };
        });
  }
  LessonCounts counts = trainer.finish();
  if (unwrapped > 0) print_line("Took the originals out of {}.", counted(unwrapped, "forward"));
  contradictions.report();
  inputs.report();
  return counts;
}

void train_spam_and_ham(const Invocation& invocation, const Settings& settings, const std::string& user) {
  require_sound_labels(invocation);
  const Time start = now();
  const bool by_id = invocation.has("--id");
  Store store(settings.database, by_id ? Access::existing : Access::create);
  const Label label = invocation.has("--spam") ? Label::spam : Label::ham;
  const LessonCounts counts = by_id ? learn_by_id(store, invocation.values("--id"), label, user, start)
                                    : train_on_paths(invocation, store, settings, user);
  learn_waiting_lessons(store, Progress("Training").reporter());
  print_lesson_counts(counts);
  keep_within_budget(store, settings);
  const std::string warning = warning_of_doubted_lessons(store, start, invocation.program());
  if (user.empty() && !warning.empty()) print_problem(warning);
  const std::string missing = missing_training(training_state(store).summary);
  if (!missing.empty()) print_line("Thresher is still learning: " + missing + ".");
}

LessonCounts train_category_on(std::span<const std::string> paths, const std::string& name, Store& store,
                               const std::string& user) {
  BulkLearner<CategoryLesson> trainer(store);
  Inputs inputs("Learning " + name, Inputs::Deleted::skip);
  inputs.for_each(paths, [&](MailItem& item) -> Finish {
    CategoryLesson made = category_lesson_from(parse_message(item.bytes), trainer.key(), name, user, now());
    return [&, lesson = std::move(made)]() mutable { trainer.add(std::move(lesson)); };
  });
  LessonCounts counts = trainer.finish();
  inputs.report();
  return counts;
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
  print_lesson_counts(train_category_on(paths, name, store, user));
  keep_within_budget(store, settings);
  if (training_state(store).categories == 1) {
    print_line("Every message is \"unknown\" until a second category has lessons.");
  }
}

void undo_training(const Invocation& invocation, const Settings& settings, const std::string& user) {
  if (!invocation.has("--id") || invocation.has("--spam") || invocation.has("--ham") ||
      invocation.has("--category"))
    throw Error(Fault::usage, "--undo takes --id, and no label or paths; for files, use `thresher forget`");
  Store store(settings.database, Access::existing);
  const UndoCounts counts = undo_by_id(store, invocation.values("--id"), {user});
  rebuild_if_due(store, Progress("Retraining").reporter());
  print_undo_counts(counts);
}

void run_train(const Invocation& invocation) {
  if (invocation.has("--forwarded") && (invocation.has("--id") || invocation.has("--category")))
    throw Error(Fault::usage, "--forwarded goes without --id and --category");
  const Settings settings = invocation.settings();
  if (invocation.has("--undo")) return undo_training(invocation, settings, user_given(invocation, settings));
  const auto train = invocation.has("--category") ? train_category : train_spam_and_ham;
  train(invocation, settings, user_given(invocation, settings));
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
                  {"--undo", "", nothing,
                   "With --id: take the lesson back, and restore a label that it replaced"},
                  {"--forwarded", "", nothing, "The messages are forwards: learn their originals"},
                  {"--user", "USER", one, "Learn as this user, for whose own mail the lessons weigh more"}},
      .examples = {{"train --spam ~/Maildir/.Junk --ham ~/Maildir",
                    "Learn from a Maildir and its Junk folder."},
                   {"train --category Work ~/Maildir/.Work", "Teach a category."},
                   {"train --spam --id 4Xk9Zp1cVbz9", "Correct a miss by its queue id."},
                   {"train --undo --id 4Xk9Zp1cVbz9", "Take that back."}},
      .run = run_train};
}

}  // namespace thresher
