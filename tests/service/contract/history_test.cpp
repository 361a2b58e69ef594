#include "storage/tables/history.hpp"

#include <gmock/gmock.h>

#include "platform/clock.hpp"
#include "service/health/status.hpp"
#include "service/history/search.hpp"
#include "service/learning/retrain.hpp"
#include "service/learning/train.hpp"
#include "service/learning/undo.hpp"
#include "service/scanning/filter.hpp"
#include "service/upkeep/check.hpp"
#include "service/upkeep/prune.hpp"
#include "service/upkeep/pruner.hpp"
#include "storage/tables/history_search.hpp"
#include "tests/service/contract/database.hpp"
#include "tests/service/contract/lessons.hpp"
#include "tests/support/failure.hpp"

namespace thresher {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class History : public OnEachDatabase {
 protected:
  // The queue ids are Q0, Q1... History is written by the time that this returns.
  std::vector<ScanResult> scan(const std::vector<std::string>& messages) {
    Filter filter(settings);
    std::vector<ScanResult> scans;
    scans.reserve(messages.size());
    for (const std::string& message : messages) {
      scans.push_back(filter.scan(
          message, {.queue_id = "Q" + std::to_string(scans.size()), .recipients = {"pat@example.org"}}));
    }
    return scans;
  }
  std::vector<std::string> search(const HistoryQuery& query) {
    auto transaction = store.read();
    std::vector<std::string> queue_ids;
    for (const ScanRecord& record : search_history(transaction, query).scans)
      queue_ids.push_back(record.queue_id);
    return queue_ids;
  }
  void correct(const std::string& id, Label label) { learn_by_id(store, {&id, 1}, label, "", now()); }
  ErrorRates rates() {
    auto transaction = store.read();
    return error_rates(tallies_since(transaction, Time()));
  }

  Settings settings{.database = location};
};
RUN_ON_EACH_DATABASE(History);

TEST_P(History, SearchesNewestFirstAndTakesItsTextLiterally) {
  const auto scans = scan(
      {"Subject: 100% Wool\n\na", "Subject: 1000 it's\n\nb", "From: Lee@Example.net\nSubject: \xff\n\nc"});
  EXPECT_THAT(search({}), ElementsAre("Q2", "Q1", "Q0"));
  EXPECT_THAT(search({.text = "0% wOOL"}), ElementsAre("Q0"));
  EXPECT_THAT(search({.text = "100_"}), IsEmpty());
  EXPECT_THAT(search({.text = "it's"}), ElementsAre("Q1"));
  EXPECT_THAT(search({.text = "lee@"}), ElementsAre("Q2"));
  EXPECT_THAT(search({.text = to_string(scans[1].id)}), ElementsAre("Q1"));
  EXPECT_THAT(search({.before = scans[2].id, .limit = 1}), ElementsAre("Q1"));
  EXPECT_THAT(search({.verdict = Verdict::spam}), IsEmpty());
}

TEST_P(History, LearningByIdIsTheSameLessonAsLearningTheFile) {
  scan({sample_message(7, Label::spam)});
  correct("Q0", Label::spam);
  const HashKey key = stored_model(store).key;
  EXPECT_EQ(teach(store, {sample_lesson(key, 7, Label::spam, Label::spam)}).known, 1);
}

TEST_P(History, AReusedQueueIdIsNotGuessedAt) {
  scan({sample_message(1, Label::ham)});
  scan({sample_message(2, Label::spam)});
  EXPECT_THAT(failure_of([&] { correct("Q0", Label::spam); }), HasSubstr("2 messages had the queue id"));
  EXPECT_THAT(failure_of([&] { correct("Q9", Label::spam); }), HasSubstr("no message"));
}

TEST_P(History, ACorrectionCountsOnceInTheRatesHoweverOftenItChanges) {
  scan({sample_message(1, Label::spam), sample_message(2, Label::ham)});
  for (const Label label : {Label::spam, Label::ham, Label::spam, Label::spam}) correct("Q0", label);
  EXPECT_EQ(rates().unsure, 2);
  EXPECT_EQ(rates().misses, 1);
  EXPECT_EQ(rates().miss_rate(), 1);
}

TEST_P(History, UndoBringsBackTheReplacedLessonAndTheLabelsOfAllCopies) {
  teach_samples(store, 30);
  scan(std::vector(2, sample_message(100, Label::spam)));
  const auto undo = [&](const std::string& id) { return undo_by_id(store, {&id, 1}, {}); };
  const auto untaught = entries_of(stored_model(store));
  correct("Q0", Label::spam);
  retrain(location);
  const auto junked = entries_of(stored_model(store));
  correct("Q1", Label::ham);
  EXPECT_EQ(scan_with_id(store, "Q0").label, Label::ham);

  EXPECT_EQ(undo("Q0").restored, 1);
  EXPECT_EQ(scan_with_id(store, "Q1").label, Label::spam);
  EXPECT_EQ(entries_of(stored_model(store)), junked);
  EXPECT_EQ(undo("Q1").forgotten, 1);
  EXPECT_EQ(scan_with_id(store, "Q0").label, std::nullopt);
  EXPECT_EQ(entries_of(stored_model(store)), untaught);
  EXPECT_EQ(store.read().integer("SELECT COUNT(*) FROM lesson_undo"), 0);
}

TEST_P(History, TurnedOffItKeepsOnlyTallies) {
  settings.keep_history = Duration::zero();
  scan({sample_message(1, Label::ham)});
  EXPECT_THAT(search({}), IsEmpty());
  EXPECT_EQ(rates().unsure, 1);
}

TEST_P(History, PruningStopsWhenTheDaemonDoes) {
  teach_samples(store, 100);
  settings.size_budget = 1;
  std::stop_source stop;
  stop.request_stop();
  keep_within_budget(store, settings, stop.get_token());
  EXPECT_EQ(stored_model(store).summary.totals, (Totals{.ham = 100, .spam = 100}));
}

TEST_P(History, ExpiresAfterItsTime) {
  scan({sample_message(1, Label::ham)});
  expire_history(store, settings, now() + std::chrono::days(13));
  EXPECT_THAT(search({}), ElementsAre("Q0"));
  expire_history(store, settings, now() + std::chrono::days(15));
  EXPECT_THAT(search({}), IsEmpty());
  EXPECT_EQ(store.read().integer("SELECT COUNT(*) FROM history_features"), 0);
}

TEST_P(History, TheBudgetTakesOldHistoryBeforeLessons) {
  teach_samples(store, 30);
  scan(std::vector(1500, sample_message(1, Label::ham)));
  settings.size_budget = store.used_bytes() * 2 / 3;
  EXPECT_TRUE(keep_within_budget(store, settings));
  EXPECT_LE(store.used_bytes(), settings.size_budget);
  EXPECT_THAT(search({.text = "Q0"}), IsEmpty());
  EXPECT_THAT(search({.limit = 1}), ElementsAre("Q1499"));
  EXPECT_EQ(stored_model(store).summary.totals, (Totals{.ham = 30, .spam = 30}));
  EXPECT_FALSE(keep_within_budget(store, settings));
}

TEST_P(History, TheBudgetPrunesTheModelAndItsCountsStillAddUp) {
  teach_samples(store, 800);
  settings.size_budget = store.used_bytes() / 2;
  testing::internal::CaptureStderr();
  EXPECT_TRUE(keep_within_budget(store, settings));
  const Totals left = stored_model(store).summary.totals;
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              HasSubstr("dropped " + std::to_string(1600 - left.ham - left.spam) +
                        " of the lessons to stay within size_budget"));
  EXPECT_LE(store.used_bytes(), settings.size_budget);
  EXPECT_EQ(missing_training(stored_model(store).summary), "");
  auto transaction = store.read();
  EXPECT_THAT(check_counts(transaction), IsEmpty());
}

