#include "config/load.hpp"

#include <gmock/gmock.h>

#include "config/quantity.hpp"
#include "config/settings.hpp"
#include "tests/support/failure.hpp"

namespace thresher {
namespace {

using testing::HasSubstr;

Settings parsed(const std::string& yaml) {
  return parse_settings(yaml, "/etc/site/t.yaml");
}

std::string mistake_in(const std::string& yaml) {
  return failure_of([&] { parsed(yaml); });
}

TEST(Config, AThresholdCanBeWrittenAsAScore) {
  const Policy policy =
      parsed("thresholds: {bad: score 8, good: Score -2}\nmilter: {reject_above: score 15}").policy;
  EXPECT_EQ(describe_odds(policy.thresholds.bad), "2981 (score 8.0)");
  EXPECT_EQ(describe_odds(policy.thresholds.good, Label::ham), "7.4 (score -2.0)");
  EXPECT_EQ(policy.reject_above, std::exp(15));
  EXPECT_THAT(mistake_in("thresholds: {good: score 2}"), HasSubstr("expected a score from 0 to -100"));
}

TEST(Config, RefusesToRejectBelowTheSpamThreshold) {
  EXPECT_THAT(
      mistake_in("\nmilter: {reject_above: 15}"),
      HasSubstr(":2: milter.reject_above: odds of 15 (score 2.7) are below thresholds.bad, 150 (score 5.0)"));
  EXPECT_THAT(mistake_in("recipients: {a.test: {thresholds: {bad: 900}}, b@a.test: {reject_above: 800}}"),
              HasSubstr("recipients: b@a.test: reject_above: odds of 800"));
}

TEST(Config, APolicyTakesTheRestFromItsDomainAndTheSite) {
  const Settings settings = parsed(
      "recipients:\n  Sales@Sub.A.test: {thresholds: {bad: 5000}, subject_tag: off}\n"
      "  sub.a.test: {quarantine_above: 300}\n  a.test: {reject_above: 900}\n  b.test: {filter: off}\n"
      "thresholds: {good: 3}\nmilter: {subject_tag: '[SPAM]'}");
  const Policy& sales = settings.recipients.at("sales@sub.a.test");
  EXPECT_EQ(sales.thresholds.bad, 5000);
  EXPECT_EQ(sales.thresholds.good, 3);
  EXPECT_EQ(sales.quarantine_above, 300);
  EXPECT_EQ(sales.reject_above, 900);
  EXPECT_EQ(sales.subject_tag, "");
  EXPECT_EQ(settings.recipients.at("a.test").subject_tag, "[SPAM]");
  EXPECT_FALSE(settings.recipients.at("b.test").filter);
}

TEST(Config, NamesABadPolicy) {
  const std::string mistakes =
      mistake_in("recipients:\n  a b: {}\n  a.test: {reject_abov: 1}\n  A.test: {}\n  c.test: 7\n");
  EXPECT_THAT(mistakes, HasSubstr(":2: recipients: expected an address or a domain"));
  EXPECT_THAT(mistakes,
              HasSubstr(":3: recipients: a.test: reject_abov: unknown key; did you mean reject_above?"));
  EXPECT_THAT(mistakes, HasSubstr(":4: recipients: a.test is already set on line 3"));
  EXPECT_THAT(mistakes, HasSubstr(":5: recipients: c.test: expected lines"));
}

TEST(Config, SetsWhatItNamesAndLeavesTheRest) {
  const Settings settings =
      parsed("thresholds:\n  bad: 2.5e2\nclassifier: bayes\nhistory:\n  keep: 3 days\nmilter:\n");
  EXPECT_EQ(settings.policy.thresholds.bad, 250);
  EXPECT_EQ(settings.policy.thresholds.good, Thresholds().good);
  EXPECT_EQ(settings.classifier, Classifier::bayes);
  EXPECT_EQ(settings.keep_history, std::chrono::days(3));
}

TEST(Config, ReadsAFileAsPeopleSaveAndTypeIt) {
  for (const char* yaml : {"\xef\xbb\xbfthresholds:\r\n\r\n  bad: 7\r\n",
                           "Thresholds:\n    BAD: '7'  # seven", "---\nthresholds.bad: 7\n...\n"}) {
    EXPECT_EQ(parsed(yaml).policy.thresholds.bad, 7) << yaml;
  }
}

TEST(Config, AStrayCommaIsAMistakeOnItsLine) {
  EXPECT_THAT(mistake_in(",?"), HasSubstr(":1: not valid YAML"));
  EXPECT_THAT(mistake_in("{classifier: bayes}\n,\n"), HasSubstr(":2: not valid YAML"));
}

TEST(Config, BareCarriageReturnsAreRefusedInsteadOfIgnored) {
  EXPECT_THAT(mistake_in("# Ours\rthresholds:\r  bad: 7\r"),
              HasSubstr("t.yaml:1: not valid YAML: lines end in CR"));
}

TEST(Config, ANoBreakSpaceInPlaceOfASpaceIsAMistakeOnItsLine) {
  EXPECT_THAT(mistake_in("# Ours\ndatabase:\u00a0/t.db\n"),
              HasSubstr("t.yaml:2: expected lines of the form"));
  EXPECT_THAT(mistake_in("thresholds:\n\u00a0\u00a0bad: 7\n"),
              HasSubstr("t.yaml:2: \u00a0\u00a0bad: unknown key"));
}

TEST(Config, ReadsUtf16) {
  const std::u16string yaml = u"\ufeffdatabase: /\u010d.db\r\n";
  EXPECT_EQ(parsed({reinterpret_cast<const char*>(yaml.data()), 2 * yaml.size()}).database, "/\u010d.db");
}

TEST(Config, ATildeIsNotTakenForAFolder) {
  EXPECT_THAT(mistake_in("database: ~/t.db"), HasSubstr("~ is not expanded"));
}

TEST(Config, ABudgetThatWouldDestroyTheLessonsIsRefused) {
  EXPECT_THAT(mistake_in("size_budget: 2MB"), HasSubstr("expected a size of 4MB or more, or off"));
  EXPECT_EQ(parsed("size_budget: 4MB").size_budget, 4 << 20);
  EXPECT_EQ(parsed("size_budget: off").size_budget, 0);
}

TEST(Config, ARelativePathStartsFromTheFile) {
  EXPECT_EQ(parsed("database: data/t.db").database, "/etc/site/data/t.db");
  EXPECT_EQ(parsed("database: postgresql://db/t").database, "postgresql://db/t");
}

TEST(Config, AMisspeltOrMisplacedKeyGetsTheLikelyOne) {
  EXPECT_EQ(mistake_in("\ntresholds:\n  bad: 3"),
            "/etc/site/t.yaml:2: tresholds: unknown key; did you mean thresholds?");
  EXPECT_THAT(mistake_in("thresholds:\n  god: 3"),
              HasSubstr(":2: thresholds.god: unknown key; did you mean thresholds.good?"));
  EXPECT_THAT(mistake_in("thresholds:\nbad: 3"), HasSubstr("did you mean thresholds.bad?"));
  EXPECT_THAT(mistake_in("zzzzzzzz: 3"), testing::EndsWith("unknown key"));
}

TEST(Config, EveryMistakeIsNamedWithItsLine) {
  const std::string text =
      mistake_in("thresholds:\n  bad: 0.99\n  good: [1]\nclassifier: svm\nclassifier: bayes\ndatabase:\n");
  EXPECT_THAT(text, HasSubstr(":2: thresholds.bad: expected odds of 1 or more"));
  EXPECT_THAT(text, HasSubstr(":3: thresholds.good: expected one value"));
  EXPECT_THAT(text, HasSubstr(":4: classifier: expected perceptron or bayes"));
  EXPECT_THAT(text, HasSubstr(":5: classifier: already set on line 4"));
  EXPECT_THAT(text, HasSubstr(":6: database: needs a value"));
}

TEST(Config, BrokenYamlIsNamedWithItsLine) {
  EXPECT_THAT(mistake_in("database: a\nthresholds: {bad: 1\n"), HasSubstr("not valid YAML"));
  EXPECT_THAT(mistake_in("thresholds:\n\tbad: 3\n"), HasSubstr("tabs"));
  EXPECT_THAT(mistake_in("just words"), HasSubstr(":1: expected lines of the form"));
}

TEST(Config, AnAmbiguousAmountIsRefused) {
  for (const char* yaml : {"thresholds.bad: 1,500", "thresholds.bad: .inf", "history.keep: 14",
                           "size_budget: 500", "history.keep: -1d", "history.keep: 2 months"}) {
    EXPECT_THAT(mistake_in(yaml), HasSubstr("expected")) << yaml;
  }
}

TEST(Config, EachShownDefaultReadsBackAsItself) {
  Settings settings;
  const auto defaults = settings_table(settings);
  for (std::size_t i = 0; i < defaults.size(); ++i) {
    if (defaults[i].shape != Setting::Shape::single || defaults[i].value.empty()) continue;
    Settings read = parsed(std::string(defaults[i].key) + ": '" + defaults[i].value + "'");
    EXPECT_EQ(settings_table(read)[i].value, defaults[i].value);
  }
}

TEST(Config, AMissingFileIsAnError) {
  EXPECT_THAT(failure_of([] { load_settings("/nonexistent/t.yaml"); }), HasSubstr("No such file"));
  EXPECT_THAT(failure_of([] { load_settings("/"); }), HasSubstr("Is a directory"));
}

TEST(Quantity, SizesAndMomentsHaveSeveralSpellings) {
  for (const char* text : {"1.5GB", "1.5 gib", "1536M"}) EXPECT_EQ(parse_size(text), 1536 << 20) << text;
  const Time noon = parse_moment("2027-01-31 12:00", Time());
  EXPECT_EQ(format_moment(noon), "2027-01-31 12:00:00");
  EXPECT_EQ(parse_moment("12h", noon), parse_moment("2027-01-31", Time()));
  EXPECT_EQ(parse_moment("1970-01-02T00:00:05Z", noon), Time(Duration(86405)));
}

TEST(Quantity, ADateInAnotherOrderOrThatDoesNotExistIsRefused) {
  for (const char* text : {"01-02-27", "27-01-31", "31-01-2027", "2027-02-31", "2027-02-29 10:00"}) {
    EXPECT_THAT(failure_of([&] { parse_moment(text, Time()); }), HasSubstr("expected a time")) << text;
  }
}

}  // namespace
}  // namespace thresher
