#pragma once

#include <libpq-fe.h>

#include "platform/shared_library.hpp"

namespace thresher {

// clang-format off
#define THRESHER_LIBPQ_FUNCTIONS(F)                                                                 \
  F(PQclear) F(PQconnectdbParams) F(PQconninfoFree) F(PQconninfoParse) F(PQconsumeInput)            \
  F(PQenterPipelineMode) F(PQerrorMessage) F(PQfinish) F(PQflush) F(PQftype) F(PQgetResult)         \
  F(PQgetisnull) F(PQgetlength) F(PQgetvalue) F(PQisBusy) F(PQntuples) F(PQpipelineSync)            \
  F(PQresultErrorField) F(PQresultErrorMessage) F(PQresultStatus) F(PQsendPrepare)                  \
  F(PQsendQueryPrepared) F(PQsetNoticeProcessor) F(PQsetSingleRowMode) F(PQsetnonblocking)          \
  F(PQsocket) F(PQstatus)
// clang-format on

/// libpq, loaded at first use: SQLite sites need not install it, nor wait for it and the twenty
/// libraries behind it at every start.
struct Libpq {
  THRESHER_LIBPQ_FUNCTIONS(THRESHER_DECLARE_FUNCTION)
};

/// Throws if libpq 14 or later is not installed.
inline const Libpq& libpq() {
  static const Libpq functions = [] {
    const SharedLibrary library("libpq.so.5", "PostgreSQL needs libpq 14 or later (libpq5)");
    return Libpq{THRESHER_LIBPQ_FUNCTIONS(THRESHER_LOAD_FUNCTION)};
  }();
  return functions;
}

}  // namespace thresher
