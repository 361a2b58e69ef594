#include "cli/inputs.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"
#include "config/quantity.hpp"
#include "core/error.hpp"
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
  if (!names_messages && !invocation.has("--user"))
    throw Error(Fault::usage, "say what to forget: PATH, --id or --user");
  if (names_messages && invocation.has("--since"))
    throw Error(Fault::usage, "--since goes with --user alone");
  const Settings settings = invocation.settings();
  const std::string user = user_given(invocation, settings);
  Store store(settings.database, Access::existing);
  const HashKey key = hash_key(store);

  std::vector<LessonKey> lessons;
  if (names_messages) {
    const auto digests = digests_to_forget(invocation, store, key);
    auto transaction = store.read();
    lessons = lessons_about(transaction, digests);
    if (!user.empty()) std::erase_if(lessons, [&](const LessonKey& lesson) { return lesson.user != user; });
  } else {
    const auto since = invocation.value("--since");
    auto transaction = store.read();
    lessons = lessons_of_user(transaction, user, since ? parse_moment(*since, now()) : Time());
  }
  print_line("Forgot " + counted(forget_lessons(store, key, lessons).forgotten, "lesson") + ".");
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
                      {"--id", "ID", many, "Messages that the daemon scanned, by id or queue id"},
                      {"PATH", "", many, kPathsOption.help}},
          .examples = {{"forget message.eml", "Undo the lessons about one message."},
                       {"forget --user pat@example.org --since 2d",
                        "Undo what a user taught in the last two days."}},
          .run = run_forget};
}

}  // namespace thresher
