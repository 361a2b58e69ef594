#include "service/history/pull.hpp"

#include <map>

#include "core/feedback/pull_script.hpp"
#include "core/text/split.hpp"
#include "service/history/campaigns.hpp"
#include "storage/tables/owners.hpp"

namespace thresher {
namespace {

std::map<Digest, Owners> users_who_want(Transaction& transaction, std::span<const ScanRecord> scans) {
  std::set<Digest> digests;
  for (const ScanRecord& scan : scans) digests.insert(scan.digest);
  const auto keys = lessons_about(transaction, std::vector(digests.begin(), digests.end()));
  std::map<Digest, Owners> users;
  for (const auto part : in_parts<const LessonKey>(keys, kLessonsPerTransaction)) {
    for (const Lesson& lesson : find_lessons(transaction, part)) {
      if (lesson.label == Label::ham && !lesson.user.empty()) users[lesson.digest].insert(lesson.user);
    }
  }
  return users;
}

// Dovecot may list a user under another name than ours. So a message that somebody has called good mail is
// sought only among its other recipients.
std::vector<PullGroup> groups_to_pull(Store& store, std::span<const ScanRecord> scans) {
  auto transaction = store.read();
  auto wanting = users_who_want(transaction, scans);
  std::map<Owners, PullGroup> by_spared;
  for (const ScanRecord& scan : scans) {
    const Owners& spared = wanting[scan.digest];
    PullGroup& group = by_spared[spared];
    group.messages.push_back(scan.id);
    for (const std::string_view user : split(scan.recipients, " ")) {
      if (!spared.contains(user)) group.users.emplace(user);
    }
  }
  std::vector<PullGroup> groups;
  for (auto& [spared, group] : by_spared) {
    group.searches_all = spared.empty();
    if (group.searches_all) group.users.merge(stored_owners(transaction));  // Not every userdb can list them.
    if (group.searches_all || !group.users.empty()) groups.push_back(std::move(group));
  }
  return groups;
}

}  // namespace

Pull prepare_pull(Store& store, ScanId member, const std::string& junk) {
  std::vector<ScanRecord> scans = messages_of(store, campaign_of(store, member));
  // If such a message is in an inbox, its user has rescued it or the admin has released it. In a trial, it is
  // the other filter that marks.
  const std::size_t left_out = std::erase_if(scans, [](const ScanRecord& scan) {
    return scan.other_verdict ? scan.other_verdict == Label::spam : scan.verdict == Verdict::spam;
  });
  Pull pull{pull_script(groups_to_pull(store, scans), junk), scans.size(), left_out};
  auto transaction = store.write();
  note_pulled(transaction, scans);
  transaction.commit();
  return pull;
}

}  // namespace thresher
