#pragma once

#include <array>
#include <filesystem>
#include <fstream>
#include <vector>

#include "core/classify/verdict.hpp"
#include "core/mail/message.hpp"
#include "mailbox/reader.hpp"

namespace thresher {

struct LabelledMail {
  Label label;
  Message message;
};

/// `index` has a line "spam PATH" or "ham PATH" for each message, oldest first.
inline std::vector<LabelledMail> read_corpus(const std::filesystem::path& index) {
  std::vector<LabelledMail> corpus;
  std::ifstream lines(index);
  for (std::string label, path; lines >> label >> path;) {
    read_mail(std::array{(index.parent_path() / path).string()}, [&](const MailItem& item) {
      corpus.push_back({label == "spam" ? Label::spam : Label::ham, parse_message(item.bytes)});
    });
  }
  return corpus;
}

}  // namespace thresher
