#include "service/learning/forget.hpp"
#include "service/learning/teaching.hpp"

#include <fmt/core.h>

#include "cli/inputs.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"
#include "config/quantity.hpp"
#include "core/categories/name.hpp"
#include "core/error.hpp"
#include "platform/clock.hpp"
#include "service/history/search.hpp"
#include "service/scanning/model_reader.hpp"
#include "service/users.hpp"

namespace thresher {
namespace {

std::vector<Digest> digests_to_forget(const Invocation& invocation, const Settings& settings, Store& store,
                                      HashKey key) {
  std::vector<Digest> digests;
  Inputs inputs("Reading");
  inputs.for_each(invocation.values("PATH"), [&](MailItem& item) -> Finish {
    return [&, found = digests_taught_by(item.bytes, key, settings)] {
      digests.insert(digests.end(), found.begin(), found.end());
    };
  });
  inputs.report();
  for (const std::string& id : invocation.values("--id")) digests.push_back(scan_with_id(store, id).digest);
  return digests;
}

void require_sound_choice(const Invocation& invocation, bool names_messages) {
  const bool names_user = invocation.has("--user") || invocation.has("--admin");
  const auto category = invocation.value("--category");
  if (category) require_category_name(*category);
  if (category && (names_messages || invocation.has("--since")))
    throw Error(Fault::usage, "--category forgets a whole category; name no messages and no time with it");
  if (invocation.has("--user") && invocation.has("--admin"))
    throw Error(Fault::usage, "--admin and --user do not go together");
  if (invocation.has("--since") && !names_user)
    throw Error(Fault::usage, "--since goes with --user or --admin");
  if ((invocation.has("--spam") || invocation.has("--ham")) && (!names_user || category))
    throw Error(Fault::usage, "--spam and --ham go with --user or --admin, and without --category");
  if (!names_messages && !category && !names_user)
    throw Error(Fault::usage, "say what to forget: PATH, --id, --user, --admin or --category");
}

void run_forget(const Invocation& invocation) {
  const bool names_messages = invocation.has("PATH") || invocation.has("--id");
  require_sound_choice(invocation, names_messages);
  const Settings settings = invocation.settings();
  LessonChoice choice{.category = invocation.value("--category")};
  if (const auto since = invocation.value("--since")) choice.since = parse_moment(*since, now());
  if (invocation.has("--spam")) choice.labels.insert(Label::spam);
  if (invocation.has("--ham")) choice.labels.insert(Label::ham);
  Store store(settings.database, Access::existing);
  const HashKey key = ModelReader(settings.database).key();
  if (invocation.has("--admin")) choice.user = "";
  if (const auto user = invocation.value("--user"))
    choice.user = require_user(store, settings.identities, *user);
  if (names_messages) choice.messages = digests_to_forget(invocation, settings, store, key);

  const auto [of_spam, of_categories, has_sent_mail] =
      forget(store, key, choice, Progress("Retraining").reporter());
  const std::string kinds = fmt::format(": {} of spam or ham, and {} of categories", of_spam, of_categories);
  print_line("Forgot " + counted(of_spam + of_categories, "lesson") + (of_categories > 0 ? kinds : "") + ".");
  if (has_sent_mail) print_line("Forgot whom the user has written to.");
}

}  // namespace

Command forget_command() {
  using enum Option::Takes;
  return {
      .name = "forget",
      .summary = "Undo lessons",
      .details =
          "Removes what anyone taught about the given messages, or what one user or the admin taught. That "
          "includes lessons of categories, unless --spam or --ham is given. It then rebuilds the model from "
          "the other lessons, so that no trace stays. If it is interrupted, run it again. A label that a "
          "forgotten lesson replaced does not come back; `train --undo` does restore it. With --user alone "
          "or with --since, it also forgets "
          "whom the user has written to. Exits 66 if there is no such user.",
      .options = {{"--user", "USER", one,
                   "Only this user's lessons, by name or pseudonym; with no message named, all of them"},
                  {"--admin", "", nothing, "Only the admin's lessons; with no message named, all of them"},
                  {"--since", "TIME", one,
                   "With --user or --admin: only lessons since a date, a time, or 3d (ago)"},
                  {"--spam", "", nothing, "With --user or --admin: only lessons of spam"},
                  {"--ham", "", nothing,
                   "With --user or --admin: only lessons of good mail; with --spam, both kinds"},
                  {"--category", "NAME", one, "All lessons of this category"},
                  {"--id", "ID", many, "Messages that the daemon scanned, by id or queue id"},
                  {"PATH", "", many, kPathsOption.help}},
      .examples = {{"forget message.eml", "Undo the lessons about one message."},
                   {"forget --user pat@example.org --since 2d",
                    "Undo what a user taught in the last two days."},
                   {"forget --admin --ham --since 1h",
                    "Undo a mistaken `train --ham`, and keep what users taught."}},
      .run = run_forget};
}

}  // namespace thresher
