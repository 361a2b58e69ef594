#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/classify/verdict.hpp"
#include "core/features/features.hpp"
#include "core/mail/digest.hpp"
#include "core/stamp.hpp"
#include "core/time.hpp"

namespace thresher {

/// What somebody did to give a lesson. The values are stored.
enum class Act {
  junked,   ///< They called the message spam.
  rescued,  ///< They called it good.
  kept,     ///< They only read it and let it lie.
  left,     ///< They only let it lie in Junk, where another filter had put it.
};

/// How much attention a message had when it became a lesson. The values are stored.
enum class Manner {
  singly,   ///< Somebody decided on this message.
  kept,     ///< Nobody decided: it is ham because it was read and kept.
  in_bulk,  ///< One decision covered many messages, as when a whole folder is moved.
  left,     ///< Nobody decided: it is spam because another filter put it into Junk, and it stayed there.
};

/// What a lesson does for the model that all users share. The values are stored.
enum class Standing {
  waiting,    ///< It is stored, and the next rebuild of the model learns it.
  shared,     ///< Its features are counted, and it trains the perceptron.
  copy,       ///< It trains the perceptron, but another lesson with the same text is the one counted.
  set_aside,  ///< It is probably wrong, so it counts for its own user alone.
};

/// What the learner made of a lesson.
struct Appraisal {
  Standing standing = Standing::waiting;
  int doubt = 0;  ///< The chance that its label is wrong, in percent.

  bool teaches_everybody() const { return standing == Standing::shared || standing == Standing::copy; }
  bool operator==(const Appraisal&) const = default;
};

inline int in_percent(double chance) {
  return static_cast<int>(std::lround(100 * chance));
}

/// Lessons are numbered in the order in which they were given. A relabelled one gets a new number.
using LessonNumber = std::int64_t;

/// One user's label for one message.
struct Lesson {
  Digest digest{};
  std::string user;  ///< Canonical. Empty for the admin.
  Label label = Label::ham;
  Manner manner = Manner::singly;
  Time time;
  Features features;
  Appraisal appraisal;
  LessonNumber number = 0;  ///< Zero until it is stored.
  /// The forward or wrapper that the message came in. The user's lesson about that, which an earlier release
  /// may have learnt, gives way to this one. It is not stored.
  std::optional<Digest> wrapper;
  std::optional<Stamp> stamp;  ///< Names the scan that the lesson may correct. It is not stored.

  Act act() const {
    if (label == Label::spam) return manner == Manner::left ? Act::left : Act::junked;
    return manner == Manner::kept ? Act::kept : Act::rescued;
  }
};

/// Whether the act is an express decision about a message.
constexpr bool is_decision(Act act) {
  return act == Act::junked || act == Act::rescued;
}

constexpr std::string_view name_of(Act act) {
  if (act == Act::junked) return "junked";
  if (act == Act::left) return "left";
  return act == Act::rescued ? "rescued" : "kept";
}

/// What goes when a lesson goes. A pruned lesson was not wrong, so what it has taught the weights stays.
enum class Unlearning { counts, counts_and_weights };

/// Takes a lesson off the `count` of its label, and takes its share off a `weight` that leans its way.
inline void take_off_lesson(Label label, Unlearning unlearning, std::uint32_t& count, float& weight) {
  if (count == 0) return;  // Only in a damaged model, which `check` reports.
  if (unlearning == Unlearning::counts_and_weights && weight * sign_of(label) > 0)
    weight -= weight / static_cast<float>(count);
  --count;
}

}  // namespace thresher
