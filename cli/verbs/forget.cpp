#include "cli/inputs.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"
#include "config/quantity.hpp"
#include "core/error.hpp"
#include "service/categories/teach.hpp"
#include "service/clock.hpp"
#include "service/learn.hpp"
#include "storage/tables/model.hpp"

namespace thresher {
namespace {

std::vector<Digest> digests_to_forget(const Invocation& invocation, Store& store, HashKey key) {
  std::vector<Digest> digests;
  Inputs inputs;
  Progress progress("Reading");
  inputs.for_each(invocation.values("PATH"), [&](MailItem& item) -> Finish {
    return [&, digest = digest_of(parse_message(item.bytes), key)] {
      digests.push_back(digest);
      progress.advance();
    };
  });
  inputs.report();
  auto transaction = store.read();
  for (const std::string& id : invocation.values("--id"))
    digests.push_back(require_scan(transaction, id).digest);
  return digests;
}

int run_forget(const Invocation& invocation) {
  const bool names_messages = invocation.has("PATH") || invocation.has("--id");
  const auto category = invocation.value("--category");
  if (category) require_category_name(*category);
  if (category && names_messages)
    throw Error(Fault::usage, "--category forgets a whole category; name no messages with it");
  if (!names_messages && !category && !invocation.has("--user"))
    throw Error(Fault::usage, "say what to forget: PATH, --id, --user or --category");
  if ((names_messages || category) && invocation.has("--since"))
    throw Error(Fault::usage, "--since goes with --user alone");
  const Settings settings = invocation.settings();
  const std::string user = user_given(invocation, settings);
  Store store(settings.database, Access::existing);
  const HashKey key = hash_key(store);

  const auto digests = names_messages ? digests_to_forget(invocation, store, key) : std::vector<Digest>();
  std::vector<LessonKey> lessons;
  std::vector<LessonKey> category_lessons;
  {
    auto transaction = store.read();
    if (names_messages) {
      lessons = lessons_about(transaction, digests);
      category_lessons = category_lessons_about(transaction, digests);
    } else if (category) {
      category_lessons = lessons_of_category(transaction, *category);
    } else {
      const auto given = invocation.value("--since");
      const Time since = given ? parse_moment(*given, now()) : Time();
      lessons = lessons_of_user(transaction, user, since);
      category_lessons = category_lessons_of_user(transaction, user, since);
    }
  }
  const auto is_anothers = [&](const LessonKey& lesson) { return !user.empty() && lesson.user != user; };
  std::erase_if(lessons, is_anothers);
  std::erase_if(category_lessons, is_anothers);
  LessonCounts counts = forget_lessons(store, key, lessons);
  counts += forget_category_lessons(store, key, category_lessons);
  print_line("Forgot " + counted(counts.forgotten, "lesson") + ".");
  return 0;
}

}  // namespace

Command forget_command() {
  using enum Option::Takes;
  return {.name = "forget",
          .summary = "Undo lessons",
          .details =
              "Removes what anyone taught about the given messages, or what one user taught, and exactly the "
              "counts that those lessons added. `thresher retrain` then removes their last influence on the "
              "perceptron's weights.",
          .options = {{"--user", "USER", one, "Only this user's lessons; with no message named, all of them"},
                      {"--since", "TIME", one, "With --user: only lessons since a date, a time, or 3d (ago)"},
                      {"--category", "NAME", one, "All lessons of this category"},
                      {"--id", "ID", many, "Messages that the daemon scanned, by id or queue id"},
                      {"PATH", "", many, kPathsOption.help}},
          .examples = {{"forget message.eml", "Undo the lessons about one message."},
                       {"forget --user pat@example.org --since 2d",
                        "Undo what a user taught in the last two days."}},
          .run = run_forget};
}

}  // namespace thresher
