#include "service/feedback/scheduler.hpp"

#include "tests/service/feedback/sync_fixture.hpp"

namespace thresher {
namespace {

struct BusyMaildir : ScheduledMailbox {
  explicit BusyMaildir(const std::string& path) : maildir(path, nullptr) {}
  static bool has_news() { return true; }

  Maildir maildir;
};

struct BusySource : SyncScheduler<BusyMaildir> {
  BusySource(SourceContext& context, const std::map<std::string, MailboxName>& names)
      : SyncScheduler(context) {
    set_mailboxes(names);
  }
  Wait work() override {
    take_turn();
    return {};
  }
  Mailbox& open(BusyMaildir& box) override { return box.maildir; }
  void finished(BusyMaildir& box, const MailboxSync& /*sync*/) override { box.earliest_sync = instant_now(); }
  void failed(BusyMaildir& /*box*/, const std::exception& error) override { ADD_FAILURE() << error.what(); }
};

TEST_F(Sync, MailboxesThatAlwaysHaveNewsHoldUpNoOther) {
  fill_for_import();
  std::map<std::string, MailboxName> names{{root_, name_}};
  for (const std::string user : {"kim", "lee"}) {
    const fs::path path = root_.parent_path() / user;
    fs::create_directories(path / "cur");
    names[path] = {path, user};
  }
  BusySource source(source_, names);
  for (int turn = 0; turn < 60; ++turn) source.work();
  EXPECT_EQ(labels(), (Labels{{"junk10", Label::spam}, {"ham10", Label::ham}}));
}

}  // namespace
}  // namespace thresher
