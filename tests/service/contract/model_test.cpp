#include "storage/model/stored_model.hpp"

#include <gmock/gmock.h>

#include <random>
#include <thread>

#include "service/learning/retrain.hpp"
#include "service/scanning/live_model.hpp"
#include "service/scanning/model_reader.hpp"
#include "storage/postgres/postgres.hpp"
#include "storage/sqlite/sqlite.hpp"
#include "storage/tables/summary.hpp"
#include "tests/service/contract/database.hpp"
#include "tests/service/contract/lessons.hpp"
#include "tests/support/failure.hpp"

namespace thresher {
namespace {

using testing::HasSubstr;

class Models : public OnEachDatabase {
 protected:
  void change(std::string_view sql, std::initializer_list<Value> values = {}) {
    auto transaction = store.write();
    transaction.run(sql, values);
    transaction.commit();
  }
  std::string opening_failure() {
    return failure_of([&] { Store(location, Access::create).read(); });
  }
};
RUN_ON_EACH_DATABASE(Models);

TEST_P(Models, AFollowerEndsUpWithTheStoredModelHoweverFarBehindItIs) {
  LiveModel live(location);
  int taught = 0;
  for (const int changes : {1, 3, 70}) {
    for (int i = 0; i < changes; ++i) teach_samples(store, 1, taught++);
    live.refresh();
    EXPECT_EQ(entries_of(*live.get()), entries_of(stored_model(store))) << changes;
  }
}

TEST_P(Models, AFollowerSeesEachChangeToUsersAndSenders) {
  teach_samples(store, 60);
  LiveModel live(location);
  const HashKey key = hash_key(store);
  for (const auto& [user, label] :
       {std::pair{"pat", Label::spam}, {"sam", Label::spam}, {"pat", Label::ham}}) {
    const Lesson lesson = sample_lesson(key, 99, Label::ham, label, user);
    teach(store, {lesson});
    live.refresh();
    const Model stored = stored_model(store);
    ASSERT_GT(stored.summary.changes.both(), 0) << "a rebuild makes the follower read everything";
    EXPECT_EQ(live.get()->users.at(user)->senders.at(lesson.features.sender).lessons.of(label), 1);
    for (const auto& [name, record] : stored.users) EXPECT_EQ(*live.get()->users.at(name), *record);
    EXPECT_EQ(*live.get()->junked_senders, *stored.junked_senders);
  }
}

TEST_P(Models, TheSummarySurvivesStorageAndDamageToItIsNoticed) {
  teach_samples(store, 20);
  Summary summary = stored_model(store).summary;
  summary.changes = {1, 2};
  summary.of_users = 3;
  summary.waiting = 4;
  auto transaction = store.write();
  for (const char* damage : {"UPDATE model_summary SET ham = 7", "UPDATE calibrations SET slope = 1",
                             "UPDATE calibrations SET ham_scores = NULL", "DELETE FROM model_summary"}) {
    write_summary(transaction, summary);
    EXPECT_EQ(read_summary(transaction), summary);
    transaction.run(damage);
    EXPECT_THAT(failure_of([&] { read_summary(transaction); }), HasSubstr("damaged")) << damage;
  }
}

TEST_P(Models, RecentEntriesAreTheSameBeforeAndAfterTheyReachTheirBuckets) {
  std::mt19937 random(1);
  FeatureTable expected;
  LiveModel live(location);
  for (std::uint32_t round = 1; round <= 12; ++round) {
    // Ids recur from round to round, and a third of the changes remove theirs.
    std::map<FeatureId, Entry> changes;
    while (changes.size() < (round == 1 ? 90'000 : 8000)) {
      const auto id = static_cast<FeatureId>(random() % 100'000 * 42'949);
      changes[id] = {id, random() % 3 == 0 ? 0 : round};
    }
    EntryChanges change;
    auto& [entries, growth] = change;
    std::vector<FeatureId> ids;
    for (const auto& [id, entry] : changes) {
      entries.push_back(entry);
      ids.push_back(id);
    }
    growth -= static_cast<std::int64_t>(expected.size());
    expected.put(entries);
    growth += static_cast<std::int64_t>(expected.size());
    auto transaction = store.write();
    StoredModel model(transaction);
    model.change({.entries = change});
    ASSERT_EQ(model.lookup(ids), expected.lookup(ids)) << round;
    model.save();
    std::ranges::shuffle(ids, random);
    ids.resize(round % 2 == 0 ? 100 : ids.size());
    ASSERT_EQ(StoredModel(transaction).lookup(ids), expected.lookup(ids)) << round;
    transaction.commit();
    live.refresh();
    ASSERT_EQ(entries_of(*live.get()), entries_of({.table = expected})) << round;
    ASSERT_EQ(entries_of(stored_model(store)), entries_of({.table = expected})) << round;
  }
}

TEST_P(Models, GrowingIntoMoreBucketsKeepsEveryEntry) {
  teach_samples(store, 5);
  LiveModel live(location);
  const auto small = live.get();
  teach_samples(store, 1800, 5);
  live.refresh();
  ASSERT_GT(live.get()->table.bits(), small->table.bits());
  const auto grown = counts_of(*live.get());
  retrain(location);
  EXPECT_EQ(grown, counts_of(stored_model(store)));
}

TEST_P(Models, AReaderGivesTheSameEntriesBeforeAndAfterItLoadsEverything) {
  teach_samples(store, 30);
  const Model model = stored_model(store);
  const ModelReader reader(location);
  for (int number = 0; number < 10; ++number) {
    const auto ids = sample_lesson(model.key, number, Label::spam, Label::spam).features.ids;
    EXPECT_EQ(reader.lookup(ids), model.table.lookup(ids));
  }
}

TEST_P(Models, AChangedBucketIsNoticedAndTheLastGoodModelStays) {
  teach_samples(store, 5);
  LiveModel live(location);
  const auto good = live.get();
  change("UPDATE buckets SET entries = $1", {Blob{"sixteen bad byte"}});
  change("UPDATE model SET version = version + 1");
  EXPECT_THAT(failure_of([&] { live.refresh(); }), HasSubstr("damaged"));
  EXPECT_EQ(live.get(), good);
  retrain(location);
  live.refresh();
  EXPECT_EQ(live.problem(), "");
  EXPECT_EQ(counts_of(*live.get()), counts_of(*good));
}

TEST_P(Models, ANewerSchemaIsRefused) {
  change("UPDATE thresher SET schema_version = schema_version + 1");
  EXPECT_THAT(opening_failure(), HasSubstr("newer Thresher"));
}

TEST_P(Models, NewerFeaturesAreRefused) {
  change("UPDATE thresher SET feature_version = feature_version + 1");
  EXPECT_THAT(opening_failure(), HasSubstr("newer Thresher"));
}

TEST_P(Models, AnotherProgramsDatabaseIsRefusedAndLeftAlone) {
  const auto foreign =
      GetParam() == DatabaseKind::sqlite ? open_sqlite(location, Access::create) : open_postgres(location);
  foreign->run("CREATE TABLE invoices (total INTEGER)", {}, 1, {});
  EXPECT_THAT(opening_failure(), HasSubstr("not a Thresher database"));
  EXPECT_THAT(foreign->table_names(), testing::ElementsAre("invoices"));
}

TEST_P(Models, ProcessesThatStartTogetherShareOneNewDatabase) {
  std::array<HashKey, 4> keys{};
  {
    std::vector<std::jthread> starters;
    starters.reserve(keys.size());
    for (HashKey& key : keys) {
      starters.emplace_back([&] {
        Store own(location, Access::create);
        key = hash_key(own);
      });
    }
  }
  EXPECT_THAT(keys, testing::Each(hash_key(store)));
}

}  // namespace
}  // namespace thresher
