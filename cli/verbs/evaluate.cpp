#include <atomic>
#include <csignal>
#include <fstream>

#include "cli/inputs.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"
#include "core/categories/name.hpp"
#include "core/error.hpp"
#include "service/evaluation/category_backtest.hpp"
#include "service/evaluation/spam_backtest.hpp"

namespace thresher {
namespace {

constexpr std::size_t kMistakesListed = 10;

std::atomic<bool> evaluation_interrupted = false;

// The first signal lets the run remove its scratch files; a second one ends it at once.
void catch_interruptions() {
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) { evaluation_interrupted = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction before {};
    sigaction(signal, &action, &before);
    if (before.sa_handler == SIG_IGN) sigaction(signal, &before, nullptr);
  }
}

void stop_if_interrupted() {
  if (evaluation_interrupted) throw Error(Fault::try_again, "interrupted");
}

// `sample_of` gets a message and the index of its group; `run` gets the backtest once it has them all.
template <class Run>
auto run_backtest(std::span<const NamedPaths> groups,
                  const std::function<Sample(MailItem&, std::size_t)>& sample_of, Run run) {
  catch_interruptions();
  Backtest backtest;
  Inputs inputs("", Inputs::Deleted::skip);  // Each group has a bar of its own.
  // NOLINTNEXTLINE(modernize-loop-convert): the check overlooks the index in the capture.
  for (std::size_t group = 0; group < groups.size(); ++group) {
    Progress progress("Reading " + groups[group].name);
    inputs.for_each(groups[group].paths, [&](MailItem& item) -> Finish {
      return [&, sample = sample_of(item, group)]() mutable {
        stop_if_interrupted();
        backtest.add(std::move(sample));
        progress.advance();
      };
    });
  }
  inputs.report();
  Progress progress("Judging and learning");
  auto results = run(backtest, [&](std::size_t done, std::size_t total) {
    stop_if_interrupted();
    progress.update(done, total);
  });
  results.counts.unread = inputs.skipped();
  results.counts.first_unread = inputs.first_skipped();
  return results;
}

SpamResults evaluate_spam(const Invocation& invocation, const Settings& settings, std::size_t warm_up) {
  // In the order of `Label`.
  const std::vector<NamedPaths> groups{{"ham", invocation.values("--ham")},
                                       {"spam", invocation.values("--spam")}};
  for (const NamedPaths& group : groups) require_mail_paths(group.paths);
  return run_backtest(
      groups,
      [&](MailItem& item, std::size_t group) {
        return spam_sample(item.path, item.bytes, static_cast<Label>(group), settings);
      },
      [&](Backtest& backtest, const ProgressReport& report) {
        return backtest_spam(backtest, settings, warm_up, report);
      });
}

CategoryResults evaluate_categories(const Invocation& invocation, const Settings& settings,
                                    std::size_t warm_up) {
  const auto groups = named_paths(invocation, "--category");
  if (groups.size() < 2) throw Error(Fault::usage, "--category: give two or more, each as NAME=PATH");
  std::vector<std::string> names;
  for (const NamedPaths& group : groups) require_category_name(names.emplace_back(group.name));
  return run_backtest(
      groups, [](MailItem& item, std::size_t group) { return category_sample(item.path, item.bytes, group); },
      [&](Backtest& backtest, const ProgressReport& report) {
        return backtest_categories(backtest, names, settings, warm_up, report);
      });
}

// A mistyped --html must not overwrite a mailbox, the database or another page, and must fail before the long
// run.
void require_report_place(const std::string& path) {
  std::error_code ignored;
  if (std::filesystem::is_regular_file(path, ignored) && !std::filesystem::is_empty(path, ignored)) {
    std::string start(start_of_html().size(), ' ');
    std::ifstream(path).read(start.data(), std::ssize(start));
    if (start != start_of_html())
      throw Error(Fault::cannot_create, path + " exists, and is not an earlier report");
  }
  const bool is_new = !std::filesystem::exists(path, ignored);
  if (!std::ofstream(path, std::ios::app)) throw system_failure("cannot write " + path, errno);
  if (is_new) std::filesystem::remove(path, ignored);
}

void run_evaluate(const Invocation& invocation) {
  const bool of_categories = invocation.has("--category");
  if (invocation.has("--spam") == of_categories || invocation.has("--ham") == of_categories) {
    throw Error(Fault::usage, "give both --spam PATH... and --ham PATH..., or else --category NAME=PATH...");
  }
  const Settings settings = invocation.settings();
  const std::size_t warm_up = invocation.count("--warm-up", 0);
  const std::size_t mistakes = invocation.count("--mistakes", kMistakesListed);
  const auto page = invocation.value("--html");
  if (page) require_report_place(*page);

  const auto present = [&](const auto& results) {
    const EvaluationReport report = report_of(results, mistakes);
    if (page && !(std::ofstream(*page) << as_html(report) << std::flush))
      throw system_failure("cannot write " + *page, errno);
    invocation.has("--json") ? print_json(json_of(results, mistakes)) : print_text(as_plain_text(report));
  };
  of_categories ? present(evaluate_categories(invocation, settings, warm_up))
                : present(evaluate_spam(invocation, settings, warm_up));
}

}  // namespace

Command evaluate_command() {
  using enum Option::Takes;
  return {
      .name = "evaluate",
      .summary = "Show how the filter would have done on your own mail",
      .details =
          "Replays the mail in date order on a scratch database, judging each message before learning it. "
          "Uses the config's thresholds and classifier, and never opens the real database.",
      .options = {{"--spam", "PATH", many, "Known spam: message files, mboxes, Maildirs or folders"},
                  {"--ham", "PATH", many, "Known good mail"},
                  {"--category", "NAME=PATH", many, "Evaluate categories instead, on mail of two or more"},
                  {"--html", "FILE", one, "Also write a report with charts"},
                  {"--warm-up", "N", one, "Only learn the oldest N messages"},
                  {"--mistakes", "N", one, "List this many of the worst mistakes; 10 by default"},
                  kJsonOption},
      .examples = {{"evaluate --spam ~/Maildir/.Junk --ham ~/Maildir --html report.html",
                    "Try the filter on a mailbox."},
                   {"evaluate --category Work=work.mbox Personal=home.mbox",
                    "See which categories get confused."}},
      .run = run_evaluate};
}

}  // namespace thresher
