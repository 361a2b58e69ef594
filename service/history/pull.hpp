#pragma once

#include "core/scan_id.hpp"
#include "storage/store.hpp"

namespace thresher {

struct Pull {
  std::string script;
  std::size_t messages = 0;  ///< Those that the script looks for.
  std::size_t left_out = 0;  ///< They were marked, held or refused.
};

/// Writes the script that pulls the campaign of `member` into the folder `junk`, and notes its messages, so
/// that the moves teach nothing.
Pull prepare_pull(Store& store, ScanId member, const std::string& junk);

}  // namespace thresher
