#include "mailbox/imap/imap_mailbox.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <map>
#include <utility>

#include "core/error.hpp"
#include "core/mail/message.hpp"
#include "core/text/ascii.hpp"
#include "core/text/split.hpp"

namespace thresher {
namespace {

constexpr std::size_t kUidsPerFetch = 512;  // Servers need not take commands of more than 8 KB.

Time internal_date(const ImapResponse& response) {
  std::tm parts{};
  const auto index = response.value_of("internaldate");
  if (!index || strptime(response.tokens[*index].text.c_str(), "%d-%b-%Y %H:%M:%S %z", &parts) == nullptr) {
    return Time(Duration(std::time(nullptr)));
  }
  const long offset = parts.tm_gmtoff;
  return Time(Duration(timegm(&parts) - offset));
}

// Adds the UIDs of a set such as "3,7:9". Returns false if they are too many: a range can cover UIDs that
// never existed.
bool add_uids(std::string_view set, std::vector<std::uint64_t>& uids) {
  for (const std::string_view range : split(set, ",")) {
    const auto [first, last] = std::minmax({imap_number(range.substr(0, range.find(':'))).value_or(0),
                                            imap_number(range.substr(range.find(':') + 1)).value_or(0)});
    if (last - first >= ImapMailbox::kMostMessages - uids.size()) return false;
    for (std::uint64_t step = 0; step <= last - first; ++step) uids.push_back(first + step);
  }
  return true;
}

// A stamp is these items of the folder's STATUS, with spaces between them.
enum StampWord { kUidValidity, kModseq, kMessageCount, kUidNext, kUnseen, kStampWords };
constexpr std::array<std::string_view, kStampWords> kStatusItems{"uidvalidity", "highestmodseq", "messages",
                                                                 "uidnext", "unseen"};

}  // namespace

ImapMailbox::ImapMailbox(const ImapLogin& login, std::stop_token stop)
    : session_(login, std::move(stop)), namespaces_(namespaces_of(session_)) {
  has_qresync_ = session_.can("qresync") && !session_.attempt("ENABLE QRESYNC");
  session_.ask_for_notifications();
}

std::vector<Folder> ImapMailbox::folders() {
  clear_problems();
  has_news_ = false;
  std::vector<Folder> folders = own_folders(session_, namespaces_);
  // After an overflow, NOTIFY is requested again at most once a minute. The server is polled meanwhile.
  const auto time = std::chrono::steady_clock::now();
  if (!session_.is_notified() && time >= next_request_for_notifications_) {
    next_request_for_notifications_ = time + std::chrono::minutes(1);
    session_.ask_for_notifications();
  }
  return folders;
}

bool ImapMailbox::attempt(const Folder& folder, const std::string& command,
                          const ImapSession::Handler& handle) {
  const auto refusal = session_.attempt(command, handle);
  if (refusal)
    add_problem({folder.path, *refusal, "if the folder does not matter, add it to feedback.ignored_folders"});
  return !refusal;
}

std::optional<std::string> ImapMailbox::current_stamp(const Folder& folder) {
  close_folder();
  std::array<std::uint64_t, kStampWords> words{};
  bool has_answer = false;
  const std::string command =
      fmt::format("STATUS {} (UIDVALIDITY MESSAGES UIDNEXT UNSEEN{})", imap_quoted(folder.id),
                  has_qresync_ || session_.can("condstore") ? " HIGHESTMODSEQ" : "");
  const bool done = attempt(folder, command, [&](const ImapResponse& response) {
    const bool is_answer = response.has(1, "status") && response.text(2) == folder.id;
    has_news_ |= !is_answer || has_answer;
    if (!is_answer) return;
    has_answer = true;
    for (std::size_t i = 0; i < words.size(); ++i)
      words.at(i) = response.number_of(kStatusItems.at(i)).value_or(words.at(i));
  });
  if (done && !has_answer) throw Error(Fault::bad_data, "IMAP: the server does not answer STATUS");
  return done ? std::optional(fmt::to_string(fmt::join(words, " "))) : std::nullopt;
}

std::int64_t ImapMailbox::identity(const Folder& folder) {
  close_folder();
  std::uint64_t validity = 0;
  session_.attempt(fmt::format("STATUS {} (UIDVALIDITY)", imap_quoted(folder.id)),
                   [&](const ImapResponse& response) {
                     const bool is_answer = response.has(1, "status") && response.text(2) == folder.id;
                     const auto found = is_answer ? response.number_of("uidvalidity") : std::nullopt;
                     has_news_ |= !found || validity != 0;
                     validity = found.value_or(validity);
                   });
  return static_cast<std::int64_t>(validity);
}

std::optional<Listing> ImapMailbox::changes(const Folder& folder, std::string_view stamp) {
  const auto current = current_stamp(folder);
  if (!current) return std::nullopt;
  if (*current == stamp) return Listing();
  const auto before = split(stamp, " ");
  const auto after = split(*current, " ");
  const bool can_resync = has_qresync_ && before.size() == kStampWords &&
                          before[kUidValidity] == after[kUidValidity] && before[kModseq] != "0" &&
                          imap_number(before[kModseq]) < imap_number(after[kModseq]);
  std::optional<Listing> listing =
      after[kMessageCount] == "0" ? Listing{.whole = true} : list(folder, can_resync ? before[kModseq] : "");
  if (listing) listing->stamp = current;
  return listing;
}

std::optional<Listing> ImapMailbox::list(const Folder& folder, std::string_view since_modseq) {
  if (!examine(folder)) return std::nullopt;
  Listing listing{.whole = since_modseq.empty()};
  std::vector<std::uint64_t> vanished;
  bool fits = true;
  std::string command = "UID FETCH 1:* (UID FLAGS INTERNALDATE)";
  if (!listing.whole) command += fmt::format(" (CHANGEDSINCE {} VANISHED)", since_modseq);
  const bool done = attempt(folder, command, [&](const ImapResponse& response) {
    if (response.has(1, "vanished")) fits = fits && add_uids(response.tokens.back().text, vanished);
    const auto uid = response.number_of("uid");
    const auto flags = response.value_of("flags");
    if (!response.has(2, "fetch") || !uid || !flags) return;
    if (listing.messages.size() >= kMostMessages) {
      throw Error(Fault::bad_data,
                  fmt::format("IMAP: {} has over {} messages; add it to feedback.ignored_folders",
                              folder.path, kMostMessages));
    }
    listing.messages.push_back({name_of(*uid), std::to_string(*uid), parse_flags(response.list_at(*flags)),
                                internal_date(response)});
  });
  if (!done) return std::nullopt;
  if (listing.whole) return listing;
  if (!fits) return list(folder, "");
  for (const std::uint64_t uid : vanished) listing.removed.push_back(name_of(uid));
  return listing;
}

bool ImapMailbox::read(const Folder& folder, std::span<const ListedMessage* const> messages, Extent extent,
                       const Receiver& receive) {
  if (!examine(folder)) return false;
  const std::string section = extent == Extent::headers ? fmt::format("[HEADER]<0.{}>", kMostHeaderBytes)
                                                        : fmt::format("[]<0.{}>", kMaxMessageBytes);
  bool complete = true;
  for (std::size_t first = 0; first < messages.size(); first += kUidsPerFetch) {
    std::map<std::string, std::size_t> awaited;
    std::vector<std::string_view> uids;
    for (std::size_t i = first; i < std::min(first + kUidsPerFetch, messages.size()); ++i) {
      awaited[messages[i]->name] = i;
      uids.emplace_back(messages[i]->place);
    }
    const std::string command = fmt::format("UID FETCH {} (UID BODY.PEEK{})", fmt::join(uids, ","), section);
    complete &= attempt(folder, command, [&](const ImapResponse& response) {
      const auto body = response.value_of("body[");
      if (!body || response.tokens[*body].kind != ImapToken::Kind::string) return;
      if (const auto found = awaited.extract(name_of(response.number_of("uid").value_or(0)))) {
        receive(found.mapped(), response.text(*body));
      }
    });
  }
  return complete;
}

bool ImapMailbox::examine(const Folder& folder) {
  if (open_folder_ == folder.id) return true;
  close_folder();
  const bool done =
      attempt(folder, "EXAMINE " + imap_quoted(folder.id), [this](const ImapResponse& response) {
        const auto words = split(response.text(2), "[ ]");
        if (words.size() > 1 && ascii::equals(words[0], "uidvalidity"))
          uid_validity_ = imap_number(words[1]).value_or(0);
      });
  if (done) open_folder_ = folder.id;
  return done;
}

void ImapMailbox::close_folder() {
  if (!std::exchange(open_folder_, std::nullopt)) return;
  session_.run("CLOSE");  // After EXAMINE, it expunges nothing.
  has_news_ = true;       // Reports that came while the folder was open were not noted.
}

std::string ImapMailbox::name_of(std::uint64_t uid) const {
  return fmt::format("{}.{}", uid_validity_, uid);
}

}  // namespace thresher
