#include "config/yaml.hpp"

#include <yaml-cpp/eventhandler.h>

#include <sstream>
#include <utility>

namespace thresher {
namespace {

constexpr std::string_view kNoBreakSpace = "\xC2\xA0";

// Between two words it may be part of a folder's name.
bool joins_words(std::string_view before, std::string_view after) {
  constexpr std::string_view kSyntax = " \t\r\n:-,#[]{}";
  return !before.empty() && !after.empty() && kSyntax.find(before.back()) == std::string_view::npos &&
         kSyntax.find(after.front()) == std::string_view::npos && !after.starts_with(kNoBreakSpace);
}

// yaml-cpp ends no line at a bare CR, so a comment would swallow the rest of the file. And text that is
// copied from a web page has no-break spaces where YAML wants spaces.
std::string with_plain_white_space(std::string_view yaml) {
  if (yaml.find('\0') != std::string_view::npos) return std::string(yaml);  // UTF-16, which yaml-cpp decodes.
  std::string plain;
  while (!yaml.empty()) {
    if (yaml.starts_with(kNoBreakSpace) && !joins_words(plain, yaml.substr(kNoBreakSpace.size()))) {
      plain += ' ';
      yaml.remove_prefix(kNoBreakSpace.size());
    } else {
      plain += yaml.front() == '\r' && !yaml.starts_with("\r\n") ? '\n' : yaml.front();
      yaml.remove_prefix(1);
    }
  }
  return plain;
}

// At a stray comma, yaml-cpp finds one empty document after another until memory runs out.
class ProgressCheck final : public YAML::EventHandler {
 public:
  void OnDocumentStart(const YAML::Mark& mark) override {
    if (std::exchange(last_start_, mark.pos) == mark.pos)
      throw YAML::ParserException(mark, "a stray comma or sign");
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark&, YAML::anchor_t) override {}
  void OnAlias(const YAML::Mark&, YAML::anchor_t) override {}
  void OnScalar(const YAML::Mark&, const std::string&, YAML::anchor_t, const std::string&) override {}
  void OnSequenceStart(const YAML::Mark&, const std::string&, YAML::anchor_t,
                       YAML::EmitterStyle::value) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(const YAML::Mark&, const std::string&, YAML::anchor_t, YAML::EmitterStyle::value) override {
  }
  void OnMapEnd() override {}

 private:
  int last_start_ = -1;
};

}  // namespace

std::vector<YAML::Node> yaml_documents(std::string_view text) {
  const std::string plain = with_plain_white_space(text);
  std::istringstream input(plain);
  YAML::Parser parser(input);
  for (ProgressCheck check; parser.HandleNextDocument(check);) {
  }
  return YAML::LoadAll(plain);
}

}  // namespace thresher
