#include "service/feedback/recognise.hpp"

#include <algorithm>

namespace thresher {
namespace {

bool may_teach(const Change& change) {
  return change.treatment == Treatment::may_teach;
}

std::vector<Change*> arrivals_in(FolderDiff& folder) {
  const std::vector<CopyId> returns = ids_of(folder.returns);
  std::vector<Change*> arrivals;
  for (Change& change : folder.changes) {
    if (change.is_new && !std::ranges::binary_search(returns, change.id)) arrivals.push_back(&change);
  }
  return arrivals;
}

// An arrival and a departure are the same message if their keys are equal. `keys` holds those of the
// arrivals.
template <class Key>
void pair_with_departures(FolderDiff& folder, std::span<Change* const> arrivals, const std::vector<Key>& keys,
                          Key MessageCopy::*key_of_departure) {
  std::multimap<std::pair<Key, bool>, MessageCopy> departures;
  for (const MessageCopy& message : folder.departures) {
    departures.insert({{message.*key_of_departure, message.flags.discarded}, message});
  }
  for (std::size_t i = 0; i < arrivals.size(); ++i) {
    if (keys[i] == Key{}) continue;
    if (const auto old = departures.extract({keys[i], arrivals[i]->message.flags.discarded})) {
      arrivals[i]->treatment = Treatment::record_only;
      arrivals[i]->replaces = old.mapped().id;
    }
  }
  folder.departures.clear();
  for (const auto& [key, message] : departures) folder.departures.push_back(message);
}

void recognise_by_delivery_time(FolderDiff& trash, Removals& removals) {
  const std::vector<Change*> arrivals = arrivals_in(trash);
  std::vector<std::optional<Time>> times;
  for (const Change* change : arrivals) {
    times.push_back(change->message.arrival);
    removals.add(trash.record.role, {.flags = change->message.flags, .arrival = times.back()});
  }
  pair_with_departures(trash, arrivals, times, &MessageCopy::arrival);
}

void recognise_by_headers(FolderDiff& folder, Removals& removals, const ReadDeliveryIds& read_ids) {
  std::vector<Change*> arrivals = arrivals_in(folder);
  std::erase_if(arrivals, [](const Change* change) { return !may_teach(*change); });
  if (arrivals.empty()) return;
  std::vector<const ListedMessage*> messages(arrivals.size());
  std::ranges::transform(arrivals, messages.begin(), [](const Change* change) { return &change->message; });
  const std::vector<DeliveryId> deliveries = read_ids(folder.folder, messages);
  for (std::size_t i = 0; i < arrivals.size() && !folder.is_replaced; ++i) {
    removals.add(folder.record.role, {.flags = messages[i]->flags, .delivery = deliveries[i]});
  }
  pair_with_departures(folder, arrivals, deliveries, &MessageCopy::delivery);
}

// Whether mail was removed from Junk and may have arrived elsewhere, or the other way round.
bool may_have_crossed(const MailboxDiff& diff, bool from_junk) {
  const auto removed = from_junk ? diff.removals.from_junk() : diff.removals.from_other_folders();
  return !removed.empty() && std::ranges::any_of(diff.folders, [&](const FolderDiff& folder) {
    return (folder.record.role == FolderRole::junk) != from_junk &&
           std::ranges::any_of(folder.changes, may_teach);
  });
}

struct OldArrival {
  FolderId folder{};
  Change* change = nullptr;
};

// Arrivals that the import would have taken if it had had room, by their time of delivery.
using OldArrivals = std::multimap<Time, OldArrival>;

void mark_beyond_import(Transaction& transaction, const FolderRecord& folder, const OldArrivals& arrivals) {
  std::set<Time> times;
  for (const MessageCopy& message :
       unopened_in_folder(transaction, folder.id, arrivals.begin()->first, arrivals.rbegin()->first)) {
    if (message.arrival && !message.kept_since &&
        is_worth_importing(folder.role, message.flags, true, false)) {
      times.insert(*message.arrival);
    }
  }
  for (const Time time : times) {
    for (auto [at, end] = arrivals.equal_range(time); at != end; ++at) {
      at->second.change->may_be_beyond_import = true;
      at->second.change->may_be_unmoved |= at->second.folder == folder.id;
    }
  }
}

void mark_from_unopened(Transaction& transaction, FolderId folder, const OldArrivals& in_junk) {
  std::set<std::optional<Time>> times;
  for (const MessageCopy& message :
       unopened_in_folder(transaction, folder, in_junk.begin()->first, in_junk.rbegin()->first)) {
    times.insert(message.arrival);
  }
  for (const auto& [time, arrival] : in_junk) arrival.change->may_be_from_unopened |= times.contains(time);
}

}  // namespace

void recognise_renumbered(MailboxDiff& diff, const ReadDeliveryIds& read_ids) {
  const bool from_junk = may_have_crossed(diff, true);
  const bool into_junk = may_have_crossed(diff, false);
  const auto was_opened = [](const MessageCopy& message) { return message.delivery != DeliveryId::none; };
  for (FolderDiff& folder : diff.folders) {
    if (folder.record.role == FolderRole::neutral) {
      recognise_by_delivery_time(folder, diff.removals);
    } else if (std::ranges::any_of(folder.departures, was_opened) ||
               (folder.record.role == FolderRole::junk ? from_junk : into_junk)) {
      recognise_by_headers(folder, diff.removals, read_ids);
    }
  }
}

void recognise_beyond_import(Store& store, MailboxDiff& diff, Duration kept_for, Time time) {
  std::map<FolderRole, OldArrivals> arrivals;
  for (FolderDiff& folder : diff.folders) {
    const FolderRole role = folder.record.role;
    for (Change& change : folder.changes) {
      const ListedMessage& message = change.message;
      if (!change.is_new || !may_teach(change) ||
          !is_worth_importing(role, message.flags, is_kept_long(message.arrival, kept_for, time), false)) {
        continue;
      }
      arrivals[role].insert({message.arrival.value_or(time), {folder.record.id, &change}});
    }
  }
  if (arrivals.empty()) return;
  auto transaction = store.read();
  for (const FolderDiff& folder : diff.folders) {
    const auto found = arrivals.find(folder.record.role);
    if (found != arrivals.end()) mark_beyond_import(transaction, folder.record, found->second);
    if (folder.record.role == FolderRole::ordinary && arrivals.contains(FolderRole::junk))
      mark_from_unopened(transaction, folder.record.id, arrivals.at(FolderRole::junk));
  }
}

}  // namespace thresher
