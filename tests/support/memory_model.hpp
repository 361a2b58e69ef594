#pragma once

#include <algorithm>
#include <bit>
#include <map>
#include <vector>

#include "core/classify/judge.hpp"
#include "core/classify/rebuild.hpp"
#include "core/classify/reliability.hpp"

namespace thresher {

/// A model and its lessons without a database. Like the stored one, it is rebuilt whenever that is due.
class MemoryModel {
 public:
  explicit MemoryModel(const Tuning& tuning = kTuning)
      : summary(Rebuild(in_sequence, tuning).summary()), tuning_(tuning) {}

  /// A lesson without a digest is about a new message. One about a known message replaces its user's last.
  void teach(std::vector<Lesson> added) {
    std::vector<Lesson> replaced;
    for (Lesson& lesson : added) {
      lesson.number = ++last_number_;
      if (lesson.digest == Digest{}) lesson.digest = digest_for(lesson.number);
      if (auto old = lessons.extract({lesson.digest, lesson.user}))
        replaced.push_back(std::move(old.mapped()));
    }
    mark_bulk_decisions(added, tuning_);
    change(std::move(added), replaced);
  }

  /// Unlearns the lessons that pass `test`.
  void forget(const auto& test) {
    std::vector<Lesson> removed;
    std::erase_if(lessons, [&](const auto& pair) {
      const bool goes = test(pair.second);
      if (goes) removed.push_back(pair.second);
      return goes;
    });
    change({}, removed);
  }

  void rebuild() {
    std::vector<Lesson> all;
    all.reserve(lessons.size());
    for (auto& [key, lesson] : lessons) all.push_back(std::move(lesson));
    Rebuild rebuilt(in_sequence, tuning_);
    rebuilt.add(all);
    rebuilt.settle();
    keep(std::move(all));
    table = rebuilt.table();
    summary = rebuilt.summary();
    records = rebuilt.track_records();
    senders = rebuilt.senders();
  }

  Judgement judged(const Features& features, const std::vector<std::string>& users = {},
                   const JudgeOptions& options = {}) const {
    return judge(Source(*this), features, users, options, tuning_);
  }

  /// Stands in for the digest of a message. Digests are in another order than their numbers.
  static Digest digest_for(std::uint64_t number) {
    constexpr std::uint64_t kOddMixer = 0x9E3779B97F4A7C15;
    return std::bit_cast<Digest>(std::array{std::rotl(number * kOddMixer, 8), ~number});
  }

  FeatureTable table;
  Summary summary;
  TrackRecords records;
  SenderRecords senders;
  std::map<std::pair<Digest, std::string>, Lesson> lessons;

 private:
  struct Source final : ModelSource {
    explicit Source(const MemoryModel& of) : model(of) {}
    std::vector<Entry> lookup(std::span<const FeatureId> ids) const override {
      return model.table.lookup(ids);
    }
    const Summary& summary() const override { return model.summary; }
    std::shared_ptr<const UserRecord> user_record(const std::string& user) const override {
      auto& record = model.users_[user];
      if (!record) record = std::make_shared<const UserRecord>(model.record_of(user));
      return record;
    }
    JunkedSender junked_sender(FeatureId sender) const override {
      return model.senders.junked.contains(sender) ? model.senders.junked.at(sender) : JunkedSender();
    }
    const MemoryModel& model;
  };

  UserRecord record_of(const std::string& user) const {
    UserRecord record;
    for (const auto& [key, lesson] : lessons) {
      if (lesson.user != user) continue;
      record.add_text(lesson.label, remembered_text(lesson));
      const auto sender = senders.of_users.find({user, lesson.features.sender});
      if (sender != senders.of_users.end()) record.senders[lesson.features.sender] = sender->second;
    }
    record.sort_texts();
    return record;
  }

  void change(std::vector<Lesson> added, std::span<const Lesson> removed) {
    if (with_lessons(summary, added, removed).is_rebuild_due(tuning_)) {
      keep(std::move(added));
      return rebuild();
    }
    ModelChange change =
        learn({table, summary, std::move(records), std::move(senders)}, added, removed, tuning_).change;
    keep(std::move(added));
    table.put(change.entries.records);
    summary = change.summary;
    records = std::move(change.track_records);
    senders = std::move(change.senders);
  }

  void keep(std::vector<Lesson> added) {
    users_.clear();
    for (Lesson& lesson : added) {
      Lesson& place = lessons[{lesson.digest, lesson.user}];
      place = std::move(lesson);
    }
  }

  Tuning tuning_;
  LessonNumber last_number_ = 0;
  mutable std::map<std::string, std::shared_ptr<const UserRecord>> users_;  ///< Since the last change.
};

}  // namespace thresher
