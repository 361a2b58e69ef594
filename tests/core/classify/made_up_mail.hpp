#pragma once

#include <random>
#include <string>

#include "core/features/extract.hpp"
#include "tests/support/memory_model.hpp"

namespace thresher {

/// Writes messages of made-up words: half common to all mail, half from the vocabulary of a topic.
class MadeUpMail {
 public:
  std::string text(const std::string& topic, int words = 80) {
    std::string written;
    for (int i = 0; i < words; ++i) {
      // Drawn apart, since compilers differ in the order in which they evaluate operands.
      const std::string number = std::to_string(random_() % 150);
      written += random_() % 2 == 0 ? topic : "common";
      written += number + " ";
    }
    return written;
  }

  Features features(const std::string& body, std::string sender = {}) {
    if (sender.empty()) sender = std::to_string(random_()) + "@example.test";
    return extract_features(parse_message("From: " + sender + "\n\n" + body), {.key = HashKey{7}}).features;
  }

  Features fresh(Label label) { return features(text(std::string(name_of(label)))); }

  std::vector<Lesson> lessons(Label label, int count, const std::string& user = {}) {
    std::vector<Lesson> made(count);
    for (Lesson& lesson : made) lesson = {.user = user, .label = label, .features = fresh(label)};
    return made;
  }

  MemoryModel trained(int spam = 60, int ham = 60) {
    MemoryModel model;
    model.teach(lessons(Label::spam, spam));
    model.teach(lessons(Label::ham, ham));
    return model;
  }

 private:
  std::mt19937 random_{1};
};

}  // namespace thresher
