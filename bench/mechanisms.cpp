// Prints what each mechanism of the learner is worth: a row of figures with that one switched off, over all
// the corpora that are given. bench/README.md explains the columns.

#include <fmt/core.h>

#include <cmath>
#include <functional>
#include <set>

#include "bench/corpus.hpp"
#include "bench/simulated_site.hpp"
#include "core/features/extract.hpp"
#include "core/parts.hpp"
#include "core/text/printable.hpp"

namespace thresher {
namespace {

constexpr double kNever = 1e9;

struct Variant {
  std::string_view name;
  std::function<void(Tuning&)> change;
  unsigned seed = 1;  ///< Of the hash key and the users' luck.
};

const std::vector<Variant> kVariants{
    {"Nothing", [](Tuning&) {}},
    {"Nothing, second seed", [](Tuning&) {}, 2},
    {"Nothing, third seed", [](Tuning&) {}, 3},
    {"Doubting lessons", [](Tuning& t) { t.reliability.rounds = 0; }},
    {"An error rate for each user", [](Tuning& t) { t.reliability.prior_lessons = kNever; }},
    {"Believing reliable users", [](Tuning& t) { t.reliability.trusted_error_rate = 0; }},
    {"Not believing bulk moves",
     [](Tuning& t) { t.reliability.most_at_once = static_cast<std::size_t>(kNever); }},
    {"Doubting less with little ham", [](Tuning& t) { t.reliability.ham_for_half_evidence = 0; }},
    {"Moving only rare features in a dispute", [](Tuning& t) { t.perceptron.disputed_doubt = 1; }},
    {"Sharpening the evidence", [](Tuning& t) { t.reliability.sharpness = 1; }},
    {"Probation for large sources", [](Tuning& t) { t.reliability.probation_share = kNever; }},
    {"Rebuilding", [](Tuning& t) { t.rebuild_share = kNever; }},
    {"Counting copies once", [](Tuning& t) { t.ids_of_a_copy = 0; }},
    {"Waiting for a second user", [](Tuning& t) { t.personal.lone_report_discount = 0; }},
    {"A user's bias about a sender", [](Tuning& t) { t.personal.sender_rate = 0; }},
    {"A user's record of texts", [](Tuning& t) { t.personal.near_copy = kNever; }},
    {"Fitting the calibration",
     [](Tuning& t) { t.calibration.slope_firmness = t.calibration.offset_firmness = kNever; }},
    {"A firmer offset with much ham", [](Tuning& t) { t.calibration.most_times_firmer = 1; }},
    {"Allowing for drift", [](Tuning& t) { t.calibration.allowance_for_drift = 1; }},
    {"Caution with little ham", [](Tuning& t) { t.calibration.ham_for_half_score = 0; }},
    {"The perceptron", [](Tuning& t) { t.perceptron.largest_step = 0; }},
    {"Its wider margin for ham", [](Tuning& t) { t.perceptron.ham_margin = t.perceptron.spam_margin; }},
    {"Its quorum", [](Tuning& t) { t.perceptron.quorum = 1e-3; }},
    {"Enforcing the admin's corrections", [](Tuning& t) { t.perceptron.enforces_corrections = false; }},
    {"Discounting common features", [](Tuning& t) { t.bayes.commonness_discount = 0; }},
    {"Group weights", [](Tuning& t) { t.bayes.group_weights.fill(1); }},
    {"Abstentions", [](Tuning& t) { t.bayes.abstentions = 1e-3; }},
    {"The origin", [](Tuning& t) { t.origin.range = 0; }},
    {"Discounting padding", [](Tuning& t) { t.padding.passage = static_cast<std::size_t>(kNever); }}};

// Each is summed over the corpora.
struct Figures {
  double site_caught = 0;
  double careless_caught = 0;
  std::size_t site_lost = 0;
  double log_roca = 0;
  std::size_t young_lost = 0;
  std::size_t waves_stopped = 0;
  std::size_t newly_lost = 0;
  double slip_caught = 0;
  double drag_caught = 0;
  double own_caught = 0;
  double own_bulk_caught = 0;
  std::size_t corrections_held = 0;
  std::size_t bare_lost = 0;
  std::size_t direct_lost = 0;
  double padded_caught = 0;
};

class Trial {
 public:
  Trial(std::span<const LabelledMail> corpus, const Tuning& tuning, unsigned seed, Figures& figures)
      : corpus_(corpus), tuning_(tuning), seed_(seed), figures_(figures) {
    for (const auto& [label, message] : corpus) {
      mail_.push_back({{.digest = MemoryModel::digest_for(mail_.size() + seed * corpus.size()),
                        .label = label,
                        .time = arrival_time(message).value_or(Time()),
                        .features = features_of(message)},
                       !message.header("list-id").empty() || !message.header("list-unsubscribe").empty()});
    }
  }

