#include "cli/inputs.hpp"

#include "cli/output.hpp"
#include "core/error.hpp"
#include "core/text/printable.hpp"
#include "storage/tables/owners.hpp"

namespace thresher {
namespace {

Owners known_owners(const Settings& settings) {
  try {
    Store store(settings.database, Access::existing);
    auto transaction = store.read();
    return stored_owners(transaction);
  } catch (const Error& error) {
    if (error.fault() != Fault::no_input) throw;
    return {};  // `train` is about to create the database.
  }
}

}  // namespace

void Inputs::for_each(std::span<const std::string> paths, const std::function<Finish(MailItem&)>& work) {
  if (paths.empty()) return;
  process_mail(paths, [&](MailItem& item) -> Finish {
    if (item.is_deleted && deleted_ == Deleted::skip) return [this] { ++deleted_messages_; };
    if (item.problem.empty()) {
      return [this, finish = work(item)] {
        ++messages_;
        finish();
      };
    }
    return [this, note = printable("skipped " + item.path + ": " + item.problem)] {
      ++skipped_;
      print_problem(note);
    };
  });
}

void Inputs::report() const {
  if (deleted_messages_ > 0) {
    print_problem("skipped " + counted(deleted_messages_, "message") + ": deleted, or a mailbox's own data");
  }
  if (skipped_ == 0) return;
  if (messages_ == 0) throw Error(Fault::bad_data, "found no mail; skipped " + counted(skipped_, "file"));
  print_problem("skipped " + counted(skipped_, "file"));
}

Message only_message(const std::string& path) {
  std::optional<Message> message;
  read_mail({&path, 1}, [&](const MailItem& item) {
    if (!item.problem.empty()) throw Error(Fault::bad_data, item.path + ": " + item.problem);
    if (message) throw Error(Fault::usage, path + " holds several messages; name one");
    message = parse_message(item.bytes);
  });
  if (!message) throw Error(Fault::no_input, path + " holds no message");
  return std::move(*message);
}

std::string user_given(const Invocation& invocation, const Settings& settings) {
  const auto given = invocation.value("--user");
  if (!given) return {};
  std::string user = settings.identities.user_of(*given, known_owners(settings));
  if (user.empty()) throw Error(Fault::usage, "--user: the name is empty");
  return user;
}

std::vector<std::string> users_given(const Invocation& invocation, const Settings& settings) {
  if (!invocation.has("--user")) return {};
  return {user_given(invocation, settings)};
}

}  // namespace thresher
