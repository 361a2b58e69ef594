#pragma once

#include <functional>
#include <span>
#include <string>

#include "mailbox/reader.hpp"

namespace thresher {

/// What to do with one message's result, in input order, on the calling thread.
using Finish = std::function<void()>;

/// Reads the mail under `paths` in bounded memory, and runs `work` on every core for each item, skipped
/// ones included. An exception from anywhere stops the job and is thrown from here.
void process_mail(std::span<const std::string> paths, const std::function<Finish(MailItem&)>& work);

}  // namespace thresher
