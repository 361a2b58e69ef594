#include <gtest/gtest.h>

#include "tests/core/classify/made_up_mail.hpp"

namespace thresher {
namespace {

class Personal : public testing::Test, public MadeUpMail {
 protected:
  Features issue() { return features(text("ham"), "news@letter.example"); }
  void teach(const std::string& user, Label label, Features message) {
    model.teach({{.user = user, .label = label, .features = std::move(message)}});
  }

  MemoryModel model = trained();
};

TEST_F(Personal, OneUserJunksANewsletterThatAnotherKeeps) {
  for (int i = 0; i < 3; ++i) {
    const Features sent = issue();
    teach("ann", Label::spam, sent);
    teach("bob", Label::ham, sent);
  }
  const Features next = issue();
  EXPECT_EQ(model.judged(next, {"ann"}).verdict, Verdict::spam);
  EXPECT_EQ(model.judged(next, {"bob"}).verdict, Verdict::ham);
  EXPECT_EQ(model.judged(next, {"cy"}).score, model.judged(next).score);
  EXPECT_EQ(model.judged(next, {"ann", "bob"}).score, model.judged(next, {"bob"}).score);
  EXPECT_EQ(model.judged(fresh(Label::ham), {"ann"}).verdict, Verdict::ham);
}

TEST_F(Personal, AUserCanTireOfASender) {
  for (int i = 0; i < 20; ++i) teach("ann", Label::ham, issue());
  for (int i = 0; i < 3; ++i) teach("ann", Label::spam, issue());
  EXPECT_EQ(model.judged(issue(), {"ann"}).verdict, Verdict::spam);
}

TEST_F(Personal, JunkingSpamUnderAForgedNameDoesThatSenderNoHarm) {
  for (int i = 0; i < 3; ++i) teach("ann", Label::spam, features(text("spam"), "news@letter.example"));
  EXPECT_EQ(model.judged(issue(), {"ann"}).verdict, Verdict::ham);
}

TEST_F(Personal, AMissedSpamIsMarkedNextTimeForTheUserWhoJunkedIt) {
  const std::string body = text("ham");
  teach("ann", Label::spam, features(body));
  const Features near_copy = features(body + text("ham", 3));
  EXPECT_EQ(model.judged(near_copy, {"ann"}).verdict, Verdict::spam);
  EXPECT_NE(model.judged(near_copy, {"bob"}).verdict, Verdict::spam);
}

TEST_F(Personal, OneUsersSpamTeachesEverybody) {
  for (int i = 0; i < 20; ++i) teach("ann", Label::spam, features(text("lottery")));
  EXPECT_EQ(model.judged(features(text("lottery")), {"bob"}).verdict, Verdict::spam);
}

TEST_F(Personal, OneUsersJunkDoesNotMarkThatSenderForOthersUntilAnotherAgrees) {
  // Half like spam, as many newsletters are.
  const std::string masthead = text("letter", 60) + text("spam", 30);
  const auto next_issue = [&] { return features(masthead + text("ham", 30), "news@letter.example"); };
  ASSERT_NE(model.judged(next_issue(), {"cy"}).verdict, Verdict::spam);
  for (int i = 0; i < 3; ++i) {
    teach("ann", Label::spam, next_issue());
    EXPECT_NE(model.judged(next_issue(), {"cy"}).verdict, Verdict::spam);
  }
  EXPECT_EQ(model.judged(next_issue(), {"ann"}).verdict, Verdict::spam);
  teach("bob", Label::spam, next_issue());
  EXPECT_EQ(model.judged(next_issue(), {"cy"}).verdict, Verdict::spam);
}

TEST_F(Personal, ARescueUndoesAUsersJunkingOfASender) {
  for (int i = 0; i < 3; ++i) teach("ann", Label::spam, issue());
  teach("ann", Label::ham, issue());
  EXPECT_NE(model.judged(issue(), {"ann"}).verdict, Verdict::spam);
}

TEST_F(Personal, ForgettingAUserUndoesTheirVerdicts) {
  const std::size_t entries = model.table.size();
  for (int i = 0; i < 3; ++i) teach("ann", Label::spam, issue());
  model.forget([](const Lesson& lesson) { return lesson.user == "ann"; });
  EXPECT_EQ(model.judged(issue(), {"ann"}).adjustment.total(), 0);
  EXPECT_EQ(model.table.size(), entries);
}

TEST_F(Personal, OneOfAThousandRecipientsCanRescueAMessage) {
  const Features message = fresh(Label::spam);
  std::vector<std::string> users(1000);
  for (std::size_t i = 0; i < users.size(); ++i) users[i] = "user" + std::to_string(i);
  EXPECT_EQ(model.judged(message, users).verdict, Verdict::spam);
  teach("user765", Label::ham, message);
  EXPECT_EQ(model.judged(message, users).verdict, Verdict::ham);
}

}  // namespace
}  // namespace thresher
