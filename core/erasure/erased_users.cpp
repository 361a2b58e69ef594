#include "core/erasure/erased_users.hpp"

#include <xxhash.h>

#include <array>

#include "core/text/split.hpp"

namespace thresher {
namespace {

// An address may hold nearly any punctuation, or stand within it. So text is cut ever finer.
constexpr std::array<std::string_view, 3> kWordSeparators{" \n", " \n<>()[],;:\"", " \n<>()[],;:\"'`/=?!&*|"};

std::string blank_words(std::string_view text, std::string_view separators, const ErasedUsers& erased) {
  std::string result;
  std::size_t copied = 0;
  for (std::string_view word : split(text, separators)) {
    if (word.ends_with('.')) word.remove_suffix(1);
    // A bare alias, such as "sales", is also an ordinary word.
    const bool is_address = word.find('@') != std::string_view::npos;
    if (is_address ? !erased.user_behind(word) : !erased.contains(folded_name(word))) continue;
    const auto start = static_cast<std::size_t>(word.data() - text.data());
    result.append(text.substr(copied, start - copied)).append(kErasedName);
    copied = start + word.size();
  }
  return result.append(text.substr(copied));
}

}  // namespace

std::int64_t hash_of_erased(std::string_view name, HashKey key) {
  return static_cast<std::int64_t>(
      XXH3_64bits_withSeed(name.data(), name.size(), static_cast<std::uint64_t>(key)));
}

bool ErasedUsers::contains(std::string_view user) const {
  return !empty() && hashes.contains(hash_of_erased(user, key));
}

std::optional<std::string> ErasedUsers::user_behind(std::string_view address) const {
  const std::string name = owner_named(address);
  if (contains(name)) return name;
  if (owners.contains(name)) return std::nullopt;
  const std::string user = identities != nullptr ? identities->user_of(address, owners) : name;
  if (contains(user)) return user;
  const std::string local = user.substr(0, user.rfind('@'));
  return contains(any_address_of(local)) && !owners.contains(user) ? std::optional(local) : std::nullopt;
}

std::string ErasedUsers::blanked(std::string_view text) const {
  std::string result(text);
  for (const std::string_view separators : kWordSeparators) result = blank_words(result, separators, *this);
  return result;
}

}  // namespace thresher
