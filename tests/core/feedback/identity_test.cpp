#include "core/feedback/identity.hpp"

#include <gmock/gmock.h>

#include "core/error.hpp"

namespace thresher {
namespace {

TEST(Identity, IsTheSameAcrossCaseTagsAndBrackets) {
  for (const char* address :
       {"pat@example.org", "<Pat+x@Example.ORG>", "\"pat\"@example.org.", "pat+a+b@example.org"}) {
    EXPECT_EQ(Identities().user_of(address, {}), "pat@example.org") << address;
  }
  EXPECT_EQ(Identities().user_of("JÖRG@example.org", {}), "jörg@example.org");
  EXPECT_EQ(Identities().user_of("a\x1b@b", {}), "a\\x1b@b");
}

TEST(Identity, ARecipientMeetsTheOwnerOfAMailboxInEachUsualLayout) {
  for (const char* path : {"/home/pat/Maildir", "/home/Pat/.maildir/", "/var/vmail/pat", "/var/mail/pat/mail",
                           "/var/vmail/example.org/pat/Maildir", "/var/mail/vhosts/example.org/pat",
                           "/var/vmail/example.org/p/a/pat/Maildir", "/srv/mail.d/pat@example.org/Maildir"}) {
    const std::string owner = owner_named(login_in_path(path));
    EXPECT_EQ(Identities().user_of("Pat+x@Example.org", {owner}), owner) << path;
  }
}

TEST(Identity, AUserCalledMailIsToldFromAFolderCalledMail) {
  const std::vector<std::array<std::string_view, 3>> cases{
      {"/var/vmail/example.org/mail/Maildir", "/var/vmail/*/*/Maildir", "mail@example.org"},
      {"/var/vmail/example.org/mail/Maildir", "/var/vmail/example.org/*/Maildir", "mail@example.org"},
      {"/var/vmail/example.org/mail/mail", "/var/vmail/*/*/mail", "mail@example.org"},
      {"/var/vmail/example.org/mail", "/var/vmail/*/*", "mail@example.org"},
      {"/var/vmail/example.org/mail", "", "mail@example.org"},
      {"/var/vmail/example.org/m/a/mail/Maildir", "/var/vmail/*/*/*/*/Maildir", "mail@example.org"},
      {"/home/mail/Maildir", "/home/*/Maildir", "mail"},
      {"/home/pat.smith/mail", "", "pat.smith"},
      {"/home/pat/mail", "/home/*/*", "pat"},
      {"/home/pat/mail/Maildir", "/home/*/mail/Maildir", "pat"},
      {"/var/vmail/pat.smith/mail", "/var/vmail/*/mail", "pat.smith"},
      {"/var/vmail/pat@example.org/mail", "", "pat@example.org"},
      {"/var/vmail/example.org/pat.smith/mail", "", "pat.smith@example.org"},
      {"/var/vmail/example.org/jo/mail", "", "jo@example.org"}};
  for (const auto& [path, pattern, login] : cases) {
    EXPECT_EQ(login_in_path(path, pattern), login) << path << " by " << pattern;
  }
}

TEST(Identity, NamesakesWithMailboxesOfTheirOwnStayApart) {
  const Owners owners{"pat", "pat@a.example", "pat@b.example"};
  EXPECT_EQ(Identities().user_of("pat@a.example", owners), "pat@a.example");
  EXPECT_EQ(Identities().user_of("pat@b.example", owners), "pat@b.example");
  EXPECT_EQ(Identities().user_of("pat@c.example", owners), "pat");
}

TEST(Identity, FollowsAPostfixVirtualTable) {
  const Identities map(
      "\xEF\xBB\xBF# people\r\nexample.org anything\r\nInfo@example.org\tsales@example.org # chain\r\n\r\n"
      "sales@example.org pat@example.org\r\nteam@example.org pat@example.org,\r\n  sam@example.org\r\n"
      "@old.example @example.org\r\n@example.org kim@example.org\r\nkim@example.org kim@example.org");
  const Owners owners{"pat@example.org", "sam@example.org"};
  EXPECT_EQ(map.user_of("info+x@example.org", owners), "pat@example.org");
  EXPECT_EQ(map.user_of("sam@old.example", owners), "sam@example.org");
  EXPECT_EQ(map.user_of("team@example.org", owners), "team@example.org");
  EXPECT_EQ(map.user_of("nobody@example.org", owners), "kim@example.org");
}

TEST(Identity, FollowsEtcAliases) {
  const Identities map(
      "postmaster: root\nroot:pat\nlog: \"|/usr/bin/logger -t mail\"\nall: :include:/etc/all\n");
  EXPECT_EQ(map.user_of("postmaster@example.org", {}), "pat");
  EXPECT_EQ(map.user_of("pat@example.org", {}), "pat");
  EXPECT_EQ(map.user_of("log@example.org", {}), "log@example.org");
  EXPECT_EQ(map.user_of("all@example.org", {}), "all@example.org");
}

TEST(Identity, ALoopOfAliasesEnds) {
  EXPECT_THAT(Identities("a@x b@x\nb@x a@x").user_of("a@x", {}), testing::AnyOf("a@x", "b@x"));
}

TEST(Identity, AnAliasWithoutATargetNamesItsLine) {
  EXPECT_THAT([] { Identities("a b\n\nlonely\n"); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("line 3")));
}

}  // namespace
}  // namespace thresher