  void run() {
    live_on_sites();
    start_young();
    judge_direct_mail();
    MemoryModel model(tuning_);
    std::vector<Lesson> past;
    for (const SiteMail& mail : std::span(mail_).first(mail_.size() / 2)) past.push_back(mail.lesson);
    model.teach(past);
    judge_second_half(model);
    junk_waves(model);
    correct_as_admin(model);
    judge_bare_notes(model);
    junk_newsletters(model);
    drag_inbox_to_junk(model);
    slip(std::move(past));
  }

 private:
  Features features_of(const Message& message) const {
    return extract_features(message, {.key = HashKey{seed_}}).features;
  }
  std::span<const SiteMail> second_half() const { return std::span(mail_).subspan(mail_.size() / 2); }
  static bool marks(const MemoryModel& model, const Features& features,
                    const std::string& user = "bystander") {
    return model.judged(features, {user}).verdict == Verdict::spam;
  }

  void live_on_sites() {
    using enum SimulatedSite::Start;
    for (const auto start : {empty, inbox, junk, careless}) {
      const auto [lost, late] = SimulatedSite(tuning_, start, seed_).live(mail_);
      const double caught = Confusion(late).recall().value_or(0);
      (start == careless ? figures_.careless_caught : figures_.site_caught) +=
          start == careless ? caught : caught / 3;
      figures_.site_lost += lost;
    }
  }

  // In date order, where the first good mail is often of one kind.
  void start_young() {
    std::vector<Lesson> dated;
    dated.reserve(mail_.size());
    for (const SiteMail& mail : mail_) dated.push_back(mail.lesson);
    std::ranges::stable_sort(dated, {}, &Lesson::time);
    MemoryModel model(tuning_);
    for (const auto batch : in_parts(std::span(dated).first(dated.size() / 3), 20)) {
      for (const Lesson& lesson : batch) {
        figures_.young_lost += lesson.label == Label::ham && marks(model, lesson.features) ? 1 : 0;
      }
      model.teach({batch.begin(), batch.end()});
    }
  }

  void judge_second_half(const MemoryModel& model) {
    constexpr std::size_t kPaddingBytes = 3000;
    std::vector<Outcome> outcomes;
    std::vector<Outcome> padded;
    std::string good_text;
    for (std::size_t i = mail_.size() / 2; i < mail_.size(); ++i) {
      const Judgement judgement = model.judged(mail_[i].lesson.features);
      outcomes.push_back({corpus_[i].label, judgement.verdict, judgement.score});
      if (corpus_[i].label == Label::ham) {
        good_text.insert(0, corpus_[i].message.text);
        good_text.resize(first_bytes(good_text, kPaddingBytes).size());
        continue;
      }
      Message message = corpus_[i].message;
      message.text += "\n" + good_text;
      padded.push_back({Label::spam, model.judged(features_of(message)).verdict});
    }
    figures_.log_roca += std::log(100 * area_above(roc_curve(outcomes)).value_or(0) + 1e-3);
    figures_.padded_caught += Confusion(padded).recall().value_or(0);
  }

