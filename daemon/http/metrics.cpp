#include "daemon/http/metrics.hpp"

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/text/printable.hpp"
#include "platform/clock.hpp"
#include "service/health/lessons_by_user.hpp"
#include "service/health/status.hpp"

namespace thresher {
namespace {

// Each user adds up to nine time series.
constexpr std::size_t kUsersInMetrics = 100;

using Labels = std::vector<std::pair<std::string_view, std::string_view>>;

std::string escaped_label(std::string_view value) {
  std::string escaped;
  for (const char c : printable(value)) {
    if (c == '"' || c == '\\') escaped += '\\';
    escaped += c;
  }
  return escaped;
}

/// Writes one family of samples after another.
class Exposition {
 public:
  /// A name that ends in _total is a counter, and any other a gauge.
  Exposition& family(std::string_view name, std::string_view help) {
    name_ = fmt::format("thresher_{}", name);
    text_ += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name_, help,
                         name.ends_with("_total") ? "counter" : "gauge");
    return *this;
  }

  void sample(const Json& value, const Labels& labels = {}) {
    text_ += name_;
    for (const auto& label : labels) {
      text_ += fmt::format("{}{}=\"{}\"", &label == labels.data() ? '{' : ',', label.first,
                           escaped_label(label.second));
    }
    text_ += fmt::format("{} {}\n", labels.empty() ? "" : "}",
                         (value.is_boolean() ? Json(value ? 1 : 0) : value).dump());
  }

  const std::string& text() const { return text_; }

