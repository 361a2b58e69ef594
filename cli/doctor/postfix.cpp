#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "cli/doctor/checks.hpp"
#include "cli/doctor/host.hpp"
#include "cli/doctor/postfix_config.hpp"
#include "core/error.hpp"
#include "core/text/ascii.hpp"
#include "core/text/shell.hpp"

namespace thresher {
namespace {

namespace fs = std::filesystem;

Finding postfix_fault(std::string text, std::string command) {
  return {"postfix", Severity::fault, std::move(text), {std::move(command), "postfix reload"}};
}

// smtpd works in the queue folder, which is also its root if it is chrooted.
std::optional<SocketAddress> address_of(const PostfixMilter& entry, const std::string& queue, bool chrooted) {
  try {
    SocketAddress given = parse_socket_address(entry.address);
    if (!given.path.empty())
      given.path = fs::path(queue) / (chrooted ? fs::path(given.path).relative_path() : fs::path(given.path));
    return given;
  } catch (const Error&) {
    return std::nullopt;
  }
}

bool entry_leads_to(const PostfixMilter& entry, const SocketAddress& ours, const std::string& queue,
                    bool chrooted) {
  const auto given = address_of(entry, queue, chrooted);
  return given && leads_to(*given, ours);
}

// Nothing if smtpd cannot get there at all.
std::optional<std::string> entry_for(const SocketAddress& ours, const PostfixConfig& postfix) {
  if (ours.path.empty()) {
    const std::string host = ours.host == "0.0.0.0" ? "127.0.0.1" : ours.host;
    return fmt::format("inet:{}:{}", host.find(':') == std::string::npos ? host : "[" + host + "]",
                       ours.port);
  }
  const fs::path whole = fs::absolute(ours.path);
  const fs::path inside = whole.lexically_relative(postfix.queue_directory);
  if (*inside.begin() != "..") return "unix:" + inside.string();
  return postfix.chrooted ? std::nullopt : std::optional("unix:" + whole.string());
}

class PostfixCheck {
 public:
  PostfixCheck(const Installation& installation, PostfixConfig postfix)
      : installation_(installation), postfix_(std::move(postfix)), ours_(installation.milter_address()) {
    for (const PostfixMilter& entry : postfix_milters(postfix_.milters.value)) {
      if (entry_leads_to(entry, ours_, postfix_.queue_directory, postfix_.chrooted)) {
        listed_ = entry;
      } else if (entry_leads_to(entry, ours_, postfix_.queue_directory, !postfix_.chrooted)) {
        misled_by_chroot_ = true;
      } else {
        others_.push_back(entry.text);
      }
    }
  }

  Findings findings() const {
    Findings found;
    for (auto fault : {check_listing(), check_default_action(), check_override_options(), check_proxy(),
                       check_socket_access()}) {
      if (fault) found.push_back(std::move(*fault));
    }
    if (found.empty()) {
      found.push_back({"postfix", Severity::ok,
                       fmt::format("{} uses the milter, and accepts mail without it", postfix_.service)});
    }
    check_other_milters(installation_, route(), found);
    check_other_filter(installation_, postfix_.content_filter.value, Place::after_thresher, found);
    check_other_filter(installation_, postfix_.proxy_filter.value, Place::before_thresher, found);
    std::ranges::copy(check_authentication(installation_, route()), std::back_inserter(found));
    return found;
  }

 private:
  MailRoute route() const {
    MailRoute route{.host_name = postfix_.host_name,
                    .policyd_spf_config = postfix_.policyd_spf_config,
                    .header_checks = postfix_.header_checks};
    for (const PostfixMilter& entry : postfix_milters(postfix_.milters.value)) {
      route.milters.push_back({.text = entry.text,
                               .address = address_of(entry, postfix_.queue_directory, postfix_.chrooted),
                               .is_thresher = listed_ && entry.text == listed_->text});
    }
    if (listed_) route.fix_to_put_thresher_last = {command_to_list(listed_->address), "postfix reload"};
    return route;
  }

  // Thresher goes last, so that it sees the headers that other milters add. Their default action stays.
  std::string command_to_list(const std::string& address) const {
    auto entries = others_;
    entries.push_back(others_.empty() ? address : fmt::format("{{ {}, default_action=accept }}", address));
    return postfix_.milters.command_to_set(fmt::to_string(fmt::join(entries, ", ")));
  }

