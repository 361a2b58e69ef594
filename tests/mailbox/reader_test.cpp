#include "mailbox/reader.hpp"

#include <gmock/gmock.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include "core/error.hpp"
#include "core/mail/message.hpp"
#include "tests/support/scratch.hpp"

namespace thresher {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const std::string kPostmark = "From ann@a.test Sat Jan  2 11:00:00 2027\n";

std::string mail_about(const std::string& subject) {
  return "Subject: " + subject + "\n\nbody\n\n";
}

std::string zstd_of(std::string_view bytes) {
  std::string packed(ZSTD_compressBound(bytes.size()), '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), bytes.data(), bytes.size(), 1));
  return packed;
}

class Reader : public testing::Test {
 protected:
  // "PATH=SUBJECT" for mail and "PATH!PROBLEM" for the rest, with paths relative to the scratch folder.
  std::vector<std::string> read(const std::filesystem::path& path) const {
    std::vector<std::string> found;
    read_mail(std::vector<std::string>{scratch_.path() / path}, [&](const MailItem& item) {
      const std::string name = std::filesystem::path(item.path).lexically_relative(scratch_.path());
      found.push_back(item.problem.empty()
                          ? name + '=' + std::string(parse_headers(item.bytes).header("subject"))
                          : name + '!' + item.problem);
    });
    return found;
  }

  std::vector<std::string> read_file(std::string_view content) const {
    return read(scratch_.write("f", content));
  }

  Scratch scratch_;
};

TEST_F(Reader, SplitsAnMbox) {
  EXPECT_THAT(read_file(kPostmark + mail_about("a") + kPostmark + mail_about("b")),
              ElementsAre("f:1=a", "f:2=b"));
  EXPECT_THAT(read_file("\xEF\xBB\xBF\r\nFrom - Sat Jan 02 11:00:00 2027\r\nSubject: a\r\n\r\nFrom - Sat Jan "
                        "02 11:00 CET 2027\r\nSubject: b"),
              ElementsAre("f:1=a", "f:2=b"));
  EXPECT_THAT(read_file("From ann\n" + mail_about("a") + "From bob\n" + mail_about("b")),
              ElementsAre("f:1=a", "f:2=b"));
}

TEST_F(Reader, SplitsAnMboxWhoseLinesEndInCr) {
  std::string mbox = kPostmark + mail_about("a") + std::string(100'000, '\n') + kPostmark + mail_about("b");
  std::ranges::replace(mbox, '\n', '\r');
  EXPECT_THAT(read_file(mbox), ElementsAre("f:1=a", "f:2=b"));
}

TEST_F(Reader, DoesNotSplitAtFromInABody) {
  EXPECT_THAT(read_file(kPostmark + mail_about("a") +
                        "From the start\nNote: x\n\nFrom 10:00 on\nwe meet\n\nFrom 9:30 to 10:30\nRoom: 4\n"),
              ElementsAre("f=a"));
  EXPECT_THAT(read_file(mail_about("a") + kPostmark + mail_about("quoted")), ElementsAre("f=a"));
}

TEST_F(Reader, CutsAHugeMessageAndFindsTheNext) {
  const auto path =
      scratch_.write("f", kPostmark + mail_about("a") + std::string(kMaxMessageBytes + 500'000, 'x') + '\n' +
                              kPostmark + mail_about("b"));
  std::vector<std::size_t> sizes;
  read_mail(std::vector<std::string>{path},
            [&](const MailItem& item) { sizes.push_back(item.bytes.size()); });
  EXPECT_THAT(sizes, ElementsAre(kMaxMessageBytes, kPostmark.size() + mail_about("b").size()));
}

TEST_F(Reader, ReadsOnlyCurAndNewOfAMaildir) {
  for (const char* name :
       {"m/cur/2", "m/new/3", "m/tmp/4", "m/dovecot-uidlist", "m/.Junk/cur/5", "m/Junk/cur/6"})
    scratch_.write(name, mail_about("x"));
  scratch_.write("m/cur/1", kPostmark + mail_about("a") + kPostmark + mail_about("quoted"));
  EXPECT_THAT(read("m"), ElementsAre("m/cur/1=a", "m/cur/2=x", "m/new/3=x"));
  EXPECT_THAT(read("m/.Junk"), ElementsAre("m/.Junk/cur/5=x"));
}

TEST_F(Reader, WalksAFolderButNotItsJunkIndexesOrLoops) {
  for (const char* name : {"d/b.eml", "d/a/c", "d/Inbox.msf", "d/.hidden", "d/Junk"})
    scratch_.write(name, mail_about("x"));
  std::filesystem::create_directory_symlink(".", scratch_.path() / "d/loop");
  EXPECT_THAT(read("d"), ElementsAre(HasSubstr("d/Junk!"), "d/a/c=x", "d/b.eml=x"));
  scratch_.write("samples/spam/1", mail_about("x"));
  EXPECT_THAT(read("samples"), ElementsAre("samples/spam/1=x"));
}

TEST_F(Reader, NamesWhatIsNotMail) {
  EXPECT_THAT(read_file(""), ElementsAre("f!it is empty"));
  EXPECT_THAT(read_file("CRYPTED\x03\x07\x02\x91"), ElementsAre(HasSubstr("f!not mail")));
  EXPECT_THAT(read_file("BZh91AY&SY...."), ElementsAre(HasSubstr("bzip2")));
  EXPECT_THAT(read_file("only words"), ElementsAre("f="));
}

TEST_F(Reader, DecompressesGzipInSeveralMembers) {
  for (const char* subject : {"a", "b"}) {
    gzFile file = gzopen((scratch_.path() / "f").c_str(), "ab");
    gzputs(file, (kPostmark + mail_about(subject)).c_str());
    gzclose(file);
  }
  EXPECT_THAT(read("f"), ElementsAre("f:1=a", "f:2=b"));
}

TEST_F(Reader, DecompressesZstdAndReportsDamage) {
  const std::string packed = zstd_of(mail_about("a") + std::string(300'000, 'x'));
  EXPECT_THAT(read_file(packed), ElementsAre("f=a"));
  EXPECT_THAT(read_file(packed.substr(0, packed.size() - 2)), ElementsAre(HasSubstr("cut short")));
}

TEST_F(Reader, StopsACompressionBomb) {
  const std::string frame = zstd_of(std::string(1 << 20, ' '));
  std::string bomb;
  for (int i = 0; i < 2000; ++i) bomb += frame;
  EXPECT_THAT(read_file(zstd_of(mail_about("a")) + bomb), ElementsAre("f=a"));
  EXPECT_THAT(read_file(zstd_of(kPostmark + mail_about("a")) + bomb), ElementsAre(HasSubstr("expands")));
}

TEST_F(Reader, ReadsAPipe) {
  int ends[2];
  ASSERT_EQ(pipe(ends), 0);
  const std::string bytes = mail_about("a");
  ASSERT_EQ(write(ends[1], bytes.data(), bytes.size()), bytes.size());
  close(ends[1]);
  EXPECT_EQ(read_message_file(ends[0], "pipe").bytes, bytes);
  EXPECT_EQ(close(ends[0]), 0);
}

TEST_F(Reader, RefusesAMissingPathBeforeReadingAny) {
  const std::vector<std::string> paths{scratch_.write("f", mail_about("a")), scratch_.path() / "missing"};
  EXPECT_THROW(read_mail(paths, [](const MailItem&) { ADD_FAILURE(); }), Error);
}

}  // namespace
}  // namespace thresher