 private:
  std::string name_;
  std::string text_;
};

void expose_scans(Exposition& out, const Json& live, const ScanCounters& counters) {
  constexpr double kMicrosecondsPerSecond = 1e6;
  out.family("build_info", "The running release.").sample(1, {{"version", THRESHER_VERSION}});
  out.family("trial", "Whether a trial is on, in which no mail is marked.").sample(live.at("trial"));
  out.family("messages_total", "Messages scanned. Unjudged ones were delivered without a verdict.");
  for (const auto& [verdict, count] : live.at("scanned").items()) out.sample(count, {{"verdict", verdict}});
  out.family("scan_seconds_total", "Time spent judging messages.")
      .sample(static_cast<double>(counters.microseconds) / kMicrosecondsPerSecond);
  out.family("history_dropped_total", "History records lost while the database failed.")
      .sample(live.at("history_dropped"));
}

void expose_milter(Exposition& out, const Json& milter) {
  out.family("messages_skipped_total", "Messages left alone: authenticated, or from milter.skip_networks.")
      .sample(milter.at("skipped"));
  out.family("milter_connections", "Open connections from the mail server.").sample(milter.at("connections"));
  out.family("milter_refused_connections_total", "Connections closed at once, for being over the limit.")
      .sample(milter.at("refused_connections"));
}

// There is one source of each kind at most. Its name may hold a user's, so the kind is the label.
void expose_feedback(Exposition& out, const Json& sources) {
  const auto for_each_source = [&](const auto& value_of) {
    for (const Json& source : sources)
      out.sample(value_of(source), {{"source", source.at("kind").get<std::string>()}});
  };
  out.family("feedback_mailboxes", "Mailboxes that a feedback source follows.");
  for_each_source([](const Json& source) { return source.at("mailboxes"); });
  out.family("feedback_problems", "Folders, accounts or queues that a feedback source cannot read.");
  for_each_source([](const Json& source) { return source.at("problem_count"); });
  out.family("feedback_lessons_total", "Lessons taken from a feedback source.");
  for_each_source([](const Json& source) {
    return source.at("spam").get<std::int64_t>() + source.at("ham").get<std::int64_t>();
  });
}

void expose_model(Exposition& out, const Model* model) {
  out.family("trained", "Whether there is a model with enough lessons to mark mail.")
      .sample(model != nullptr && missing_training(model->summary).empty());
  if (model == nullptr) return;
  out.family("lessons", "Messages that the model has learnt.");
  out.sample(model->summary.totals.spam, {{"label", "spam"}});
  out.sample(model->summary.totals.ham, {{"label", "ham"}});
}

void expose_marking(Exposition& out, const MarkingHealth& health) {
  const auto& problem = health.problem;
  out.family("marking_fails", "Whether marking has collapsed or never started, with the likely cause.")
      .sample(problem.has_value(), {{"state", problem ? name_of(problem->failure) : "ok"},
                                    {"cause", problem ? name_of(problem->cause) : "none"}});
  out.family("marking_estimate_ratio", "Share of its spam lessons that the model would have marked unlearnt.")
      .sample(health.estimate);
}

void expose_lessons(Exposition& out, const LessonsByUser& lessons, UserNames names) {
  const auto for_each_user = [&](const auto& value_of) {
    for (const UserLessons& one : lessons.users) {
      for (const Act act : kActs) {
        if (one.of(act).lessons == 0) continue;
        Labels labels{{"user", one.pseudonym}, {"act", name_of(act)}};
        if (names == UserNames::shown) labels.emplace_back("name", one.user);
        out.sample(value_of(one.of(act)), labels);
      }
    }
  };
  out.family("admin_lessons", "The admin's lessons, which all count for everybody.");
  for (const Act act : kActs) {
    if (act != Act::left) out.sample(lessons.admin.of(act).lessons, {{"act", name_of(act)}});
  }
  out.family("users", "Users who have given lessons.").sample(lessons.user_count);
  out.family("user_lessons", "The lessons of each of the least reliable users.");
  for_each_user([](const TrackRecord& record) { return record.lessons; });
  out.family("user_counted_lessons", "Those of them that count for everybody.");
  for_each_user([](const TrackRecord& record) { return record.lessons - record.set_aside; });
  out.family("user_error_ratio", "The estimated share of them that are wrong.");
  for_each_user([](const TrackRecord& record) { return record.error_rate(); });
}

struct StoredFigures {
  Json status;
  LessonsByUser lessons;
};

// Nothing if the database fails. One that is known to fail is not waited for.
std::optional<StoredFigures> reachable_database(const Filter& filter) {
  if (!filter.database_problem().empty()) return std::nullopt;
  try {
    const auto settings = filter.settings();
    Store store(settings->database, Access::existing);
    return StoredFigures{database_status(store, *settings, now()),
                         lessons_by_user(store, settings->identities, {.limit = kUsersInMetrics})};
  } catch (const Error&) {
    return std::nullopt;
  }
}

void expose_database(Exposition& out, const Json& status) {
  out.family("database_size_bytes", "What the database takes.").sample(status.at("size_bytes"));
  out.family("database_budget_bytes", "What it may take; 0 without a budget.")
      .sample(status.at("size_budget_bytes"));
  out.family("features", "Features in the model.").sample(status.at("features"));
  const Json& rates = status.at("last_30_days");
  out.family("false_positive_ratio", "Share of the last 30 days' good mail that was marked, by corrections.")
      .sample(rates.at("false_positive_rate"));
  out.family("miss_ratio", "Share of the last 30 days' spam that was not marked, by corrections.")
      .sample(rates.at("miss_rate"));
}

}  // namespace

std::string metrics_of(const DaemonContext& context, UserNames names) {
  const Json live = context.live_status();
  Exposition out;
  expose_scans(out, live, context.filter.counters());
  if (live.contains("milter")) expose_milter(out, live.at("milter"));
  if (live.contains("feedback")) expose_feedback(out, live.at("feedback").at("sources"));
  expose_model(out, context.filter.model().get().get());
  expose_marking(out, context.marking.get());
  const auto stored = reachable_database(context.filter);
  out.family("database_up", "Whether the database can be read and written.").sample(stored.has_value());
  if (!stored) return out.text();
  expose_database(out, stored->status);
  expose_lessons(out, stored->lessons, names);
  return out.text();
}

}  // namespace thresher
