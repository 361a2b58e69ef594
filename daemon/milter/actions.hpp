#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "service/scanning/filter.hpp"

namespace thresher {

struct HeaderChange {
  std::string name;
  std::uint32_t index = 1;  ///< Among the headers of this name, from 1.
  std::string value;        ///< Empty deletes it.
};

/// What the mail server is to do with a message, in the order of the members.
struct MilterActions {
  std::string rejection;  ///< The text of a 550 5.7.1 reply. If there is one, the rest is empty.
  std::vector<HeaderChange> changes;
  /// Each goes to the very top, above any header that a sender wrote, so the last ends up first.
  std::vector<std::pair<std::string, std::string>> insertions;
  std::vector<std::string> removed_recipients;  ///< In angle brackets.
  std::string quarantine;                       ///< The reason to hold the message, if any.
};

inline constexpr const char* kRejectionCode = "550";
inline constexpr const char* kRejectionStatus = "5.7.1";

/// The incoming headers that claim to be a verdict of ours.
class ForgedHeaders {
 public:
  /// Takes the name of every header.
  void note(std::string_view name);
  /// Highest index first, the one order that Postfix and Sendmail both get right. Without a `scan`, in a
  /// trial, or while still learning, there is no verdict to put in the place of another filter's, so that
  /// stays.
  std::vector<HeaderChange> deletions(const MilterSettings& settings, const ScanResult* scan) const;

 private:
  std::size_t headers_ = 0;
  std::map<std::string, std::size_t> copies_;  ///< By lower-case name.
};

/// The headers that the message came with, as far as the actions depend on them.
struct OriginalHeaders {
  bool has_subject = false;
  std::optional<std::string_view> subject;  ///< As it came. Nothing if it was too long to keep whole.
  std::vector<std::string_view> lacked;     ///< Of `kSuppliedHeaders`.
  std::optional<std::size_t> longest_line;  ///< Of the headers and the body, if a server may break it.
};

/// Adds what the verdict calls for to `deletions`.
MilterActions actions_for(const ScanResult& scan, const MilterSettings& milter,
                          std::vector<HeaderChange> deletions, const OriginalHeaders& original);

}  // namespace thresher
