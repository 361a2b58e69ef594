#include "core/feedback/rules.hpp"

#include <gtest/gtest.h>

#include <random>

#include "core/feedback/delivery.hpp"

namespace thresher {
namespace {

using enum FolderRole;
constexpr std::optional<Label> kNothing;
constexpr Marks kRead{.read = true};

// One message on its way through a mailbox. Each action returns what it teaches.
struct Journey {
  std::optional<Label> see(Sighting sighting) {
    sighting.flagged = flagged;
    const Step step = next_step(trail, sighting);
    trail = step.trail;
    return step.lesson;
  }
  std::optional<Label> arrive(FolderRole folder, Marks marks = {}) {
    return see({.folder = folder, .marks = marks, .left_its_source = true});
  }
  std::optional<Label> mark(FolderRole folder, Marks before, Marks after) {
    return see({.event = Sighting::Event::stayed, .folder = folder, .marks = after, .marks_before = before});
  }
  std::optional<Label> wait_a_week(FolderRole folder, Marks marks) {
    return see({Sighting::Event::stayed, folder, flagged, marks, marks, true});
  }
  std::optional<Label> import(FolderRole folder) { return see({Sighting::Event::imported, folder}); }

  Flagged flagged = Flagged::by_nobody;
  Trail trail;
};

TEST(Rules, MailPutInJunkIsSpamWhetherOrNotItWasSeenBefore) {
  Journey moved;
  EXPECT_EQ(moved.arrive(ordinary), kNothing);
  EXPECT_EQ(moved.arrive(junk), Label::spam);
  EXPECT_EQ(Journey().arrive(junk), Label::spam);
}

TEST(Rules, MailThatAFilterSentToJunkTeachesNothing) {
  EXPECT_EQ(Journey{Flagged::by_us}.arrive(junk), kNothing);
  EXPECT_EQ(Journey{Flagged::by_another}.arrive(junk), kNothing);
}

TEST(Rules, TheImportTakesAnEarlierFiltersJunkButNotOurs) {
  EXPECT_EQ(Journey{Flagged::by_another}.import(junk), Label::spam);
  EXPECT_EQ(Journey{Flagged::by_us}.import(junk), kNothing);
}

TEST(Rules, ASpamHeaderDoesNotShieldMailThatAUserMovesToJunk) {
  Journey message{Flagged::by_us};
  EXPECT_EQ(message.arrive(ordinary), kNothing);
  EXPECT_EQ(message.arrive(junk), Label::spam);
}

TEST(Rules, MailTakenFromJunkIsHamEvenByWayOfTrash) {
  Journey message{Flagged::by_us};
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
  EXPECT_EQ(Journey{Flagged::by_us}.mark(ordinary, kRead, {.read = true, .not_junk = true}), Label::ham);
}

TEST(Rules, KeywordsThatSoftwareSetsTeachNothing) {
  EXPECT_EQ(Journey{Flagged::by_us}.mark(ordinary, {}, {.not_junk = true}), kNothing);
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
  EXPECT_EQ(marks_of(std::vector<std::string>{"$Junk", "NonJunk", "\\Seen"}), kRead);
  EXPECT_EQ(marks_of(std::vector<std::string>{"$notjunk"}), Marks{.not_junk = true});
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
    Journey message{static_cast<Flagged>(random() % 3)};
    message.arrive(ordinary);
    message.arrive(junk);
    for (int move = 0; move < 10; ++move) {
      const auto folder = static_cast<FolderRole>(random() % 4);
      const auto before = message.trail.taught;
      message.arrive(folder);
      EXPECT_EQ(message.trail.taught, folder == neutral ? before : folder == junk ? Label::spam : Label::ham);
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
  EXPECT_EQ(ours.flagged, Flagged::by_us);
  EXPECT_EQ(ours.scan, ScanId{255});
  EXPECT_EQ(delivery_in("X-Thresher: ham\nX-Spam: Yes\n").flagged, Flagged::by_another);
  EXPECT_EQ(delivery_in("X-Thresher: unsure; still learning: needs 10 more spam\n").flagged,
            Flagged::by_nobody);
  EXPECT_EQ(delivery_in("X-Spam-Status: No, tests=BAYES_00\n").flagged, Flagged::by_nobody);
}

TEST(Delivery, ASecondDeliveryOfOneMessageIsAnotherDelivery) {
  EXPECT_NE(delivery_in("Received: id A\n").fingerprint, delivery_in("Received: id B\n").fingerprint);
  EXPECT_EQ(delivery_in("Received: id A\n").fingerprint,
            delivery_in("Status: RO\r\nReceived: id\r\n A\r\n").fingerprint);
}

}  // namespace
}  // namespace thresher