  // So far only spam has come straight to the server, with no Received header. Now good mail does.
  void judge_direct_mail() {
    const auto sent_directly = [&](Message message) {
      std::erase_if(message.headers, [](const Header& header) { return header.name == "received"; });
      return features_of(message);
    };
    std::vector<Lesson> past;
    for (std::size_t i = 0; i < mail_.size() / 2; ++i) {
      Lesson& lesson = past.emplace_back(mail_[i].lesson);
      if (lesson.label == Label::spam && i % 2 == 0) lesson.features = sent_directly(corpus_[i].message);
    }
    MemoryModel model(tuning_);
    model.teach(std::move(past));
    for (const auto& [label, message] : corpus_.subspan(corpus_.size() / 2)) {
      if (label == Label::ham) figures_.direct_lost += marks(model, sent_directly(message)) ? 1 : 0;
    }
  }

  // Good mail with no header but From, and only the first few words of its text.
  void judge_bare_notes(const MemoryModel& model) {
    constexpr std::size_t kNoteBytes = 40;
    for (const auto& [label, message] : corpus_.subspan(corpus_.size() / 2)) {
      if (label != Label::ham) continue;
      const std::string note =
          fmt::format("From: pat@example.org\n\n{}", first_bytes(message.text, kNoteBytes));
      figures_.bare_lost += marks(model, features_of(parse_message(note))) ? 1 : 0;
    }
  }

  std::vector<Features> worst_misses(const MemoryModel& model) const {
    constexpr std::size_t kWorst = 5;
    std::multimap<double, Features> by_score;
    for (const SiteMail& mail : second_half()) {
      if (mail.lesson.label == Label::spam)
        by_score.emplace(model.judged(mail.lesson.features).score, mail.lesson.features);
    }
    std::vector<Features> worst;
    for (const auto& [score, features] : by_score) {
      if (worst.size() < kWorst) worst.push_back(features);
    }
    return worst;
  }

  // The admin gives the first ten messages of each label the other one, and the model is then rebuilt.
  void correct_as_admin(MemoryModel model) {
    constexpr std::uint32_t kOfEachLabel = 10;
    std::vector<Lesson> corrections;
    Totals given;
    for (const SiteMail& mail : second_half()) {
      const Label other = mail.lesson.label == Label::spam ? Label::ham : Label::spam;
      if (++given.of(other) > kOfEachLabel) continue;
      model.teach({corrections.emplace_back(Lesson{.label = other, .features = mail.lesson.features})});
    }
    model.rebuild();
    for (const Lesson& lesson : corrections) {
      const Verdict wanted = lesson.label == Label::spam ? Verdict::spam : Verdict::ham;
      figures_.corrections_held += model.judged(lesson.features).verdict == wanted ? 1 : 0;
    }
  }

  // Each copy of the worst misses comes from another address.
  void junk_waves(MemoryModel model) {
    int junkers = 0;
    for (Features& copy : worst_misses(model)) {
      for (int junker = 0; junker < 3; ++junker) {
        const std::string user = std::to_string(++junkers);
        model.teach({{.user = user, .label = Label::spam, .features = copy}});
        ++copy.sender;
        if (junker == 0 && marks(model, copy, user)) figures_.own_caught += 0.1;
      }
      figures_.waves_stopped += marks(model, copy) ? 1 : 0;
    }
  }

  // One user junks two messages from each of the five new senders whose mail looks most like spam.
  void junk_newsletters(const MemoryModel& before) {
    std::map<FeatureId, std::vector<Features>> by_sender;
    for (const SiteMail& mail : second_half()) {
      if (mail.lesson.label == Label::ham)
        by_sender[mail.lesson.features.sender].push_back(mail.lesson.features);
    }
    for (const auto& [key, lesson] : before.lessons) by_sender.erase(lesson.features.sender);
    std::multimap<double, std::span<const Features>, std::greater<>> by_score;
    for (const auto& [sender, issues] : by_sender) {
      if (issues.size() >= 4) by_score.emplace(before.judged(issues[0]).score, issues);
    }
    auto chosen = by_score.begin();
    for (int sender = 0; sender < 5 && chosen != by_score.end(); ++sender, ++chosen) {
      MemoryModel model = before;
      for (const Features& issue : chosen->second.first(2)) {
        model.teach({{.user = "junker", .label = Label::spam, .features = issue}});
      }
      const auto later = chosen->second.subspan(2);
      for (const Features& issue : later) {
        figures_.newly_lost += marks(model, issue) && !marks(before, issue) ? 1 : 0;
        if (marks(model, issue, "junker")) figures_.own_caught += 0.1 / static_cast<double>(later.size());
      }
    }
  }

