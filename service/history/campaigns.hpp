#pragma once

#include "service/json.hpp"
#include "service/learning/undo.hpp"

namespace thresher {

/// Campaigns are sought among this many of the newest messages in history.
inline constexpr std::size_t kMostClusteredScans = 250'000;

struct SenderCount {
  std::string sender;
  std::size_t messages = 0;
};

/// What the admin has taught about a campaign.
struct AdminsLessons {
  std::optional<Label> label;     ///< If all its messages have this one.
  std::optional<Label> undoable;  ///< That of the labelling which `undo_labelling` would take back.
};

/// Near-copies in history.
struct Campaign {
  std::vector<ScanId> members;  ///< Oldest first. The first one's id is the campaign's.
  std::string subject;          ///< Of the first.
  std::size_t distinct_senders = 0;
  std::vector<SenderCount> senders;         ///< The few that sent the most.
  std::array<std::size_t, 3> by_verdict{};  ///< In the order of `Verdict`.
  std::array<std::size_t, 2> by_label{};    ///< What people have said, in the order of `Label`.
  AdminsLessons of_admin;

  bool has_mixed_verdicts() const;
  /// Some of its messages were judged spam, and some were not.
  bool partly_got_through() const;
  /// Set if every message has been taught so.
  std::optional<Label> label() const;
};

/// Where a page ends. Later pages leave out mail that has come since the first, which would change the order.
struct CampaignPlace {
  ScanId newest_scan{};
  ScanId last_listed{};  ///< The newest message of the page's last campaign.
};

std::string to_string(const CampaignPlace& place);
std::optional<CampaignPlace> parse_campaign_place(std::string_view text);

struct CampaignQuery {
  Time since;                           ///< Only those with a message since then.
  std::optional<CampaignPlace> before;  ///< For the next page.
  bool mixed_only = false;
  std::size_t fewest_messages = 2;
  std::size_t limit = 20;
};

struct CampaignPage {
  std::vector<Campaign> campaigns;
  std::size_t total = 0;  ///< On all pages.
  std::optional<CampaignPlace> next;
};

/// Those that partly got through come first, and then the largest. Clusters history anew at each call, in
/// time linear in its size. Throws if the campaign that `before` names has left history.
CampaignPage list_campaigns(Store& store, const CampaignQuery& query);

/// The campaign that a message is in, which may be that message alone. Throws if history lacks it.
Campaign campaign_of(Store& store, ScanId member);

std::vector<ScanRecord> messages_of(Store& store, const Campaign& campaign);

/// Learns and labels every message in the campaign, in several transactions if need be.
LessonCounts label_campaign(Store& store, const Campaign& campaign, Label label, const std::string& user,
                            Time time);

/// The same messages, with their labels as they now stand.
Campaign described_anew(Store& store, const Campaign& campaign);

Json json_of(const Campaign& campaign);

}  // namespace thresher
