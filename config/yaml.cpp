#include "config/yaml.hpp"

#include <yaml-cpp/eventhandler.h>

#include <sstream>
#include <utility>

#include "core/text/lines.hpp"

namespace thresher {
namespace {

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

std::vector<YAML::Node> yaml_documents(const std::string& text) {
  // yaml-cpp would take such a file for one line, and ignore all of it after a comment.
  if (has_bare_cr_line_ends(text))
    throw YAML::ParserException(YAML::Mark(), "lines end in CR alone; save the file with LF or CRLF");
  std::istringstream input(text);
  YAML::Parser parser(input);
  for (ProgressCheck check; parser.HandleNextDocument(check);) {
  }
  return YAML::LoadAll(text);
}

}  // namespace thresher