TEST_P(History, AnInterruptedSweepCostsNoFurtherLessons) {
  teach_samples(store, 800);
  settings.size_budget = store.used_bytes() * 97 / 100;
  const auto lessons_left = [&] {
    const Totals totals = stored_model(store).summary.totals;
    return totals.ham + totals.spam;
  };
  for (Pruner sweep; sweep.dropped() == 0;) {
    auto transaction = store.write();
    ASSERT_TRUE(sweep.step(transaction, 0.15));
    transaction.commit();
  }
  const auto after_one_sweep = lessons_left();
  settings.size_budget = std::min(settings.size_budget, store.used_bytes() - 1);
  keep_within_budget(store, settings);
  // On PostgreSQL a dropped lesson frees its space at once, so the budget there is a new and lower one.
  EXPECT_GE(lessons_left(), after_one_sweep * (GetParam() == DatabaseKind::sqlite ? 0.97 : 0.8));
}

TEST_P(History, FindsEverySenderAndIgnoresCaseInAnyScript) {
  Filter(settings).scan("From: Jürgen Groß <j@example.net>\nSubject: Счёт\n\na",
                        {.queue_id = "Q0", .sender = "Bounce@lists.example"});
  for (const char* text : {"счёт", "СЧЁТ", "JÜRGEN GROSS", "j@example.net", "bounce@lists"}) {
    EXPECT_THAT(search({.text = text}), ElementsAre("Q0")) << text;
  }
  EXPECT_THAT(search({.text = "\xff"}), IsEmpty());
}

