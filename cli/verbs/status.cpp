#include <fmt/core.h>

#include <algorithm>

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "config/quantity.hpp"
#include "core/error.hpp"
#include "core/text/percent.hpp"
#include "daemon/control.hpp"
#include "platform/clock.hpp"
#include "service/health/marking.hpp"
#include "service/health/next_steps.hpp"
#include "service/health/status.hpp"

namespace thresher {
namespace {

// A string without its quotes, or a number in digits.
std::string text_in(const Json& json) {
  return json.is_string() ? json.get<std::string>() : json.dump();
}

// The values fill the braces in `form`.
void print_row(std::string_view name, std::string_view form, const auto&... values) {
  print_line("{:10} {}", name, fmt::format(fmt::runtime(form), text_in(values)...));
}

void print_fix(const Json& lines) {
  for (const Json& line : lines) print_row("Fix", "{}", line);
}

void print_database_status(const Json& status) {
  const std::int64_t budget = status["size_budget_bytes"];
  print_row("Database", "{}, {}{}", status["database"], format_size(status["size_bytes"]),
            budget > 0 ? " of " + format_size(budget) : "");
  print_row("Learnt", "{} spam and {} ham, with {} features", status["spam"], status["ham"],
            status["features"]);
  if (status["still_learning"].is_string()) print_row("", "still learning: {}", status["still_learning"]);
  if (status["waiting"] > 0) print_row("Problem", "{}", warning_of_waiting_lessons(status["waiting"]));
  print_fix(status["training_fix"]);
  for (const auto& [name, messages] : status["categories"].items())
    print_row("Category", "{}, from {}", name, counted(messages, "message"));
  const Json& rates = status["last_30_days"];
  print_row("30 days", "{} spam, {} unsure, {} ham", rates["spam"], rates["unsure"], rates["ham"]);
  print_row("Corrected", "false positives: {} ({} of good mail); misses: {} ({} of spam)",
            rates["false_positives"], format_percent(rates["false_positive_rate"], 2), rates["misses"],
            format_percent(rates["miss_rate"], 2));
}

void print_marking_status(const Json& marking) {
  const Json& problem = marking["problem"];
  if (problem.is_null()) return;
  print_row("Problem", "{}", problem["text"]);
  print_fix(problem["fix"]);
}

std::string text_of_record(const Json& record) {
  if (record["lessons"] == 0) return "-";
  const Json& rate = record["error_rate"];
  return fmt::format("{} of {}{}", record["counted"].dump(), record["lessons"].dump(),
                     rate.is_null() ? "" : " (" + format_percent(rate) + ")");
}

// The name comes last, so that no name can shift the columns.
void print_lessons_status(const Json& lessons, bool is_one_user) {
  const bool has_left =
      std::ranges::any_of(lessons["users"], [](const Json& user) { return user["left"]["lessons"] > 0; });
  const auto print_columns = [&](const auto& text_of, std::string_view name) {
    std::string row;
    for (const Act act : kActs) {
      if (act != Act::left || has_left) row += fmt::format("{:19} ", text_of(name_of(act)));
    }
    print_row("", "{}{}", row, name);
  };
  const auto print_user = [&](const Json& acts, std::string_view name) {
    print_columns([&](std::string_view act) { return text_of_record(acts[act]); }, name);
  };
  print_row("Lessons", "how many count for everybody, of how many, and the estimated share that is wrong");
  print_columns(std::identity(), "pseudonym    user");
  print_user(lessons["admin"], "the admin");
  for (const Json& user : lessons["users"])
    print_user(user, text_in(user["pseudonym"]) + " " + text_in(user["user"]));
  if (const std::size_t all = lessons["user_count"]; !is_one_user && all > lessons["users"].size()) {
    print_row("", "these are the {} least reliable of {} users; --all-users lists them all",
              lessons["users"].size(), all);
  }
}

void print_feedback_status(const Json& sources) {
  if (sources.empty()) print_row("Feedback", "off; feedback.maildirs turns it on");
  for (const Json& source : sources) {
    if (source["kind"] == "reports") {
      print_row("Feedback", "reports to {}", source["name"]);
    } else {
      print_row("Feedback", "{} {}, {} mailbox{}", source["kind"], source["name"], source["mailboxes"],
                source["mailboxes"] == 1 ? "" : "es");
    }
    print_row(
        "", "taught {} spam and {} ham; {}", source["spam"], source["ham"],
        source["last_event"].is_null() ? "no event yet" : "last event " + text_in(source["last_event"]));
    if (const std::size_t unused = source.value("unused_count", 0U); unused > 0) {
      print_row("", "{} taught nothing in this run; the latest:", counted(unused, "report"));
      for (const Json& report : source["unused"])
        print_row("", "{}: {}", report["queue_id"], report["cause"]);
    }
    for (const Json& problem : source["problems"]) {
      print_row("Problem", "{}: {}", problem["where"], problem["cause"]);
      if (!text_in(problem["fix"]).empty()) print_row("Fix", "{}", problem["fix"]);
    }
    const auto more = source["problem_count"].get<std::size_t>() - source["problems"].size();
    if (more > 0) print_row("", "and {}", counted(more, "more problem"));
  }
}

void print_daemon_status(const Json& daemon) {
  if (daemon.is_null()) return print_row("Daemon", "not running");
  if (daemon.contains("unreachable")) return print_row("Daemon", "{}", daemon["unreachable"]);
  const Json& milter = daemon["milter"];
  const Json& scanned = daemon["scanned"];
  print_row("Daemon", "running since {}, process {}", daemon["started"], daemon["pid"]);
  print_row("Milter", "{} ({}), {} open", milter["listen"], milter["engine"],
            counted(milter["connections"], "connection"));
  print_row("This run", "{} spam, {} unsure, {} ham, {} skipped, {} unjudged", scanned["spam"],
            scanned["unsure"], scanned["ham"], milter["skipped"], scanned["unjudged"]);
  if (const Json last = daemon.value("last_unjudged", Json()); last.is_string())
    print_row("", "the last unjudged message passed at {}; the log says why", last);
  print_feedback_status(daemon["feedback"]["sources"]);
  if (daemon["database_problem"].is_null()) return;
  print_row("Outage", "{}", daemon["database_problem"]);
  print_row("",
            daemon["has_model"] == true ? "mail is judged by the model in memory" : "mail passes unjudged");
}

// Null if none is running.
Json daemon_status(const Settings& settings) {
  try {
    return ask_daemon(settings, "status");
  } catch (const Error& error) {
    return error.fault() == Fault::unavailable ? Json() : Json{{"unreachable", error.what()}};
  }
}

void run_status(const Invocation& invocation) {
  if (invocation.has("--user") && invocation.has("--all-users"))
    throw Error(Fault::usage, "--user and --all-users do not go together");
  const Settings settings = invocation.settings();
  const Json daemon = daemon_status(settings);
  const UserQuery users{.user = invocation.value("--user"),
                        .limit = invocation.has("--all-users") ? kAllUsers : kUsersInStatus};
  Store store(settings.database, Access::existing);
  Json status;
  std::optional<Error> failure;
  try {
    status = full_status(store, settings, invocation.program(), users, now());
  } catch (const Error& error) {
    const bool is_new_site = daemon.is_null() && error.fault() == Fault::no_input;
    if (is_new_site || is_unknown_user(error, store)) throw;
    failure = error;
    status["database_problem"] = error.what();
  }
  status["database_fix"] =
      fix_for_database(database_failure(failure, daemon), settings, invocation.program());
  status["daemon"] = daemon;
  if (invocation.has("--json")) {
    print_json(status);
  } else {
    // Until it is reloaded, the daemon may differ from the config file.
    if (daemon.contains("trial") ? daemon["trial"] == true : settings.milter.trial) {
      print_row("Trial", "no mail is marked, held or refused; `{} trial` compares the filters",
                invocation.program());
    }
    if (!failure) print_database_status(status);
    print_daemon_status(daemon);
    print_fix(status["database_fix"]);
    if (!failure) {
      print_lessons_status(status["lessons"], invocation.has("--user"));
      print_marking_status(status["marking"]);
    }
  }
  if (!failure) return;
  flush_output();
  throw Error(*failure);
}

}  // namespace

Command status_command() {
  return {.name = "status",
          .summary = "Show what has been learnt and how the filter is doing",
          .details =
              "Error rates count the verdicts that people have corrected. It lists the lessons of the admin "
              "and of the ten least reliable users, and says if marking has collapsed or never started. If "
              "the database cannot be read, it "
              "still shows what the daemon says, and then fails.",
          .options = {{"--user", "USER", Option::Takes::one, "List only this user, by name or pseudonym"},
                      {"--all-users", "", Option::Takes::nothing, "List every user who has given lessons"},
                      kJsonOption},
          .examples = {{"status", "See whether there is enough training."},
                       {"status --user pat@example.org", "See how much one user's lessons count."},
                       {"status --json", "The same for a script."}},
          .run = run_status};
}

}  // namespace thresher
