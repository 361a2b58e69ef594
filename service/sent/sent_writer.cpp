#include "service/sent/sent_writer.hpp"

#include "core/error.hpp"
#include "platform/clock.hpp"
#include "platform/log.hpp"

namespace thresher {
namespace {

constexpr std::chrono::milliseconds kSentMailPause{200};
constexpr std::size_t kMostWaitingSentMail = 4000;

}  // namespace

SentWriter::SentWriter(const Guarded<std::shared_ptr<const Settings>>& settings)
    : settings_(settings), store_(settings.get()->database, Access::existing) {
  writer_.emplace("remembering outgoing mail", kSentMailPause, [this] { write_backlog(); });
}

SentWriter::~SentWriter() {
  writer_.reset();
  try {
    write_backlog();
    write_backlog();  // The first call may only have finished an earlier attempt.
  } catch (const std::exception& error) {
    log(Level::error, std::string("the latest outgoing mail is not remembered: ") + cause_of(error));
  }
}

void SentWriter::remember(SentMail mail) {
  waiting_.with([&](Backlog& backlog) {
    if (backlog.mail.size() < kMostWaitingSentMail) backlog.mail.push_back(std::move(mail));
  });
}

void SentWriter::note_own(std::string address) {
  waiting_.with([&](Backlog& backlog) { backlog.own_addresses.insert(std::move(address)); });
}

void SentWriter::write_backlog() {
  if (writing_.is_empty()) writing_ = waiting_.exchange({});
  if (writing_.is_empty()) return;
  auto transaction = store_.write();
  for (const std::string& address : writing_.own_addresses) note_own_address(transaction, address, now());
  remember_sent_mail(transaction, writing_.mail, *settings_.get(), now());
  transaction.commit();
  writing_ = {};
}

}  // namespace thresher
