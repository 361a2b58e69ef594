#pragma once

#include <algorithm>
#include <array>
#include <random>
#include <set>
#include <vector>

#include "core/classify/judge.hpp"
#include "core/classify/learner.hpp"

namespace thresher {

/// A model and its lessons without a database.
class MemoryModel final : public LessonPool {
 public:
  void teach(std::vector<Example> added) {
    const Summary before = summary;
    apply(learn(table, summary, added, {}, *this));
    for (Example& lesson : added) lessons(lesson.label).push_back(std::move(lesson));
    if (!is_audit_due(before, summary)) return;
    auto& spam = lessons(Label::spam);
    const auto claims =
        std::ranges::stable_partition(spam, [](const Example& lesson) { return lesson.user.empty(); });
    apply(audit(table, summary, {claims.begin(), claims.end()}));
  }

  /// Unlearns the lessons that pass `test`.
  template <class Test>
  void forget(Test test) {
    std::vector<Example> removed;
    for (auto& kept : lessons_) {
      std::ranges::copy_if(kept, std::back_inserter(removed), test);
      std::erase_if(kept, test);
    }
    apply(learn(table, summary, {}, removed, *this));
  }

  Judgement judged(const Features& features, const std::vector<std::string>& users = {},
                   const JudgeOptions& options = {}) const {
    return judge(table, summary, features, users, options);
  }

  std::vector<Example> sample(Label label, std::size_t count, std::uint64_t seed) override {
    const auto& all = lessons(label);
    std::mt19937_64 random(seed);
    std::set<std::size_t> chosen;
    while (chosen.size() < std::min(count, all.size())) chosen.insert(random() % all.size());
    std::vector<Example> drawn;
    drawn.reserve(chosen.size());
    for (const std::size_t index : chosen) drawn.push_back(all[index]);
    return drawn;
  }

  std::vector<Example>& lessons(Label label) { return lessons_.at(static_cast<std::size_t>(label)); }

  FeatureTable table{kBits};
  Summary summary;

 private:
  static constexpr unsigned kBits = 13;

  void apply(const ModelChange& change) {
    table.put(change.changes.entries);
    summary = change.summary;
  }

  std::array<std::vector<Example>, 2> lessons_;
};

}  // namespace thresher
