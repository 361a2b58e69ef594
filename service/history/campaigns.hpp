#pragma once

#include "service/json.hpp"
#include "service/learning/learn.hpp"

namespace thresher {

/// Campaigns are sought among this many of the newest messages in history.
inline constexpr std::size_t kMostClusteredScans = 250'000;

struct SenderCount {
  std::string sender;
  std::size_t messages = 0;
};

/// Near-copies in history.
struct Campaign {
  std::vector<ScanId> members;  ///< Oldest first. The first one's id is the campaign's.
  std::string subject;          ///< Of the first.
  std::size_t distinct_senders = 0;
  std::vector<SenderCount> senders;         ///< The few that sent the most.
  std::array<std::size_t, 3> by_verdict{};  ///< In the order of `Verdict`.
  std::array<std::size_t, 2> by_label{};    ///< What people have said, in the order of `Label`.

  bool has_mixed_verdicts() const;
};

struct CampaignQuery {
  Time since;  ///< Only those with a message since then.
  bool mixed_only = false;
  std::size_t fewest_messages = 2;
  std::size_t limit = 20;
};

/// Largest first. Clusters history anew at each call, in time linear in its size.
std::vector<Campaign> list_campaigns(Store& store, const CampaignQuery& query);

/// The campaign that a message is in, which may be that message alone. Throws if history lacks it.
Campaign campaign_of(Store& store, ScanId member);

std::vector<ScanRecord> messages_of(Store& store, const Campaign& campaign);

/// Learns and labels every message in the campaign of `member`, in several transactions if need be.
LessonCounts label_campaign(Store& store, ScanId member, Label label, const std::string& user, Time time);

Json json_of(const Campaign& campaign);

}  // namespace thresher
