#include "core/feedback/rules.hpp"

#include <gtest/gtest.h>

#include <random>

#include "core/feedback/delivery.hpp"

namespace thresher {
namespace {

using enum FolderRole;
constexpr std::optional<Label> kNothing;
constexpr MessageFlags kRead{.read = true};

// One message on its way through a mailbox. Each action returns what it teaches.
struct Journey {
  std::optional<Label> see(FolderEvent event) {
    event.marked_by = marked_by;
    const RuleOutcome outcome = apply_rules(state, event);
    state = outcome.state;
    return outcome.lesson;
  }
  std::optional<Label> arrive(FolderRole folder, MessageFlags flags = {}) {
    return see({.folder = folder, .flags = flags, .left_its_source = true});
  }
  std::optional<Label> mark(FolderRole folder, MessageFlags before, MessageFlags after) {
    return see({.kind = FolderEvent::Kind::stayed, .folder = folder, .flags = after, .flags_before = before});
  }
  std::optional<Label> wait_a_week(FolderRole folder, MessageFlags flags) {
    return see({FolderEvent::Kind::stayed, folder, marked_by, flags, flags, true});
  }
  std::optional<Label> import(FolderRole folder) { return see({FolderEvent::Kind::imported, folder}); }

  MarkedBy marked_by = MarkedBy::nobody;
  MessageState state;
};

TEST(Rules, MailPutInJunkIsSpamWhetherOrNotItWasSeenBefore) {
  Journey moved;
  EXPECT_EQ(moved.arrive(ordinary), kNothing);
  EXPECT_EQ(moved.arrive(junk), Label::spam);
  EXPECT_EQ(Journey().arrive(junk), Label::spam);
}

TEST(Rules, MailThatAFilterSentToJunkTeachesNothing) {
  EXPECT_EQ(Journey{MarkedBy::us}.arrive(junk), kNothing);
  EXPECT_EQ(Journey{MarkedBy::another_filter}.arrive(junk), kNothing);
}

TEST(Rules, TheImportTakesAnEarlierFiltersJunkButNotOurs) {
  EXPECT_EQ(Journey{MarkedBy::another_filter}.import(junk), Label::spam);
  EXPECT_EQ(Journey{MarkedBy::us}.import(junk), kNothing);
}

TEST(Rules, ASpamHeaderDoesNotShieldMailThatAUserMovesToJunk) {
  Journey message{MarkedBy::us};
  EXPECT_EQ(message.arrive(ordinary), kNothing);
  EXPECT_EQ(message.arrive(junk), Label::spam);
}

TEST(Rules, MailTakenFromJunkIsHamEvenByWayOfTrash) {
  Journey message{MarkedBy::us};
  message.arrive(junk);
  EXPECT_EQ(message.arrive(junk), kNothing) << "to a subfolder";
  EXPECT_EQ(message.arrive(neutral), kNothing) << "to Trash";
  EXPECT_EQ(message.arrive(ordinary), Label::ham);
}

TEST(Rules, MailPutInNotJunkIsHam) {
  EXPECT_EQ(Journey().arrive(not_junk), Label::ham);
}

TEST(Rules, FilingTheOriginalOfACopyInJunkIsNoRescue) {
  Journey message;
  message.arrive(ordinary);
  message.arrive(junk);
  EXPECT_EQ(message.see({.folder = ordinary, .lies_in_junk = true}), kNothing);
  EXPECT_EQ(message.wait_a_week(ordinary, kRead), kNothing);
  EXPECT_EQ(message.arrive(ordinary), Label::ham);
}

TEST(Rules, ANotJunkKeywordCountsWhereItOverturnsSomething) {
  EXPECT_EQ(Journey().mark(junk, {}, {.not_junk = true}), Label::ham);
  EXPECT_EQ(Journey().mark(ordinary, {.junk = true}, {.not_junk = true}), Label::ham);
  EXPECT_EQ(Journey{MarkedBy::us}.mark(ordinary, kRead, {.read = true, .not_junk = true}), Label::ham);
}

TEST(Rules, KeywordsThatSoftwareSetsTeachNothing) {
  EXPECT_EQ(Journey{MarkedBy::us}.mark(ordinary, {}, {.not_junk = true}), kNothing);
  EXPECT_EQ(Journey().mark(ordinary, {}, {.junk = true}), kNothing);
  EXPECT_EQ(Journey().mark(neutral, {.junk = true}, {.not_junk = true}), kNothing);
  EXPECT_EQ(Journey().mark(junk, {}, {.discarded = true, .not_junk = true}), kNothing);
  EXPECT_EQ(Journey().arrive(junk, {.not_junk = true}), Label::spam);
}

TEST(Rules, AKeywordCanBeTakenBack) {
  Journey message;
  message.mark(junk, {}, {.not_junk = true});
  EXPECT_EQ(message.mark(junk, {.not_junk = true}, {.junk = true}), Label::spam);
}

TEST(Rules, BothKindsOfKeywordTogetherMeanNeither) {
  EXPECT_EQ(parse_flags(std::vector<std::string>{"$Junk", "NonJunk", "\\Seen"}), kRead);
  EXPECT_EQ(parse_flags(std::vector<std::string>{"$notjunk"}), MessageFlags{.not_junk = true});
}

TEST(Rules, KeptMailIsHamOnceAndALaterMoveToJunkOverridesIt) {
  Journey message;
  EXPECT_EQ(message.wait_a_week(ordinary, kRead), Label::ham);
  EXPECT_EQ(message.wait_a_week(ordinary, kRead), kNothing);
  EXPECT_EQ(message.arrive(junk), Label::spam);
}

TEST(Rules, UnreadDeletedJunkedAndOutgoingMailIsNeverKept) {
  EXPECT_EQ(Journey().wait_a_week(ordinary, {}), kNothing);
  EXPECT_EQ(Journey().wait_a_week(ordinary, {.read = true, .discarded = true}), kNothing);
  EXPECT_EQ(Journey().wait_a_week(ordinary, {.read = true, .junk = true}), kNothing);
  EXPECT_EQ(Journey().wait_a_week(junk, kRead), kNothing);
  EXPECT_EQ(Journey().wait_a_week(neutral, kRead), kNothing);
}

TEST(Rules, TheLastMoveDecidesAndSeeingItAgainTeachesNothing) {
  std::mt19937 random(4);
  for (int round = 0; round < 200; ++round) {
    Journey message{static_cast<MarkedBy>(random() % 3)};
    message.arrive(ordinary);
    message.arrive(junk);
    for (int move = 0; move < 10; ++move) {
      const auto folder = static_cast<FolderRole>(random() % 4);
      const auto before = message.state.taught;
      message.arrive(folder);
      EXPECT_EQ(message.state.taught, folder == neutral ? before : folder == junk ? Label::spam : Label::ham);
      EXPECT_EQ(message.arrive(folder), kNothing);
    }
  }
}

Delivery delivery_in(const std::string& headers) {
  return delivery_of(parse_headers(headers + "Subject: Hello\n\nText"), HashKey{1});
}

TEST(Delivery, ReadsOurStampAndOtherFiltersFlags) {
  const Delivery ours =
      delivery_in("X-Spam-Flag: YES\nX-Thresher: spam; probability=1; id=00000000000000ff\n");
  EXPECT_EQ(ours.marked_by, MarkedBy::us);
  EXPECT_EQ(ours.scan, ScanId{255});
  EXPECT_EQ(delivery_in("X-Thresher: ham\nX-Spam: Yes\n").marked_by, MarkedBy::another_filter);
  EXPECT_EQ(delivery_in("X-Thresher: unsure; still learning: needs 10 more spam\n").marked_by,
            MarkedBy::nobody);
  EXPECT_EQ(delivery_in("X-Spam-Status: No, tests=BAYES_00\n").marked_by, MarkedBy::nobody);
}

TEST(Delivery, InATrialOnlyTheOtherFilterMarks) {
  const std::string stamp = "X-Thresher: trial; verdict=spam; probability=1; id=00000000000000ff\n";
  EXPECT_EQ(delivery_in(stamp).scan, ScanId{255});
  for (const char* unmarked :
       {"", "X-Bogosity: Unsure, tests=bogofilter\n", "X-Spam-Flag: NO\nSubject: [SPAM] Hi\n"})
    EXPECT_EQ(delivery_in(stamp + unmarked).marked_by, MarkedBy::nobody) << unmarked;
  for (const char* marked : {"X-Bogosity: Yes, tests=bogofilter\n", "Subject: *** SPAM *** Hi\n",
                             "X-Spam-Status: No\nX-Spam-Status: Yes, score=9\n"})
    EXPECT_EQ(delivery_in(stamp + marked).marked_by, MarkedBy::another_filter) << marked;
}

TEST(Delivery, ASecondDeliveryOfOneMessageIsAnotherDelivery) {
  EXPECT_NE(delivery_in("Received: id A\n").fingerprint, delivery_in("Received: id B\n").fingerprint);
  EXPECT_EQ(delivery_in("Received: id A\n").fingerprint,
            delivery_in("Status: RO\r\nReceived: id\r\n A\r\n").fingerprint);
}

}  // namespace
}  // namespace thresher