  std::optional<Finding> check_listing() const {
    if (listed_) return std::nullopt;
    if (const auto entry = entry_for(ours_, postfix_)) {
      return postfix_fault(misled_by_chroot_
                               ? "smtpd looks for the socket in the wrong place, because of its chroot"
                               : "smtpd_milters does not name Thresher, so no mail is filtered",
                           command_to_list(*entry));
    }
    return Finding{
        "postfix",
        Severity::fault,
        fmt::format("smtpd is chrooted to {}, and the socket lies outside", postfix_.queue_directory),
        {installation_.advice_to_set(
             fmt::format("milter.listen: unix:{}/thresher/milter.sock", postfix_.queue_directory)),
         kRestartDaemon, command_to_list("unix:thresher/milter.sock"), "postfix reload"}};
  }

  std::optional<Finding> check_default_action() const {
    if (!listed_ && !others_.empty()) return std::nullopt;  // The fix for the listing covers it.
    const bool has_its_own = listed_ && !listed_->default_action.empty();
    const std::string& action = has_its_own ? listed_->default_action : postfix_.default_action.value;
    if (ascii::equals(action, "accept")) return std::nullopt;
    std::string fix = postfix_.default_action.command_to_set("accept");
    if (!others_.empty()) {
      fix = command_to_list(listed_->address);
    } else if (has_its_own) {
      fix += " && " + command_to_list(listed_->address);
    }
    return postfix_fault(
        fmt::format("milter_default_action is {}, so mail stops while Thresher is down", action), fix);
  }

  std::optional<Finding> check_override_options() const {
    auto options = postfix_list(postfix_.override_options.value);
    if (std::erase(options, "no_milters") == 0) return std::nullopt;
    return postfix_fault("receive_override_options has no_milters, so no mail is filtered",
                         postfix_.override_options.command_to_set(fmt::to_string(fmt::join(options, ","))));
  }

  std::optional<Finding> check_proxy() const {
    if (postfix_.proxy_filter.value.empty()) return std::nullopt;
    return Finding{
        "postfix",
        Severity::warning,
        fmt::format("with smtpd_proxy_filter, {} shows milters no content", postfix_.service),
        {"# In master.cf, keep Thresher in smtpd_milters of the smtpd that takes mail back from the proxy."}};
  }

  std::optional<Finding> check_socket_access() const {
    const auto owner = account_named(postfix_.mail_owner);
    if (ours_.path.empty() || !owner) return std::nullopt;
    const fs::path socket = fs::absolute(ours_.path);
    fs::path folder;
    for (const fs::path& step : socket.parent_path()) {
      folder /= step;
      if (!is_denied(*owner, folder, X_OK)) continue;
      return Finding{"socket",
                     Severity::fault,
                     fmt::format("the user {} may not enter {}", owner->name, folder.string()),
                     {fmt::format("setfacl -m u:{}:x {}", owner->name, shell_word(folder.string()))}};
    }
    if (!is_denied(*owner, socket, W_OK)) return std::nullopt;
    const auto give = [&](const fs::path& path, std::string_view mode) {
      return fmt::format("chgrp {0} {1} && chmod {2} {1}", owner->group, shell_word(path.string()), mode);
    };
    return Finding{
        "socket",
        Severity::fault,
        fmt::format("the user {} may not use {}", owner->name, socket.string()),
        {give(socket, "g+rw"), is_thresher_folder(folder)
                                   ? give(folder, "g+s") + "  # For the sockets of later starts."
                                   : installation_.advice_to_set("milter.socket_group: " + owner->group)}};
  }

  const Installation& installation_;
  PostfixConfig postfix_;
  SocketAddress ours_;
  std::optional<PostfixMilter> listed_;
  bool misled_by_chroot_ = false;
  std::vector<std::string> others_;
};

}  // namespace

std::optional<Findings> check_postfix(const Installation& installation) {
  std::optional<PostfixConfig> postfix;
  try {
    postfix = read_postfix_config();
  } catch (const Error& error) {
    return Findings{{"postfix", Severity::fault, error.what(), {"postfix check  # It names the mistake."}}};
  }
  if (!postfix) return std::nullopt;
  if (!postfix->service.empty()) return PostfixCheck(installation, std::move(*postfix)).findings();
  return Findings{postfix_fault("master.cf has no smtpd, so Postfix takes no mail by SMTP",
                                "postconf -M 'smtp/inet = smtp inet n - y - - smtpd'")};
}

}  // namespace thresher
