#include "mailbox/imap/folder_list.hpp"

#include <algorithm>
#include <map>

#include "core/error.hpp"
#include "core/text/ascii.hpp"

namespace thresher {
namespace {

constexpr std::size_t kLongestFolderLine = 2048;

struct ListedFolder {
  char separator = '/';
  bool holds_mail = true;
  std::vector<std::string> attributes;
};

// From: * LIST (\HasChildren \Junk) "/" Name
void add_listed_folder(const ImapResponse& response, std::map<std::string, ListedFolder>& listed) {
  std::size_t size = 0;
  for (const ImapToken& token : response.tokens) size += sizeof(token) + token.text.size();
  ListedFolder folder{.attributes = response.list_at(2)};
  const std::size_t separator_at = 3 + folder.attributes.size();
  const std::string_view name = response.text(separator_at + 1);
  if (size > kLongestFolderLine || name.empty() ||
      std::ranges::any_of(name, [](char c) { return ascii::is_blank(c) && c != ' '; }))
    return;
  if (listed.size() >= kMostFolders) throw Error(Fault::bad_data, "IMAP: the account has too many folders");
  if (response.text(separator_at).size() == 1) folder.separator = response.text(separator_at).front();
  folder.holds_mail = std::ranges::none_of(folder.attributes, [](const std::string& attribute) {
    return ascii::equals(attribute, "\\noselect") || ascii::equals(attribute, "\\nonexistent");
  });
  listed[std::string(name)] = std::move(folder);
}

std::vector<std::string> inherited_attributes(const std::string& name,
                                              const std::map<std::string, ListedFolder>& listed) {
  constexpr std::size_t kMostAttributes = 32;
  std::vector<std::string> attributes;
  const char separator = listed.at(name).separator;
  for (std::size_t end = name.size();
       end != std::string::npos && end > 0 && attributes.size() < kMostAttributes;
       end = name.rfind(separator, end - 1)) {
    const auto level = listed.find(name.substr(0, end));
    if (level != listed.end()) std::ranges::copy(level->second.attributes, std::back_inserter(attributes));
  }
  return attributes;
}

// A folder belongs to the namespace with the longest prefix that fits. Any of them can be the empty one: on
// Cyrus without altnamespace, all that is not under "INBOX." is shared.
bool is_own_folder(const std::string& name, char separator, const Namespaces& namespaces) {
  if (ascii::equals(name, "inbox")) return true;
  const std::string as_prefix = name + separator;
  bool is_own = true;
  for (const auto& [prefix, is_personal] : namespaces) {  // A prefix sorts before those that extend it.
    if (as_prefix.starts_with(prefix)) is_own = is_personal;
  }
  return is_own;
}

}  // namespace

// From: * NAMESPACE (("" "/")) (("Other users/" "/")) NIL. The first list is the user's own.
Namespaces namespaces_of(ImapSession& session) {
  Namespaces namespaces;
  if (!session.can("namespace")) return namespaces;
  session.run("NAMESPACE", [&](const ImapResponse& response) {
    if (!response.has(1, "namespace")) return;
    namespaces.clear();
    const std::size_t personal_end = 3 + response.list_at(2).size();
    for (std::size_t i = 3; i < response.tokens.size(); ++i) {
      const bool opens_namespace =
          response.tokens[i].kind == ImapToken::Kind::list && response.tokens[i].depth == 1;
      if (opens_namespace) namespaces.emplace(response.text(i + 1), i < personal_end);
    }
  });
  return namespaces;
}

std::vector<Folder> own_folders(ImapSession& session, const Namespaces& namespaces) {
  std::map<std::string, ListedFolder> listed;
  const bool must_ask = session.can("special-use") && session.can("list-extended");
  session.run(must_ask ? R"(LIST "" "*" RETURN (SPECIAL-USE))" : R"(LIST "" "*")",
              [&](const ImapResponse& response) {
                if (response.has(1, "list")) add_listed_folder(response, listed);
              });
  std::vector<Folder> folders;
  for (const auto& [name, folder] : listed) {
    if (!folder.holds_mail || !is_own_folder(name, folder.separator, namespaces)) continue;
    folders.push_back({name, folder_path(name, folder.separator), inherited_attributes(name, listed)});
    // Dovecot's virtual folders are marked \All only if the admin has thought of it.
    folders.back().may_be_view = is_named_like_view(folders.back().path);
  }
  return folders;
}

}  // namespace thresher
