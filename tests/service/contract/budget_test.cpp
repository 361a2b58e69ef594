#include <gmock/gmock.h>

#include "core/features/collector.hpp"
#include "platform/clock.hpp"
#include "service/categories/teach.hpp"
#include "service/scanning/filter.hpp"
#include "service/sent/records.hpp"
#include "service/upkeep/prune.hpp"
#include "storage/tables/folders.hpp"
#include "storage/tables/history.hpp"
#include "storage/tables/sent.hpp"
#include "tests/service/contract/database.hpp"
#include "tests/service/contract/lessons.hpp"
#include "tests/support/made_up_text.hpp"

namespace thresher {
namespace {

class Budget : public OnEachDatabase {
 protected:
  Budget() { settings.database = location; }

  void receive_mail_for_many(int messages) {
    Envelope envelope;
    for (int user = 0; user < 200; ++user)
      envelope.recipients.push_back("reader" + std::to_string(user) + "@example.org");
    Filter filter(settings);
    for (int message = 0; message < messages; ++message)
      filter.scan("Subject: Lunch\n\nAt noon?\n", envelope);
  }
  std::int64_t history_rows() {
    auto transaction = store.read();
    return count_history(transaction);
  }

  Settings settings;
};

RUN_ON_EACH_DATABASE(Budget);

TEST_P(Budget, IncomingMailCostsNoLessonEvenIfLessonsNearlyFillIt) {
  teach_samples(store, 400);
  settings.size_budget = store.used_bytes() * 108 / 100;
  for (int round = 0; round < 2; ++round) {
    receive_mail_for_many(100);
    EXPECT_TRUE(keep_within_budget(store, settings));
    EXPECT_EQ(stored_model(store).summary.totals, (Totals{.ham = 400, .spam = 400}));
    EXPECT_LE(store.used_bytes(), settings.size_budget);
    EXPECT_GT(history_rows(), 0);
  }
}

TEST_P(Budget, OutgoingMailIsCutDownBeforeAnyLesson) {
  teach_samples(store, 400);
  settings.size_budget = store.used_bytes() * 3 / 2;
  std::vector<SentMail> sent(settings.size_budget / 40);
  for (std::size_t number = 0; number < sent.size(); ++number) {
    const std::string name = std::to_string(number);
    sent[number] = {.writer = std::to_string(number / 100),
                    .time = now(),
                    .id = name,
                    .recipients = {name + "@example.net"}};
  }
  auto transaction = store.write();
  remember_sent_mail(transaction, sent, settings, now());
  transaction.commit();
  EXPECT_TRUE(keep_within_budget(store, settings));
  EXPECT_EQ(stored_model(store).summary.totals, (Totals{.ham = 400, .spam = 400}));
  auto after = store.read();
  EXPECT_THAT(sent_bytes(after), testing::AllOf(testing::Gt(0), testing::Le(settings.size_budget / 10)));
}

TEST_P(Budget, PruningAJunkedMessageDoesNotRestoreTrustInItsSender) {
  constexpr int kSenders = 150;
  const HashKey key = hash_key(store);
  std::vector<SentMail> sent;
  std::vector<Lesson> lessons;
  for (int number = 0; number < kSenders; ++number) {
    const std::string address = std::to_string(number) + "@example.net";
    sent.push_back({.writer = "pat", .time = now() - std::chrono::hours(1), .recipients = {address}});
    lessons.push_back(sample_lesson(key, number, Label::spam, Label::spam, number % 2 == 0 ? "pat" : ""));
    lessons.back().features.sender = feature_id(address, key);
    lessons.back().time = now();
  }
  teach(store, std::move(lessons));
  auto transaction = store.write();
  remember_sent_mail(transaction, sent, settings, now());
  transaction.commit();
  settings.size_budget = kSenders * sizeof(SentEntry) * 10;  // Outgoing mail just fits into its share.
  keep_within_budget(store, settings);
  const std::size_t still_junked = stored_model(store).summary.totals.spam;
  EXPECT_LT(still_junked, kSenders);
  auto after = store.read();
  EXPECT_EQ(read_sent_record(after, "pat").correspondents.size(), still_junked);
}

TEST_P(Budget, NeverEmptiesACategory) {
  auto transaction = store.write();
  const HashKey key = hash_key(transaction);
  std::vector<CategoryLesson> lessons;
  lessons.reserve(105);
  for (int number = 0; number < 105; ++number) {
    lessons.push_back(category_lesson_from(parse_message("Subject: A note\n\n" + made_up_text(number, 60)),
                                           key, number < 5 ? "Rare" : "Work", "", Time(Duration(number))));
  }
  apply_category_lessons(transaction, key, std::move(lessons), {});
  transaction.commit();
  settings.size_budget = 1;
  keep_within_budget(store, settings);
  auto afterwards = store.read();
  EXPECT_EQ(lessons_of_category(afterwards, "Rare").size(), 5);
  EXPECT_EQ(lessons_of_category(afterwards, "Work").size(), 50);
}

TEST_P(Budget, TakesHistoryThatIsDatedInTheFuture) {
  auto transaction = store.append();
  const ScanRecord record{.id = make_scan_id(now() + std::chrono::days(400), 0),
                          .subject = std::string(20'000, 'x')};
  insert_history(transaction, std::span(&record, 1));
  transaction.commit();
  settings.size_budget = 1;
  keep_within_budget(store, settings);
  EXPECT_EQ(history_rows(), 0);
}

TEST_P(Budget, WhatItDoesNotCoverIsMeasuredOnce) {
  settings.size_budget = store.used_bytes() + 100'000;
  std::vector<MessageCopy> messages(20'000);
  for (std::size_t i = 0; i < messages.size(); ++i) messages[i].id = static_cast<CopyId>(i);
  auto transaction = store.write();
  save_copies(transaction, FolderId{1}, messages);
  transaction.commit();
  std::int64_t exempt = 0;
  EXPECT_FALSE(keep_within_budget(store, settings, {}, &exempt));
  EXPECT_LE(store.used_bytes() - exempt, settings.size_budget);
  const std::int64_t remembered = ++exempt;
  EXPECT_FALSE(keep_within_budget(store, settings, {}, &exempt));
  EXPECT_EQ(exempt, remembered);
}

TEST_P(Budget, IsLeftToWhoeverIsPruningAlready) {
  teach_samples(store, 100);
  settings.size_budget = 1;
  Store other(location, Access::existing);
  auto claim = other.read();
  ASSERT_TRUE(claim.claim_maintenance());
  EXPECT_FALSE(keep_within_budget(store, settings));
  EXPECT_EQ(stored_model(store).summary.totals, (Totals{.ham = 100, .spam = 100}));
}

}  // namespace
}  // namespace thresher