  void drag_inbox_to_junk(MemoryModel model) {
    std::vector<Lesson> dragged;
    for (const SiteMail& mail : second_half()) {
      if (mail.lesson.label == Label::ham)
        dragged.push_back({.user = "dragger", .label = Label::spam, .features = mail.lesson.features});
    }
    model.teach(dragged);
    for (Lesson& copy : dragged) {
      ++copy.features.sender;
      if (marks(model, copy.features, "dragger"))
        figures_.own_bulk_caught += 1 / static_cast<double>(dragged.size());
    }
    std::vector<Outcome> outcomes;
    for (const SiteMail& mail : second_half())
      outcomes.push_back({mail.lesson.label, model.judged(mail.lesson.features).verdict});
    figures_.drag_caught += Confusion(outcomes).recall().value_or(0);
  }

  // A user who has sorted all of the first half calls the next 50 spams good, and the admin ten more.
  void slip(std::vector<Lesson> past) {
    for (Lesson& lesson : past) lesson.user = "sorter";
    MemoryModel model(tuning_);
    model.teach(std::move(past));
    std::vector<Lesson> wrong;
    std::vector<Outcome> later;
    for (const SiteMail& mail : second_half()) {
      if (mail.lesson.label != Label::spam) continue;
      if (wrong.size() == 60) {
        later.push_back({Label::spam, model.judged(mail.lesson.features).verdict});
        continue;
      }
      wrong.push_back({.user = "sorter", .label = Label::ham, .features = mail.lesson.features});
      if (wrong.size() == 50) model.teach(wrong);
      if (wrong.size() > 50) model.teach({{.label = Label::ham, .features = mail.lesson.features}});
    }
    figures_.slip_caught += Confusion(later).recall().value_or(0);
  }

  std::span<const LabelledMail> corpus_;
  const Tuning& tuning_;
  unsigned seed_;
  Figures& figures_;
  std::vector<SiteMail> mail_;
};

}  // namespace
}  // namespace thresher

int main(int count, char** arguments) {
  using namespace thresher;
  if (count < 3) {
    fmt::print(stderr, "usage: bench_mechanisms START_OF_NAME INDEX...\nAn empty name selects all rows.\n");
    return 1;
  }
  std::vector<std::vector<LabelledMail>> corpora;
  for (int i = 2; i < count; ++i) corpora.push_back(read_corpus(arguments[i]));
  const auto percent = [&](double sum) { return 100 * sum / static_cast<double>(corpora.size()); };
  for (const auto& [name, change, seed] : kVariants) {
    if (!name.starts_with(arguments[1])) continue;
    Tuning tuning;
    change(tuning);
    Figures figures;
    for (const auto& corpus : corpora) Trial(corpus, tuning, seed, figures).run();
    fmt::print(
        "| {} | {:.1f} | {:.1f} | {} | {:.3f} | {} | {} | {} | {:.0f} | {:.0f} | {:.0f} | {:.0f} | {} | {} | "
        "{} | {:.0f} |\n",
        name, percent(figures.site_caught), percent(figures.careless_caught), figures.site_lost,
        std::exp(figures.log_roca / static_cast<double>(corpora.size())), figures.young_lost,
        figures.waves_stopped, figures.newly_lost, percent(figures.drag_caught), percent(figures.slip_caught),
        percent(figures.own_caught), percent(figures.own_bulk_caught), figures.corrections_held,
        figures.bare_lost, figures.direct_lost, percent(figures.padded_caught));
    std::fflush(stdout);
  }
}