TEST_P(History, FindsATextHoweverItIsSpelt) {
  const std::vector<std::pair<std::string, std::string>> written_and_typed{
      {"Счёт", "счет"},
      {"Cafe\u0301 noir", "CAFÉ"},
      {"Résumé", "re\u0301sume"},
      {"Due\u00a0soon", "due soon"},
      {"Paid now", "paid\u202fnow\n"},
      {"ΟΔΌΣ", "οδος"},
      {"İSTANBUL kapı", "istanbul KAPI"},
      {"Łódź", "lodz"},
      {"請求書の送付", "求書"},
      {"ｶﾞｲﾄﾞ", "ガイド"},
      {"\u1112\u1161\u11ab\u1100\u1173\u11af", "한글"},
      {"مَرْحَبًا", "مرحبا"},
      {"Pat’s “big” e‑book", "pat's \"big\" e-book"},
      {"Zero\u200bwidth", "zerowidth"},
      {"Cheap pills", "Subject: [SPAM] Cheap pills"},
      {"Tomatoes", "Fwd: tomatoes…"},
      {"Radishes", "WG: AW: Radishes"},
      {"kim@seeds.example", "*@seeds.example"},
      {"bücher.example", "xn--bcher-kva.example"},
      {"xn--e1afmkfd.example", "пример.example"},
      {"C:\\temp", "c:\\t"},
      {"Smile ;)", ";)"}};
  std::vector<std::string> messages;
  messages.reserve(written_and_typed.size());
  for (const auto& [written, typed] : written_and_typed) messages.push_back("Subject: " + written + "\n\na");
  scan(messages);
  for (std::size_t i = 0; i < messages.size(); ++i) {
    const std::string& typed = written_and_typed[i].second;
    EXPECT_THAT(search({.text = typed}), ElementsAre("Q" + std::to_string(i))) << typed;
  }
}

TEST_P(History, FindsEachFactAsAHeaderOrALogHasIt) {
  scan({"Subject: Invoice\n\na"});
  Filter(settings).scan("From: \"Lee, Kim\" <kim@example.net>\nMessage-ID: <A.1@Host>\nSubject: Invoice\n\na",
                        {.queue_id = "4Xk9",
                         .recipients = {"Pat+shop@example.org"},
                         .client = {.address = parse_ip_address("2001:db8::7")}});
  for (const char* text :
       {"4xk9", " 4Xk9: ", "4XK9: to=<lost@example.org>", "From: Kim Lee <kim@example.net>", "invoice lee",
        "to=<pat+shop@example.org>,", "a.1@host", "message-id=<A.1@Host>", "Message-ID: <A.1@Host>",
        "2001:DB8:0:0::7", "client=mx.example[2001:db8::7]"}) {
    EXPECT_THAT(search({.text = text}), ElementsAre("4Xk9")) << text;
  }
  EXPECT_THAT(search({.text = "lee receipt"}), IsEmpty());
}

TEST_P(History, AQueueIdInItsOwnCaseComesBeforeOneInAnother) {
  for (const char* id : {"4Xk9", "4XK9"}) Filter(settings).scan("Subject: a\n\na", {.queue_id = id});
  EXPECT_THAT(search({.text = "4Xk9"}), ElementsAre("4Xk9"));
  EXPECT_THAT(search({.text = "4xk9"}), ElementsAre("4XK9", "4Xk9"));
}

TEST_P(History, FindsASubjectThatIsLongerThanWhatIsKept) {
  std::string subject;
  for (int word = 0; word < 200; ++word) subject += "слово" + std::to_string(word) + ' ';
  scan({"Subject: " + subject + "\n\na", "Subject: " + subject.substr(0, 120) + "\n\na"});
  EXPECT_THAT(search({.text = subject}), ElementsAre("Q0"));
}

TEST_P(History, CountsTheMatchesThatAFilterHides) {
  std::vector<ScanRecord> scans(1203, {.subject = "Offer", .verdict = Verdict::spam});
  for (std::size_t i = 0; i < scans.size(); ++i) scans[i].id = make_scan_id(Time(Duration(i + 1)), 0);
  for (const int i : {0, 1, 1202}) scans[i].verdict = Verdict::ham;
  auto transaction = store.append();
  insert_history(transaction, scans);
  const auto shown_and_hidden = [&](const HistoryQuery& query) {
    const HistoryPage page = search_history(transaction, query);
    return std::pair<int, int>(page.scans.size(), page.hidden);
  };
  EXPECT_EQ(shown_and_hidden({.text = "offer"}), std::pair(50, 0));
  EXPECT_EQ(shown_and_hidden({.text = "offer", .verdict = Verdict::spam}), std::pair(50, 3));
  EXPECT_EQ(shown_and_hidden({.text = "offer", .verdict = Verdict::ham}), std::pair(3, 1000));
  EXPECT_EQ(shown_and_hidden({.text = "offer", .since = Time(Duration(11))}), std::pair(50, 10));
  EXPECT_EQ(shown_and_hidden({.text = "other", .verdict = Verdict::ham}), std::pair(0, 0));
  EXPECT_EQ(shown_and_hidden({.text = to_string(scans[0].id), .verdict = Verdict::spam}), std::pair(0, 1));
}

}  // namespace
}  // namespace thresher
