#pragma once

#include <deque>
#include <random>
#include <span>
#include <utility>

#include "core/evaluation/measures.hpp"
#include "tests/support/memory_model.hpp"

namespace thresher {

/// A message of a corpus, as the admin would teach it.
struct SiteMail {
  Lesson lesson;
  bool is_from_list = false;
};

/// The sites of bench/live_site.py, with the learner in memory in place of the daemon and its Maildirs.
class SimulatedSite {
 public:
  enum class Start { empty, inbox, junk, careless };

  struct Result {
    std::size_t lost = 0;
    std::vector<Outcome> late;  ///< From the fifteenth day on.
  };

  SimulatedSite(const Tuning& tuning, Start start, unsigned seed)
      : model_(tuning), start_(start), random_(seed) {}

  Result live(std::span<const SiteMail> corpus) {
    for (const SiteMail& old : corpus.first(start_ == Start::empty ? 0 : kOldMail)) {
      const bool is_spam = old.lesson.label == Label::spam;
      if (!is_spam || start_ != Start::inbox) file(deliver(old), is_spam ? Act::junked : Act::kept);
    }
    for (std::size_t at = kOldMail; at < corpus.size(); at += kMailPerDay, ++day_) {
      for (Delivered& mail : mailboxes_) {
        if (mail.folder == Folder::inbox && mail.kept_from == day_) file(mail, Act::kept);
      }
      model_.teach(std::exchange(lessons_, {}));
      for (const SiteMail& mail : corpus.subspan(at, std::min(kMailPerDay, corpus.size() - at)))
        receive(mail);
      if (start_ == Start::careless && day_ == 9) move_all(4, Folder::junk, Folder::archive);
      if (start_ == Start::careless && day_ == 19) {
        move_all(5, Folder::inbox, Folder::junk);
        move_all(5, Folder::junk, Folder::inbox);
      }
      model_.teach(std::exchange(lessons_, {}));
    }
    return result_;
  }

 private:
  static constexpr std::size_t kOldMail = 1000;
  static constexpr std::size_t kMailPerDay = 100;
  static constexpr unsigned kUsers = 10;
  static constexpr unsigned kFirstBystander = 6;

  enum class Folder { inbox, junk, archive, deleted };
  struct Delivered {
    const SiteMail* mail = nullptr;
    unsigned user = 0;
    Folder folder = Folder::inbox;
    int kept_from = -1;  ///< The day on which it will count as kept.
  };

  // A good sender keeps writing to the same user.
  Delivered& deliver(const SiteMail& mail) {
    const bool is_ham = mail.lesson.label == Label::ham;
    return mailboxes_.emplace_back(
        Delivered{&mail, static_cast<unsigned>((is_ham ? mail.lesson.features.sender : random_()) % kUsers)});
  }

  void file(Delivered& delivered, Act act) {
    Lesson& lesson = lessons_.emplace_back(delivered.mail->lesson);
    lesson.user = std::to_string(delivered.user);
    lesson.label = act == Act::junked ? Label::spam : Label::ham;
    if (act == Act::kept) lesson.manner = Manner::kept;
    delivered.folder = act == Act::junked ? Folder::junk : Folder::inbox;
    delivered.kept_from = -1;
  }

  void receive(const SiteMail& mail) {
    Delivered& delivered = deliver(mail);
    const Judgement judgement = model_.judged(mail.lesson.features, {std::to_string(delivered.user)});
    const bool is_spam = mail.lesson.label == Label::spam;
    const bool is_marked = judgement.verdict == Verdict::spam;
    const bool careless = start_ == Start::careless;
    if (!careless || delivered.user >= kFirstBystander) {
      result_.lost += is_marked && !is_spam ? 1 : 0;
      if (day_ >= 14) result_.late.push_back({mail.lesson.label, judgement.verdict, judgement.score});
    }

    const double luck = std::uniform_real_distribution()(random_);
    const bool keeps_all = careless && delivered.user < 3;
    const bool hates_it = careless && delivered.user == 3 && mail.is_from_list;
    if (is_marked) {
      delivered.folder = Folder::junk;
      if (!is_spam && luck < 0.8) file(delivered, Act::rescued);
    } else if (hates_it || (!keeps_all && is_spam && luck < 0.5)) {
      file(delivered, Act::junked);
    } else if (keeps_all || luck < (is_spam ? 0.55 : 0.9)) {
      delivered.kept_from = day_ + 8;
    } else {
      delivered.folder = Folder::deleted;
    }
  }

  void move_all(unsigned user, Folder from, Folder to) {
    model_.teach(std::exchange(lessons_, {}));
    for (Delivered& mail : mailboxes_) {
      if (mail.user != user || mail.folder != from) continue;
      file(mail, to == Folder::junk ? Act::junked : Act::rescued);
      mail.folder = to;
    }
  }

  MemoryModel model_;
  Start start_;
  std::mt19937 random_;
  int day_ = 0;
  std::deque<Delivered> mailboxes_;
  std::vector<Lesson> lessons_;
  Result result_;
};

}  // namespace thresher
