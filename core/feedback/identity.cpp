#include "core/feedback/identity.hpp"

#include <fmt/core.h>
#include <unicode/normalizer2.h>
#include <unicode/unistr.h>

#include <algorithm>

#include <utility>
#include <vector>

#include "core/error.hpp"

#include "core/text/ascii.hpp"
#include "core/text/lines.hpp"
#include "core/text/printable.hpp"
#include "core/text/split.hpp"

namespace thresher {
namespace {

constexpr std::size_t kLongestAddress = 320;
constexpr int kMostAliasSteps = 16;

std::string_view unwrapped(std::string_view text, char open, char close) {
  const bool wrapped = text.size() >= 2 && text.front() == open && text.back() == close;
  return wrapped ? text.substr(1, text.size() - 2) : text;
}

std::string_view local_part(std::string_view address) {
  return address.substr(0, address.rfind('@'));
}

// The result starts with "@", or is empty for a bare name.
std::string_view domain_part(std::string_view address) {
  return address.substr(local_part(address).size());
}

std::string plain_address(std::string_view address) {
  address = first_bytes(unwrapped(ascii::trim(address), '<', '>'), kLongestAddress);
  std::string_view domain = domain_part(address);
  if (domain.ends_with('.')) domain.remove_suffix(1);
  return printable(folded_name(std::string(unwrapped(local_part(address), '"', '"')).append(domain)));
}

std::string without_tag(std::string_view address) {
  const std::string_view local = local_part(address);
  return std::string(local.substr(0, local.find('+', 1))).append(domain_part(address));
}

// The person that an alias leads to, if there is exactly one. Commands and files do not count.
std::optional<std::string> sole_target(std::string_view targets) {
  std::set<std::string> people;
  for (const std::string_view item : split(targets, ",")) {
    const std::string_view target = ascii::trim(item);
    if (target.find_first_of("|/") != std::string_view::npos) continue;
    for (const std::string_view word : split(target, " \t")) {
      people.insert(plain_address(word.substr(word.starts_with('\\') ? 1 : 0)));
    }
  }
  return people.size() == 1 ? std::optional(*people.begin()) : std::nullopt;
}

bool looks_like_domain(std::string_view name) {
  const auto dot = name.rfind('.');
  return dot != std::string_view::npos && dot > 0 && dot + 1 < name.size() && !ascii::is_digit(name[dot + 1]);
}

using PathLevels = std::vector<std::string_view>;

// Large sites spread their users over folders such as "p/a", between the domain and the user.
std::string_view domain_above(PathLevels levels) {
  constexpr std::size_t kLongestHashLevel = 2;
  levels.pop_back();
  while (!levels.empty() && levels.back().size() <= kLongestHashLevel) levels.pop_back();
  return !levels.empty() && looks_like_domain(levels.back()) ? levels.back() : "";
}

// Whether the last level is the folder in which a user keeps their mail, and not the user. `pattern` has
// a level for each of `levels`, or none.
bool ends_in_mail_folder(const PathLevels& levels, const PathLevels& pattern) {
  const std::string name = ascii::lower(levels.back());
  if (name != "mail") return name == "maildir" || name == ".maildir" || name == ".mail";
  const auto is_wildcard = [](std::string_view level) { return level.find('*') != std::string_view::npos; };
  if (!pattern.empty()) {
    const bool varies_above = std::ranges::any_of(pattern.begin(), pattern.end() - 1, is_wildcard);
    if (is_wildcard(pattern.back()) != varies_above) return varies_above;
  }
  // The pattern does not tell, so go by the names. A user's name, such as pat.smith, can look like a domain.
  const PathLevels parent(levels.begin(), levels.end() - 1);
  const bool is_under_user = parent.back().find('@') != std::string_view::npos ||
                             (parent.size() > 1 && parent[parent.size() - 2] == "home");
  const bool is_under_domain =
      looks_like_domain(parent.back())
          ? !is_under_user && domain_above(parent).empty()
          : name.find(parent.back()) != std::string::npos && !domain_above(levels).empty();
  return !is_under_domain;
}

}  // namespace

std::string folded_name(std::string_view name) {
  if (ascii::is_7bit(name)) return ascii::lower(name);
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* folding = icu::Normalizer2::getNFKCCasefoldInstance(status);
  if (U_FAILURE(status)) throw Error(Fault::internal, std::string("ICU: ") + u_errorName(status));
  std::string folded;
  return folding->normalize(icu::UnicodeString::fromUTF8(name), status).toUTF8String(folded);
}

Identities::Identities(std::string_view alias_map) {
  if (alias_map.find('\0') != std::string_view::npos) {
    throw Error(Fault::config, "it is not UTF-8 text; name the source file, not its .db");
  }
  std::string text(without_byte_order_mark(alias_map));
  normalise_line_ends(text);
  std::string_view rest = text;
  std::string entry;
  std::size_t entry_line = 0;
  for (std::size_t number = 1; !rest.empty(); ++number) {
    const std::string_view line = without_comment(take_line(rest));
    if (line.empty()) continue;
    // An indented line continues the one before.
    if (!ascii::is_blank(line.front()) || entry.empty()) {
      if (!entry.empty()) add_alias(std::exchange(entry, {}), entry_line);
      entry_line = number;
    }
    entry += line;
  }
  if (!entry.empty()) add_alias(entry, entry_line);
}

void Identities::add_alias(std::string_view entry, std::size_t line_number) {
  entry = ascii::trim(entry);
  const std::size_t quoted = entry.starts_with('"') ? entry.find('"', 1) : 0;
  const std::size_t end = std::min(entry.find_first_of(" \t:", quoted), entry.size());
  std::string_view targets = ascii::trim(entry.substr(end));
  if (targets.starts_with(':')) targets = ascii::trim(targets.substr(1));
  if (end == 0 || targets.empty()) {
    throw Error(Fault::config, fmt::format(R"(line {}: expected "alias user" or "alias: user", not "{}")",
                                           line_number, printable(first_bytes(entry, kLongestAddress))));
  }
  const std::string name = plain_address(entry.substr(0, end));
  // An alias of several people is its own user. Storing that keeps a catch-all from claiming it.
  const std::string target = sole_target(targets).value_or(name);
  if (domain_part(target).empty() && target != name) local_targets_.insert(without_tag(target));
  aliases_.emplace(name, target);  // As in Postfix, the first entry counts.
}

std::optional<std::string> Identities::forwarded(const std::string& name, const Owners& owners) const {
  const std::string untagged = without_tag(name);
  for (const std::string& key : {name, untagged}) {
    if (const auto alias = aliases_.find(key); alias != aliases_.end() && alias->second != key) {
      return alias->second;
    }
  }
  if (owners.contains(untagged) || domain_part(name).empty()) return std::nullopt;
  const std::string_view local = local_part(untagged);
  if (owners.contains(local) || local_targets_.contains(local)) return std::string(local);
  if (aliases_.contains(untagged)) return std::nullopt;
  if (const auto alias = aliases_.find(local); alias != aliases_.end() && alias->second != local) {
    return alias->second;
  }
  const auto catch_all = aliases_.find(domain_part(name));
  if (catch_all == aliases_.end()) return std::nullopt;
  const std::string& target = catch_all->second;
  return target.starts_with('@') ? std::string(local) + target : target;
}

std::string Identities::user_of(std::string_view address, const Owners& owners) const {
  std::string name = plain_address(address);
  for (int step = 0; step < kMostAliasSteps; ++step) {
    auto next = forwarded(name, owners);
    if (!next || *next == name) break;
    name = std::move(*next);
  }
  return without_tag(name);
}

std::string owner_named(std::string_view login) {
  return without_tag(plain_address(login));
}

std::string login_in_path(std::string_view path, std::string_view pattern) {
  PathLevels levels = split(path, "/");
  PathLevels pattern_levels = split(pattern, "/");
  if (pattern_levels.size() != levels.size()) pattern_levels.clear();
  while (levels.size() > 1 && ends_in_mail_folder(levels, pattern_levels)) {
    levels.pop_back();
    if (!pattern_levels.empty()) pattern_levels.pop_back();
  }
  if (levels.empty()) return {};
  std::string login(levels.back());
  const std::string_view domain = domain_above(levels);
  if (domain_part(login).empty() && !domain.empty()) login.append("@").append(domain);
  return login;
}

}  // namespace thresher
