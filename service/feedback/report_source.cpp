#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "core/text/printable.hpp"
#include "core/text/shell.hpp"
#include "platform/clock.hpp"
#include "platform/log.hpp"
#include "service/feedback/queue_source.hpp"

namespace thresher {
namespace {

// History is written a moment after the scan, or after the end of a database outage.
constexpr Duration kWaitForHistory{2};

class ReportSource final : public QueueSource {
 public:
  explicit ReportSource(SourceContext& context) : QueueSource(context, report_queue(*context.settings)) {}

  Wait work() override {
    make_private_queue(queue());
    return QueueSource::work();
  }

 private:
  bool take(const std::string& path, const QueuedMove& report, HashKey key) override {
    const Settings& settings = *context().settings;
    const Label label = report.to == name_of(Label::spam) ? Label::spam : Label::ham;
    Teaching teaching = teaching_of_report(
        report.message, {.user = report.login, .label = label, .time = now()}, key, settings);
    const auto count_scans = [&] {
      return std::ranges::count_if(teaching.items,
                                   [](const auto& item) { return item.scan || item.cited_id; });
    };
    const auto claimed = count_scans();
    auto transaction = context().store.write();
    look_up_originals(transaction, teaching, settings.identities);
    if (count_scans() < claimed && may_yet_be_in_history(path)) return false;
    const std::size_t count = teaching.items.size();
    if (count == 0) {
      context().reports.note_unused(report.from, teaching.problem);
    } else {
      context().writer.commit(transaction, key, {pending_lessons(std::move(teaching), {.lesson = label})});
      log(Level::info, fmt::format("{}: learnt {} as {} for {}", printable(report.from), count, report.to,
                                   printable(report.login)));
      reporters_.insert(report.login);
    }
    waiting_since_.erase(path);
    return true;
  }

  void show(std::vector<MailboxProblem> problems) override {
    context().status.set_mailboxes(reporters_.size(), std::move(problems));
  }

  std::string command_to_mend_queue() const override {
    return fmt::format("chown -R {0} {1} && chmod 700 {1}", geteuid(), shell_word(queue()));
  }

  bool may_yet_be_in_history(const std::string& path) {
    return instant_now() < waiting_since_.try_emplace(path, instant_now()).first->second + kWaitForHistory;
  }

  Owners reporters_;
  std::map<std::string, Instant> waiting_since_;  ///< By the path of the report.
};

}  // namespace

std::unique_ptr<FeedbackSource> report_source(SourceContext& context) {
  return std::make_unique<ReportSource>(context);
}

}  // namespace thresher
