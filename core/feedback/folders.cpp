#include "core/feedback/folders.hpp"

#include <unicode/unistr.h>

#include <algorithm>
#include <array>
#include <optional>
#include <set>

#include "core/feedback/identity.hpp"
#include "core/text/ascii.hpp"
#include "core/text/split.hpp"

namespace thresher {
namespace {

// What mail clients and webmail call these folders, with "|" between the names.
constexpr std::string_view kUsualJunk =
    "Junk|Junk E-mail|Junk Mail|Spam|Bulk Mail|Learn Spam|Spamverdacht|Unerwünscht|Courrier indésirable|"
    "Indésirables|Pourriel|Pourriels|Correo no deseado|No deseado|Correo basura|Posta indesiderata|"
    "Indesiderata|Lixo eletrônico|Lixo eletrónico|Lixo electrónico|Ongewenste e-mail|Ongewenst|Skräppost|"
    "Uønsket post|Uønsket mail|Søppelpost|Roskaposti|Wiadomości-śmieci|Niechciane|Nevyžádaná pošta|"
    "Levélszemét|Gereksiz E-posta|İstenmeyen|Ανεπιθύμητα|Спам|Нежелательная почта|Небажана пошта|"
    "迷惑メール|垃圾邮件|垃圾郵件|스팸|스팸 편지함|정크 메일|דואר זבל|البريد العشوائي";
constexpr std::string_view kUsualNotJunk =
    "Not Junk|Non Junk|No Junk|Not Spam|Non Spam|No Spam|Ham|Learn Ham|Kein Spam|Pas spam|No es spam|"
    "Geen spam|Не спам";
constexpr std::string_view kUsualTrash =
    "Trash|Bin|Deleted|Deleted Items|Deleted Messages|Expunged|.Expunged|Papierkorb|Gelöscht|"
    "Gelöschte Elemente|Gelöschte Objekte|Corbeille|Éléments supprimés|Papelera|Elementos eliminados|"
    "Cestino|Posta eliminata|"
    "Lixeira|Lixo|Itens Excluídos|Itens Eliminados|Prullenbak|Prullenmand|Verwijderde items|Papperskorg|"
    "Papperskorgen|Borttaget|Borttagna objekt|Papirkurv|Slettet post|Slettede elementer|Roskakori|Poistetut|"
    "Kosz|Elementy usunięte|Koš|Odstraněná pošta|Kuka|Törölt elemek|Çöp Kutusu|Silinmiş Öğeler|"
    "Διαγραμμένα|Корзина|Удаленные|Удалённые|Кошик|Видалені|ゴミ箱|ごみ箱|削除済みアイテム|已删除|已删除邮件|"
    "垃圾桶|废件箱|刪除的郵件|휴지통|지운 편지함|אשפה|المهملات";
constexpr std::string_view kUsualSent =
    "Sent|Sent Items|Sent Mail|Sent Messages|Gesendet|Gesendete Elemente|Gesendete Objekte|Envoyés|"
    "Éléments envoyés|Messages envoyés|Enviados|Enviadas|Elementos enviados|Itens Enviados|Inviata|"
    "Inviati|Posta inviata|Verzonden|Verzonden items|Skickat|Skickade|Sendt|Sendt post|Sendte elementer|"
    "Lähetetyt|Wysłane|Elementy wysłane|Odeslané|Odeslaná pošta|Elküldött elemek|Gönderilmiş Öğeler|"
    "Gönderilenler|Απεσταλμένα|Отправленные|Надіслані|送信済み|送信済みアイテム|送信済みトレイ|已发送|"
    "已发送邮件|寄件備份|보낸 편지함|נשלח|المرسلة";
constexpr std::string_view kUsualUnsent =
    "Outbox|Draft|Drafts|Templates|Notes|Entwürfe|Brouillons|Borradores|Rascunhos|Bozze|Concepten|Utkast|"
    "Kladder|Luonnokset|Kopie robocze|Wersje robocze|Szkice|Koncepty|Piszkozatok|Taslaklar|Πρόχειρα|"
    "Черновики|Чернетки|下書き|草稿|草稿箱|임시 보관함|טיוטות|المسودات";
constexpr std::string_view kUsualViews =
    "All|All Mail|All Messages|Alle Nachrichten|Alle E-Mails|Tous les messages|"
    "Todos los mensajes|Tutti i messaggi|Alle berichten|Вся почта|すべてのメール|所有邮件";
// People give real folders these names too, so they count only under Dovecot's usual prefix for views.
constexpr std::string_view kUsualVirtualViews = "Unread|Unseen|Flagged|Starred|Inbox";

// Without case, spaces, hyphens and underscores: "Junk E-mail" and "junk_email" are one name.
std::string folder_key(std::string_view name) {
  std::string key = folded_name(name);
  std::erase_if(key, [](char c) { return c == ' ' || c == '-' || c == '_'; });
  return key.starts_with("inbox/") ? key.substr(key.find('/') + 1) : key;
}

// Whether the last level of `path`, or all of it, has this name.
bool is_called(std::string_view path, std::string_view name) {
  const std::string key = folder_key(name);
  return key == path || key == path.substr(path.rfind('/') + 1);
}

std::string_view parent_path(std::string_view path) {
  const auto slash = path.rfind('/');
  return path.substr(0, slash == std::string_view::npos ? 0 : slash);
}

std::optional<FolderRole> configured_role(std::string_view path, const FolderNames& names) {
  for (; !path.empty(); path = parent_path(path)) {
    const auto among = [&](const std::vector<std::string>& list) {
      return std::ranges::any_of(list, [&](const std::string& name) { return is_called(path, name); });
    };
    if (among(names.ignored)) return FolderRole::neutral;
    if (among(names.not_junk)) return FolderRole::not_junk;
    if (among(names.junk)) return FolderRole::junk;
  }
  return std::nullopt;
}

std::optional<FolderRole> declared_role(std::span<const std::string> special_use) {
  for (const std::string& attribute : special_use) {
    const std::string use = ascii::lower(attribute);
    if (use == "\\junk") return FolderRole::junk;
    // The last three show mail that lies in other folders.
    for (const std::string_view neutral :
         {"\\trash", "\\sent", "\\drafts", "\\all", "\\flagged", "\\important"}) {
      if (use == neutral) return FolderRole::neutral;
    }
  }
  return std::nullopt;
}

std::optional<FolderRole> usual_role(std::string_view level) {
  static const auto roles = [] {
    std::map<std::string, FolderRole, std::less<>> all;
    const auto add = [&](std::string_view names, FolderRole role) {
      for (const std::string_view name : split(names, "|")) all.emplace(folder_key(name), role);
    };
    add(kUsualJunk, FolderRole::junk);
    add(kUsualNotJunk, FolderRole::not_junk);
    add(kUsualTrash, FolderRole::neutral);
    add(kUsualSent, FolderRole::neutral);
    add(kUsualUnsent, FolderRole::neutral);
    return all;
  }();
  const auto found = roles.find(level);
  return found == roles.end() ? std::nullopt : std::optional(found->second);
}

// "Old spam", "Phishing reports" or "Deleted mail": whatever such a folder is for, it is no place for good
// mail.
bool hints_at_junk(std::string_view path) {
  return std::ranges::any_of(std::array{"spam", "junk", "phish", "quarant", "trash", "deleted", "supprim",
                                        "eliminad", "eliminat", "gelösch", "recyclebin", "wastebasket"},
                             [&](const char* word) { return path.find(word) != std::string_view::npos; });
}

}  // namespace

std::string folder_path(std::string_view name, char separator) {
  std::string path;
  if (name.find('&') != std::string_view::npos && ascii::is_7bit(name)) {
    icu::UnicodeString(name.data(), static_cast<std::int32_t>(name.size()), "IMAP-mailbox-name")
        .toUTF8String(path);
  } else {
    path = name;
  }
  std::ranges::replace(path, separator, '/');
  return path;
}

FolderRole role_of_folder(std::string_view path, std::span<const std::string> special_use,
                          const FolderNames& names) {
  const std::string key = folder_key(path);
  std::optional<FolderRole> role = declared_role(special_use);
  for (const std::string_view level : split(key, "/")) {
    const auto usual = usual_role(level);
    // The outermost name decides, so that a deleted Junk folder is trash. Junk/Not junk is the exception.
    if (!role || (role == FolderRole::junk && usual == FolderRole::not_junk)) role = usual;
  }
  return configured_role(key, names)
      .value_or(role.value_or(hints_at_junk(key) ? FolderRole::neutral : FolderRole::ordinary));
}

bool is_like_trash(std::string_view path, std::span<const std::string> special_use,
                   const FolderNames& names) {
  static const auto usual = [] {
    std::set<std::string, std::less<>> all;
    for (const std::string_view name : split(kUsualTrash, "|")) all.insert(folder_key(name));
    return all;
  }();
  const std::string key = folder_key(path);
  if (configured_role(key, names)) return false;
  const auto levels = split(key, "/");
  const auto has_role = [](std::string_view level) { return usual_role(level).has_value(); };
  if (!declared_role(special_use) && std::ranges::none_of(levels, has_role)) return hints_at_junk(key);
  return std::ranges::any_of(special_use, [](const auto& use) { return ascii::lower(use) == "\\trash"; }) ||
         std::ranges::any_of(levels, [](std::string_view level) { return usual.contains(level); });
}

bool is_sent_folder(std::string_view path, std::span<const std::string> special_use,
                    const FolderNames& names) {
  const std::string key = folder_key(path);
  if (configured_role(key, names)) return false;
  if (declared_role(special_use))
    return std::ranges::any_of(special_use, [](const auto& use) { return ascii::lower(use) == "\\sent"; });
  const auto levels = split(key, "/");
  const auto outermost =
      std::ranges::find_if(levels, [](auto level) { return usual_role(level).has_value(); });
  return outermost != levels.end() && std::ranges::any_of(split(kUsualSent, "|"), [&](std::string_view name) {
           return folder_key(name) == *outermost;
         });
}

bool is_named_like_view(std::string_view path) {
  const std::string key = folder_key(path);
  const auto is_among = [&](const std::string& prefix, std::string_view names) {
    return std::ranges::any_of(split(names, "|"),
                               [&](std::string_view name) { return prefix + folder_key(name) == key; });
  };
  return is_among("", kUsualViews) || is_among("virtual/", kUsualViews) ||
         is_among("virtual/", kUsualVirtualViews);
}

std::string category_of_folder(std::string_view path, const FolderNames& names) {
  const std::string key = folder_key(path);
  for (std::string_view rest = key; !rest.empty(); rest = parent_path(rest)) {
    for (const auto& [name, category] : names.categories) {
      if (is_called(rest, name)) return category;
    }
  }
  return {};
}

}  // namespace thresher
