#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/classify/verdict.hpp"
#include "core/feedback/identity.hpp"
#include "core/origin/proof.hpp"
#include "core/origin/trace.hpp"
#include "core/scan_id.hpp"

// The rules for mail that users forward in order to report it.
namespace thresher {

struct ReportSettings {
  std::vector<std::string> spam;  ///< Addresses, as `owner_named` spells them.
  std::vector<std::string> ham;
  std::vector<Network> networks;

  bool is_on() const { return !spam.empty() || !ham.empty(); }
  /// What mail to this address is reported as. Nothing if it is not a report address.
  std::optional<Label> label_for(std::string_view address) const;
  /// The same for the first report address in To and Cc.
  std::optional<Label> label_in_headers(const Message& message) const;
  /// Whether an address is in the domain of a report address.
  bool is_in_our_domain(std::string_view address) const;
};

/// What a forward holds: attached messages, or else the id in the headers that an inline forward quotes, or
/// else the Message-ID that its own headers cite.
struct Originals {
  std::vector<std::string> messages;
  std::optional<ScanId> quoted_id;
  std::optional<std::int64_t> cited_id;  ///< By `hash_of_message_id`.

  std::size_t count() const { return quoted_id || cited_id ? 1 : messages.size(); }
};

inline constexpr const char* kNoOriginal =
    "it has no attached message of its own, and quotes no X-Thresher header";

/// A redirected message is its own original.
Originals originals_in(std::string_view bytes, const ReportSettings& settings);

/// How a message for a report address has reached the milter.
struct Submission {
  const Message& message;  ///< Needs only headers.
  const Envelope& envelope;
  std::string_view login;
  Proof proof = Proof::unchecked;
};

/// The user in whose name the report is learnt. Throws an Error that says why, if the message is not known to
/// be a report from one of our users.
std::string reporter_of(const Submission& submission, const ReportSettings& settings,
                        const Identities& identities, const Owners& owners);

/// What a stored message is, as far as it shows.
enum class ForwardKind {
  none,
  likely,           ///< One of our users has attached mail that they had received.
  report,           ///< One of our users has addressed it to a report address.
  unproven_report,  ///< It looks like that, but came from outside, and nothing proves its From.
};

ForwardKind forward_kind(const Message& message, std::string_view bytes, Proof proof,
                         const ReportSettings& settings, std::span<const Network> relays);

}  // namespace thresher
