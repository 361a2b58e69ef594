#include "service/feedback/writer.hpp"

#include <fmt/core.h>
#include <malloc.h>

#include <algorithm>
#include <map>

#include "core/error.hpp"
#include "platform/clock.hpp"
#include "platform/log.hpp"
#include "storage/tables/folders.hpp"

namespace thresher {
namespace {

constexpr std::size_t kProblemsShown = 20;

using KnownLabels = std::map<LessonKey, Label>;

// What the users themselves and the admin have said about these messages.
KnownLabels known_labels(Transaction& transaction, std::span<const PendingLesson> lessons) {
  std::vector<LessonKey> keys;
  for (const PendingLesson& given : lessons) {
    keys.push_back({given.lesson.digest, given.lesson.user});
    if (given.presumed) keys.push_back({given.lesson.digest, ""});
  }
  KnownLabels known;
  for (const Lesson& stored : find_lessons(transaction, keys)) {
    known[{stored.digest, stored.user}] = stored.label;
  }
  return known;
}

// The milter knew more than the file tells, such as the client's address. But anyone can write an id
// into a header, so a record counts only if it is of this very message.
void draw_on_history(Transaction& transaction, std::span<PendingLesson> lessons) {
  std::vector<ScanId> ids;
  for (const PendingLesson& given : lessons) {
    if (given.scan) ids.push_back(*given.scan);
  }
  std::map<ScanId, ScanRecord> records;
  for (ScanRecord& record : scans_numbered(transaction, ids)) records[record.id] = std::move(record);
  std::map<ScanId, Label> corrections;
  for (auto& [lesson, presumed, scan, may_be_restored] : lessons) {
    const auto record = scan ? records.find(*scan) : records.end();
    if (record == records.end() || record->second.digest != lesson.digest) continue;
    lesson.features = record->second.features;
    if (!presumed && !(may_be_restored && record->second.label)) corrections[*scan] = lesson.label;
  }
  for (const Label label : {Label::spam, Label::ham}) {
    ids.clear();
    for (const auto& [id, said] : corrections) {
      if (said == label) ids.push_back(id);
    }
    if (!ids.empty()) label_scans(transaction, ids, label);
  }
}

void show_totals(SourceReport& report, const SourceTotals& totals) {
  report.last_event = totals.last_event;
  report.spam = totals.spam;
  report.ham = totals.ham;
}

}  // namespace

FeedbackWriter::FeedbackWriter(Filter& filter, std::string kind, std::string name, std::stop_token stop)
    : filter_(filter),
      settings_(filter.settings()),
      kind_(std::move(kind)),
      stop_(std::move(stop)),
      store_(settings_->database, Access::existing),
      report_(SourceReport{.kind = kind_, .name = std::move(name)}) {}

void FeedbackWriter::check_stop() const {
  if (stop_.stop_requested()) throw Error(Fault::try_again, "stopping");
}

void FeedbackWriter::commit(Transaction& transaction, HashKey key, std::vector<PendingLesson> lessons,
                            std::vector<CategoryLesson> categories) {
  KnownLabels known = known_labels(transaction, lessons);
  draw_on_history(transaction, lessons);
  SourceTotals more{.last_event = now()};
  std::vector<Lesson> news;
  for (auto& [lesson, presumed, scan, may_be_restored] : lessons) {
    const Label label = lesson.label;
    const auto own = known.find(key_of(lesson));
    const EarlierLessons earlier{own == known.end() ? std::nullopt : std::optional(own->second),
                                 presumed && known.contains({lesson.digest, ""})};
    if (!prevails(label, presumed || may_be_restored, earlier)) continue;
    known[key_of(lesson)] = label;
    if (presumed) lesson.manner = label == Label::ham ? Manner::kept : Manner::in_bulk;
    ++(label == Label::spam ? more.spam : more.ham);
    news.push_back(std::move(lesson));
  }
  const bool changes_model = !news.empty() || !categories.empty();
  learnt_since_trim_ += news.size() + categories.size();
  apply_lessons(transaction, key, std::move(news));
  if (!categories.empty()) apply_category_lessons(transaction, key, std::move(categories));
  const SourceTotals totals = add_source_totals(transaction, kind_, more);
  transaction.commit();
  if (changes_model) filter_.model().refresh();
  report_.with([&](SourceReport& report) { show_totals(report, totals); });
}

// Each batch copies much of the model, and the allocator keeps the old copies' pages. Trimming can hold up
// other threads for some milliseconds, so it waits for the end.
void FeedbackWriter::rest() {
  constexpr std::size_t kLessonsWorthTrimming = 1000;
  if (learnt_since_trim_ < kLessonsWorthTrimming) return;
  learnt_since_trim_ = 0;
  malloc_trim(0);
}

void FeedbackWriter::recall_totals() {
  auto transaction = store_.read();
  const SourceTotals totals = source_totals(transaction, kind_);
  report_.with([&](SourceReport& report) { show_totals(report, totals); });
}

void FeedbackWriter::set_state(std::size_t mailboxes, std::vector<MailboxProblem> problems) {
  const std::size_t count = problems.size();
  problems.resize(std::min(count, kProblemsShown));
  const auto before = report_.with([&](SourceReport& report) {
    report.mailboxes = mailboxes;
    report.problem_count = count;
    return std::exchange(report.problems, problems);
  });
  for (const MailboxProblem& problem : problems) {
    if (std::ranges::count(before, problem) > 0) continue;
    log(Level::warning, fmt::format("feedback: {}: {}{}{}", problem.where, problem.cause,
                                    problem.fix.empty() ? "" : "; fix: ", problem.fix));
  }
}

SourceReport FeedbackWriter::report() const {
  SourceReport report = report_.get();
  if (const std::string failure = failure_.get(); !failure.empty()) {
    report.problems.insert(report.problems.begin(), {report.name, failure, ""});
    ++report.problem_count;
  }
  return report;
}

}  // namespace thresher
