#include "service/feedback/mailbox_sync.hpp"

#include <algorithm>

#include "service/feedback/renamed_user.hpp"
#include "service/learning/learn.hpp"
#include "storage/tables/model.hpp"
#include "storage/tables/owners.hpp"

namespace thresher {
namespace {

constexpr std::size_t kMessagesPerStep = 1024;
constexpr std::size_t kRecordsPerStep = 8192;

std::size_t import_share(std::int64_t total, std::size_t mailboxes) {
  constexpr std::size_t kOneOfEachLabel = 2;
  return total == 0 ? 0 : std::max(total / mailboxes, kOneOfEachLabel);
}

// A message that lies both in Junk and elsewhere is to be spam, so Junk comes first in the import and last
// afterwards. A copy there that is flagged as deleted comes first: a rescue by COPY leaves one behind.
std::pair<Change::Treatment, int> turn_of(const Change& change, FolderRole role) {
  enum { kEarly, kUsual, kLate, kDiscardOpened, kDiscardNoted };
  // Like a departure, it is what shows a move.
  if (change.discards) {
    return {Change::Treatment::observe,
            change.treatment == Change::Treatment::note ? kDiscardNoted : kDiscardOpened};
  }
  if (role != FolderRole::junk) return {change.treatment, kUsual};
  const bool is_late = change.treatment == Change::Treatment::observe && !change.message.flags.discarded;
  return {change.treatment, is_late ? kLate : kEarly};
}

}  // namespace

/// A message, read and taken apart outside the transaction that learns it.
struct MailboxSync::Prepared {
  Wish wish;
  std::optional<PendingLesson> lesson;
  std::optional<CategoryLesson> category;
};

MailboxSync::MailboxSync(FeedbackWriter& writer, Mailbox& mailbox, const MailboxName& name,
                         std::size_t mailboxes, Time time, const Owners& present)
    : writer_(writer),
      mailbox_(mailbox),
      name_(name),
      time_(time),
      diff_(diff_mailbox(writer.store(), mailbox, name, std::bind_front(&MailboxSync::identify, this),
                         writer.settings().feedback,
                         import_share(writer.settings().feedback.import, mailboxes), time)) {
  for (const std::string& former :
       former_names(writer.store(), diff_, name, present, std::bind_front(&MailboxSync::identify, this))) {
    hand_over_lessons(writer, former, name.user);
  }
  add_tasks();
}

std::vector<DeliveryId> MailboxSync::identify(const Folder& folder,
                                              std::span<const ListedMessage* const> messages) {
  const HashKey key = hash_key(writer_.store());
  std::vector<DeliveryId> deliveries(messages.size(), DeliveryId::none);
  mailbox_.read(folder, messages, Mailbox::Extent::headers, [&](std::size_t index, std::string_view bytes) {
    writer_.check_stop();
    if (!bytes.empty()) deliveries[index] = delivery_id(delivery_of(parse_headers(bytes), key), id_of(name_));
  });
  return deliveries;
}

void MailboxSync::add_tasks() {
  std::vector<Task> changes;
  // They come last: a sync that is cut short leaves the next one what it needs to recognise a move.
  std::vector<Task> gone;
  for (FolderDiff& folder : diff_.folders) {
    if (!folder.returns.empty()) tasks_.push_back({.folder = &folder, .departures = folder.returns});
    for (const auto part : in_parts<const MessageCopy>(folder.departures, kRecordsPerStep)) {
      gone.push_back({.folder = &folder, .departures = part});
    }
    const auto turn = [&](const Change& change) { return turn_of(change, folder.record.role); };
    std::ranges::sort(folder.changes, {}, [&](const Change& change) {
      return std::pair(turn(change), -seconds_of(change.message.arrival.value_or(Time())));
    });
    for (std::span<const Change> rest = folder.changes; !rest.empty();) {
      const auto end = std::ranges::upper_bound(rest, turn(rest.front()), {}, turn);
      const std::size_t size =
          rest.front().treatment == Change::Treatment::note ? kRecordsPerStep : kMessagesPerStep;
      for (const auto part : in_parts<const Change>({rest.begin(), end}, size)) {
        changes.push_back({.folder = &folder, .changes = part});
      }
      rest = {end, rest.end()};
    }
  }
  std::ranges::stable_sort(
      changes, {}, [](const Task& task) { return turn_of(task.changes.front(), task.folder->record.role); });
  tasks_.insert(tasks_.end(), changes.begin(), changes.end());
  tasks_.insert(tasks_.end(), gone.begin(), gone.end());
}

bool MailboxSync::step() {
  writer_.check_stop();
  if (!tasks_.empty()) {
    const Task task = tasks_.front();
    tasks_.pop_front();
    task.changes.empty() ? record_departures(task) : record_changes(task);
  }
  if (tasks_.empty()) finish();
  return !tasks_.empty();
}

// A folder that has lost its name stays on record while one that may be its new name is unsettled.
bool MailboxSync::must_keep(const FolderDiff& folder) const {
  return (folder.is_gone || folder.is_replaced) && has_unsettled_new_folder_;
}

void MailboxSync::unsettle(const FolderDiff& folder) {
  unsettled_.insert(folder.record.id);
  has_unsettled_new_folder_ |= folder.is_new;
}

void MailboxSync::record_departures(const Task& task) {
  if (must_keep(*task.folder)) return;
  auto transaction = writer_.store().write();
  // Mail that went with its folder must not pass for the first half of a move.
  const bool is_given_up = !task.folder->is_gone && !task.folder->is_replaced;
  delete_copies(transaction, task.folder->record.id, ids_of(task.departures),
                is_given_up ? time_ : time_ - kLongestMove);
  transaction.commit();
}

void MailboxSync::read(const Task& task, std::span<const ListedMessage* const> messages,
                       Mailbox::Extent extent, const Mailbox::Take& take) {
  const auto take_unless_stopping = [&](std::size_t index, std::string_view bytes) {
    writer_.check_stop();
    take(index, bytes);
  };
  if (!messages.empty() && !mailbox_.read(task.folder->folder, messages, extent, take_unless_stopping)) {
    unsettle(*task.folder);
  }
}

std::vector<Observation> MailboxSync::observe(const Task& task, HashKey key) {
  std::vector<Observation> observations;
  std::vector<const ListedMessage*> messages;
  for (const Change& change : task.changes) {
    if (change.treatment == Change::Treatment::note) {
      observations.push_back({&change});
    } else {
      messages.push_back(&change.message);
    }
  }
  read(task, messages, Mailbox::Extent::headers, [&](std::size_t index, std::string_view bytes) {
    observations.push_back({&task.changes[index]});
    if (!bytes.empty()) observations.back().delivery = delivery_of(parse_headers(bytes), key);
  });
  return observations;
}

std::map<const Change*, MailboxSync::Prepared> MailboxSync::prepare(const Task& task,
                                                                    std::span<const Wish> wishes,
                                                                    HashKey key) {
  std::vector<const ListedMessage*> messages;
  for (const Wish& wish : wishes) messages.push_back(&wish.change->message);
  std::map<const Change*, Prepared> prepared;
  read(task, messages, Mailbox::Extent::all, [&](std::size_t index, std::string_view bytes) {
    const Wish& wish = wishes[index];
    Prepared& result = prepared[wish.change] = {wish};
    if (bytes.empty()) return;
    const TokenizedMessage reading = read_message(bytes, key, writer_.settings());
    if (wish.teaches_category) {
      result.category = category_lesson_from(reading.message, key, task.folder->category, name_.user, time_);
    }
    if (wish.label) {
      result.lesson = {lesson_from(reading, key, *wish.label, name_.user, time_), wish.presumed,
                       delivery_of(reading.message, key).scan};
    }
  });
  return prepared;
}

Decision MailboxSync::decide(Transaction& transaction, const Task& task,
                             std::span<const Observation> observations) const {
  return decide_changes(transaction, name_, diff_, *task.folder, observations, writer_.settings().feedback,
                        time_);
}

// Decides twice: first to know which messages to read, and then, holding the database, for good.
void MailboxSync::record_changes(const Task& task) {
  Store& store = writer_.store();
  const HashKey key = hash_key(store);
  std::vector<Observation> observations = observe(task, key);
  const std::vector<Wish> expected = [&] {
    auto transaction = store.read();
    return decide(transaction, task, observations).wishes;
  }();
  auto prepared = prepare(task, expected, key);
  for (const Wish& wish : expected) {
    if (prepared.contains(wish.change)) continue;
    std::erase_if(observations, [&](const Observation& vanished) { return vanished.change == wish.change; });
  }
  if (observations.empty()) return;

  auto transaction = store.write();
  Decision decision = decide(transaction, task, observations);
  std::vector<PendingLesson> lessons;
  std::vector<CategoryLesson> categories;
  for (const Wish& wish : decision.wishes) {
    const auto found = prepared.find(wish.change);
    if (found == prepared.end() || found->second.wish != wish) {
      // Another node has seen something later than we have.
      unsettle(*task.folder);
      return;
    }
    if (found->second.lesson) lessons.push_back(std::move(*found->second.lesson));
    if (found->second.category) categories.push_back(std::move(*found->second.category));
  }
  delete_replaced(transaction, task.folder->record.id, decision.replaced);
  save_copies(transaction, task.folder->record.id, decision.seen);
  save_messages(transaction, decision.messages);
  writer_.commit(transaction, key, std::move(lessons), std::move(categories));
  diff_.newcomers.merge(decision.newcomers);
  if (std::ranges::any_of(decision.seen, [](const MessageCopy& seen) { return seen.copied.has_value(); })) {
    task.folder->record.stamp = kListAgain;
    task.folder->needs_saving = true;
  }
}

void MailboxSync::finish() {
  std::erase_if(diff_.folders, [this](const FolderDiff& folder) {
    return !folder.needs_saving || unsettled_.contains(folder.record.id) || must_keep(folder);
  });
  Store& store = writer_.store();
  auto transaction = diff_.folders.empty() ? store.read() : store.write();
  for (FolderDiff& folder : diff_.folders) {
    folder.record.importing &= !folder.was_listed_whole;
    if (folder.is_gone) {
      delete_folder(transaction, folder.record.id);
    } else {
      save_folder(transaction, id_of(name_), folder.record, folder.was_listed_whole);
    }
  }
  if (!diff_.folders.empty()) note_owner(transaction, name_.user, time_);
  for (const FolderRecord& folder : folders_of_mailbox(transaction, id_of(name_))) {
    if (const auto due = due_time(folder, writer_.settings().feedback))
      next_due_ = std::min(*due, next_due_.value_or(*due));
  }
  transaction.commit();
}

}  // namespace thresher
