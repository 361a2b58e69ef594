#include "service/forget.hpp"
#include "cli/inputs.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"
#include "config/quantity.hpp"
#include "core/categories/name.hpp"
#include "core/error.hpp"
#include "service/clock.hpp"
#include "service/learn.hpp"
#include "service/users.hpp"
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

void require_sound_choice(const Invocation& invocation, bool names_messages) {
  const bool names_teacher = invocation.has("--user") || invocation.has("--admin");
  const auto category = invocation.value("--category");
  if (category) require_category_name(*category);
  if (category && (names_messages || invocation.has("--since")))
    throw Error(Fault::usage, "--category forgets a whole category; name no messages and no time with it");
  if (invocation.has("--user") && invocation.has("--admin"))
    throw Error(Fault::usage, "--admin and --user do not go together");
  if (invocation.has("--since") && !names_teacher)
    throw Error(Fault::usage, "--since goes with --user or --admin");
  if (!names_messages && !category && !names_teacher)
    throw Error(Fault::usage, "say what to forget: PATH, --id, --user, --admin or --category");
}

int run_forget(const Invocation& invocation) {
  const bool names_messages = invocation.has("PATH") || invocation.has("--id");
  require_sound_choice(invocation, names_messages);
  const Settings settings = invocation.settings();
  LessonChoice choice{.category = invocation.value("--category")};
  if (const auto since = invocation.value("--since")) choice.since = parse_moment(*since, now());
  Store store(settings.database, Access::existing);
  const HashKey key = hash_key(store);
  if (invocation.has("--admin")) choice.user = "";
  if (const auto user = invocation.value("--user")) {
    auto transaction = store.read();
    choice.user = require_user(transaction, settings.identities, *user);
  }
  if (names_messages) choice.messages = digests_to_forget(invocation, store, key);

  const std::size_t forgotten = [&] {
    Progress progress("Retraining");
    return forget(store, key, choice,
                  [&](std::size_t done, std::size_t total) { progress.update(done, total); });
  }();
  print_line("Forgot " + counted(forgotten, "lesson") + ".");
  return 0;
}

}  // namespace

Command forget_command() {
  using enum Option::Takes;
  return {
      .name = "forget",
      .summary = "Undo lessons",
      .details =
          "Removes what anyone taught about the given messages, or what one user or the admin taught. It "
          "then "
          "rebuilds the model from the other lessons, so that no trace stays. Only single messages on a "
          "model of "
          "over 8,192 lessons keep some influence until the next rebuild, or `thresher retrain`. A label "
          "that a "
          "forgotten lesson replaced does not come back. Exits 66 if there is no such user.",
      .options = {{"--user", "USER", one, "Only this user's lessons; with no message named, all of them"},
                  {"--admin", "", nothing, "Only the admin's lessons; with no message named, all of them"},
                  {"--since", "TIME", one,
                   "With --user or --admin: only lessons since a date, a time, or 3d (ago)"},
                  {"--category", "NAME", one, "All lessons of this category"},
                  {"--id", "ID", many, "Messages that the daemon scanned, by id or queue id"},
                  {"PATH", "", many, kPathsOption.help}},
      .examples = {{"forget message.eml", "Undo the lessons about one message."},
                   {"forget --user pat@example.org --since 2d",
                    "Undo what a user taught in the last two days."},
                   {"forget --admin --since 1h", "Undo a mistaken `train`, and keep what users taught."}},
      .run = run_forget};
}

}  // namespace thresher
