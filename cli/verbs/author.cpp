#include "cli/inputs.hpp"
#include "cli/output.hpp"
#include "core/style/attribute.hpp"
#include "core/text/own_text.hpp"
#include "core/text/percent.hpp"
#include "service/json.hpp"

namespace thresher {
namespace {

constexpr std::size_t kMostStyledBytes = 256 << 10;
constexpr std::size_t kMostKnownBytes = 4 << 20;
constexpr std::size_t kMostKnownTexts = 5000;

// In the order of `Attribution::Answer`.
constexpr std::array<std::string_view, 4> kAnswerNames{"candidate", "undecided", "none of them",
                                                       "too short to tell"};

Writer read_writer(const NamedPaths& known, const std::string& questioned) {
  Writer writer{.name = known.name};
  std::size_t bytes = 0;
  Inputs inputs;
  inputs.for_each(known.paths, [&](MailItem& item) -> Finish {
    return [&, text = own_text(parse_message(item.bytes).text, kMostStyledBytes)]() mutable {
      // The message in question is often filed with the known mail, where it would match itself.
      if (text == questioned || bytes >= kMostKnownBytes || writer.texts.size() == kMostKnownTexts) return;
      bytes += text.size();
      writer.texts.push_back(std::move(text));
    };
  });
  inputs.report();
  return writer;
}

Json json_of_attribution(const Attribution& result) {
  const bool is_named = result.answer == Attribution::Answer::candidate;
  Json json;
  json["answer"] = kAnswerNames.at(static_cast<std::size_t>(result.answer));
  json["author"] = is_named ? Json(result.ranking[0].name) : Json();
  json["words"] = result.words;
  json["candidates"] = Json::array();
  for (const auto& [name, known_words, probability] : result.ranking) {
    json["candidates"].push_back(
        {{"name", name}, {"probability", probability}, {"known_words", known_words}});
  }
  json["someone_else"] = result.ranking.empty() ? Json() : Json(result.someone_else);
  json["rival"] = result.rival.empty() ? Json() : Json(result.rival);
  json["markers"] = Json::array();
  for (const auto& [name, weight, in_text, in_best, in_rival] : result.markers) {
    json["markers"].push_back(
        {{"marker", name}, {"weight", weight}, {"message", in_text}, {"best", in_best}, {"rival", in_rival}});
  }
  return json;
}

void print_attribution(const Attribution& result) {
  using enum Attribution::Answer;
  if (result.answer == too_short) {
    return print_line("Too short to tell: the sender wrote {}, and it takes {}.",
                      counted(result.words, "word"), kFewestQuestionedWords);
  }
  const std::string& best = result.ranking[0].name;
  const std::string rival = result.rival.empty() ? "someone else" : result.rival;
  const std::string answer = result.answer == candidate   ? "Reads like " + best
                             : result.answer == undecided ? "Undecided"
                                                          : "None of them";
  print_line("{}, on {}.", answer, counted(result.words, "word"));
  for (const auto& [name, known_words, probability] : result.ranking) {
    print_line("  {:>4}  {}, known from {}", format_percent(probability), name, counted(known_words, "word"));
  }
  print_line("  {:>4}  someone else", format_percent(result.someone_else));
  print_line("");
  print_line("{:26} {:>8} {:>12} {:>12}  speaks for", "Markers (words: per 1,000)", "message", best, rival);
  for (const auto& [name, weight, in_text, in_best, in_rival] : result.markers) {
    print_line("  {:24} {:8.1f} {:12.1f} {:12.1f}  {}", name, in_text, in_best, in_rival,
               weight > 0 ? best : rival);
  }
}

void run_author(const Invocation& invocation) {
  const auto known = named_paths(invocation, "--known");
  const std::string text = own_text(only_message(*invocation.value("PATH")).text, kMostStyledBytes);
  std::vector<Writer> writers;
  writers.reserve(known.size());
  for (const NamedPaths& one : known) writers.push_back(read_writer(one, text));
  const Attribution result = attribute(text, writers);
  invocation.has("--json") ? print_json(json_of_attribution(result)) : print_attribution(result);
}

}  // namespace

Command author_command() {
  using enum Option::Takes;
  return {
      .name = "author",
      .summary = "Compare a message's writing style with people's known mail",
      .details =
          "Ranks the candidates by their use of function words and the richness of their vocabulary, leaving "
          "out quotes and signatures. It can answer \"none of them\", \"undecided\" or \"too short to "
          "tell\". "
          "It only reports, and needs no database. Style is a hint, never proof.",
      .options = {{"PATH", "", one, "The message in question", true},
                  {"--known", "NAME=PATH", many,
                   "Mail or text that NAME wrote; further paths may follow each", true},
                  kJsonOption},
      .examples = {{"author urgent.eml --known Boss=boss.mbox Pat=pat.mbox",
                    "Ask whether it reads like the boss."}},
      .run = run_author};
}

}  // namespace thresher
