#include "core/feedback/folders.hpp"

#include <gtest/gtest.h>

namespace thresher {
namespace {

void expect_role(FolderRole role, std::initializer_list<const char*> paths, const FolderNames& names = {}) {
  for (const char* path : paths) EXPECT_EQ(role_of_folder(path, {}, names), role) << path;
}

TEST(Folders, JunkIsFoundInAnyCaseAndTheMainLanguages) {
  expect_role(FolderRole::junk, {"Junk", "SPAM", "INBOX/spam", "Junk E-mail", "junk_email", "[Gmail]/Spam",
                                 "Courrier Indésirable", "СПАМ", "迷惑メール", "Junk/2026"});
}

TEST(Folders, TrashSentAndDraftsAreNeutralWithAllBelowThem) {
  expect_role(FolderRole::neutral,
              {"Trash", "Deleted Items", "papierkorb", "Éléments supprimés", "Trash/Junk", "Trash/Not junk",
               "Sent", "Archive/Sent", "Entwürfe", "Drafts"});
}

TEST(Folders, NotJunkIsFoundEvenInsideJunk) {
  expect_role(FolderRole::not_junk, {"Not Junk", "not-junk", "NotSpam", "Ham", "Junk/Not spam"});
}

TEST(Folders, AnUnknownNameThatSpeaksOfSpamIsNoHomeForGoodMail) {
  expect_role(FolderRole::neutral, {"Old spam", "Phishing reports", "Quarantine", ".EXPUNGED"});
  expect_role(FolderRole::ordinary, {"INBOX", "Archive/2026", "Hamburg", "Presents", "Expunged records"});
}

TEST(Folders, ANameThatHintsAtJunkOrTrashIsLikeTrash) {
  for (const char* path : {"Trash", "Trash/Work", "Old junk", "Deleted mail/2026"})
    EXPECT_TRUE(is_like_trash(path, {}, {})) << path;
  for (const char* path : {"Work", "Junk", "Sent", "Sent/Spam reports"})
    EXPECT_FALSE(is_like_trash(path, {}, {})) << path;
  EXPECT_FALSE(is_like_trash("All but spam", std::vector<std::string>{"\\All"}, {}));
  EXPECT_FALSE(is_like_trash("Old junk", {}, {.ignored = {"Old junk"}}));
}

TEST(Folders, AViewIsKnownByItsWholePath) {
  for (const char* path : {"All", "All Mail", "INBOX/all mail", "virtual/Flagged", "Virtual/All Mail"})
    EXPECT_TRUE(is_named_like_view(path)) << path;
  for (const char* path : {"INBOX", "Lists/All Mail", "Lists/All", "Unread", "Unseen", "Virtual",
                           "Virtual/Meetings", "All Mail/2026"})
    EXPECT_FALSE(is_named_like_view(path)) << path;
}

TEST(Folders, SpecialUseBeatsTheName) {
  EXPECT_EQ(role_of_folder("Rubbish", std::vector<std::string>{"\\HasChildren", "\\Junk"}, {}),
            FolderRole::junk);
  EXPECT_EQ(role_of_folder("Spam", std::vector<std::string>{"\\trash"}, {}), FolderRole::neutral);
}

TEST(Folders, ConfiguredNamesBeatAllElse) {
  const FolderNames names{.junk = {"Müll"}, .not_junk = {"Lists/Rescued"}, .ignored = {"ham"}};
  expect_role(FolderRole::junk, {"MÜLL", "INBOX/Müll/Alt", "Junk"}, names);
  expect_role(FolderRole::not_junk, {"lists/rescued"}, names);
  expect_role(FolderRole::ordinary, {"Rescued"}, names);
  expect_role(FolderRole::neutral, {"Ham"}, names);
}

TEST(Folders, TheNearestMappedFolderGivesTheCategory) {
  const FolderNames names{.categories = {{"Work", "Work"}, {"work/lists", "Newsletters"}}};
  EXPECT_EQ(category_of_folder("INBOX/work/2026", names), "Work");
  EXPECT_EQ(category_of_folder("Work/Lists", names), "Newsletters");
  EXPECT_EQ(category_of_folder("Homework", names), "");
}

}  // namespace
}  // namespace thresher
