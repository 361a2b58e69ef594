#include "storage/postgres/postgres.hpp"

#include <fmt/core.h>
#include <poll.h>

#include <algorithm>
#include <array>
#include <exception>
#include <map>

#include "core/error.hpp"
#include "core/location.hpp"
#include "storage/postgres/libpq.hpp"
#include "storage/postgres/wire.hpp"
#include "storage/schema.hpp"

namespace thresher {
namespace {

// Longer than the wait for the write lock, so that silence means a server that hangs.
constexpr int kSilenceMilliseconds = 30'000;

// A node that is cut off while it holds a lock must not hold the others up for long. Keepalives notice it on
// a quiet connection, and the user timeout on a busy one. That is for writers alone: it would also end an
// export whose reader pauses.
constexpr std::string_view kSetUpSession =
    "SELECT current_setting('server_encoding'),"
    " set_config('lock_timeout', '20s', false), set_config('tcp_keepalives_idle', '5', false),"
    " set_config('tcp_keepalives_interval', '1', false), set_config('tcp_keepalives_count', '3', false)";
constexpr std::string_view kSetUpAppend =
    "SELECT set_config('tcp_user_timeout', '8000', true), set_config('synchronous_commit', 'off', true)";
// Writers take this lock first and hold it until they commit, so model versions commit in order.
constexpr std::string_view kSetUpWrite =
    "SELECT set_config('tcp_user_timeout', '8000', true),"
    " pg_advisory_xact_lock(hashtext('thresher'), hashtext(current_schema()))";

struct PostgresRelease {
  void operator()(PGconn* connection) const { libpq().PQfinish(connection); }
  void operator()(PGresult* result) const { libpq().PQclear(result); }
  void operator()(PQconninfoOption* options) const { libpq().PQconninfoFree(options); }
};

using PostgresResult = std::unique_ptr<PGresult, PostgresRelease>;

// libpq quotes the parts of a URL that it cannot use, and a password with a bare "@" or "/" in it
// ends up as a host or a port. So such a URL is refused here, in words of our own.
void require_clear_url(const std::string& url) {
  const std::unique_ptr<PQconninfoOption, PostgresRelease> options(
      libpq().PQconninfoParse(url.c_str(), nullptr));
  const auto authority = url.find("://") + 3;
  const auto at = url.find('@');
  const bool ambiguous = at != std::string::npos && (at != url.rfind('@') || url.find('/', authority) < at);
  if (options && !ambiguous && !shown_location(url).ends_with("://...")) return;
  throw Error(
      Fault::config,
      "the database URL is malformed: write postgresql://USER:PASSWORD@HOST/NAME?KEY=VALUE with libpq's "
      "keys, and percent-encode any @ / or % inside a part (%40 %2F %25)");
}

class Postgres final : public Backend {
 public:
  explicit Postgres(const std::string& url) : name_(shown_location(url)) {
    require_clear_url(url);
    // What the URL itself sets overrides the keys before it. The short waits notice a cut cable.
    const std::array keys{
        "connect_timeout",  "keepalives_idle", "keepalives_interval", "tcp_user_timeout",
        "application_name", "dbname",          "client_encoding",     static_cast<const char*>(nullptr)};
    const std::array<const char*, keys.size()> values{"3", "5", "1", "8000", "thresher", url.c_str(), "UTF8"};
    connection_.reset(pq_.PQconnectdbParams(keys.data(), values.data(), 1));
    require(pq_.PQstatus(connection()) == CONNECTION_OK);
    pq_.PQsetNoticeProcessor(
        connection(), [](void*, const char*) {}, nullptr);
    require(pq_.PQsetnonblocking(connection(), 1) == 0 && pq_.PQenterPipelineMode(connection()) == 1);
    run(kSetUpSession, {}, 1, [&](const Row& row) { encoding_ = row.bytes(0); });
    if (encoding_ != "UTF8" && encoding_ != "SQL_ASCII") narrow_.emplace(encoding_);
  }

  void begin(Mode mode) override {
    execute(mode == Mode::read ? "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
                               : "BEGIN ISOLATION LEVEL READ COMMITTED");
    if (mode == Mode::write) execute(kSetUpWrite);
    if (mode == Mode::append) execute(kSetUpAppend);
  }

  void commit() override { execute("COMMIT"); }

  void wait_for_appenders(std::string_view table) override { execute(fmt::format("LOCK TABLE {}", table)); }

  void rollback() noexcept override {
    try {
      if (connection_) execute("ROLLBACK");
    } catch (const std::exception&) {
      connection_.reset();
    }
  }

  bool claim_maintenance() override {
    bool claimed = false;
    run("SELECT pg_try_advisory_xact_lock(hashtext('thresher maintenance'), hashtext(current_schema()))", {},
        1, [&](const Row& row) { claimed = row.integer(0) != 0; });
    return claimed;
  }

  void run(std::string_view sql, std::span<const Value> values, std::size_t runs,
           const RowHandler& on_row) override {
    if (!connection_) throw Error(Fault::unavailable, name_ + ": the connection is lost");
    try {
      const std::size_t width = values.size() / runs;
      const std::string& statement = prepared(sql, values.first(width));
      // libpq holds a whole pipeline's results in memory, so a long batch goes in parts.
      constexpr std::size_t kMostAtOnce = 2048;
      for (std::size_t first = 0; first < runs; first += kMostAtOnce) {
        const std::size_t count = std::min(kMostAtOnce, runs - first);
        for (std::size_t i = first; i < first + count; ++i) send(statement, values.subspan(i * width, width));
        if (runs == 1) pq_.PQsetSingleRowMode(connection());  // A whole table streams through.
        receive(on_row);
      }
    } catch (...) {
      connection_.reset();  // The pipeline is in an unknown state. The server rolls back.
      throw;
    }
  }

  std::vector<std::string> table_names() override {
    std::vector<std::string> names;
    run("SELECT tablename FROM pg_tables WHERE schemaname = current_schema()", {}, 1,
        [&](const Row& row) { names.emplace_back(row.bytes(0)); });
    return names;
  }

  // A new database may as well be one whose text other tools can read.
  void prepare_for_writing() override {
    if (narrow_ && table_names().empty())
      throw failure(Fault::config, "its encoding is " + encoding_ + "; create it with --encoding UTF8");
  }

  std::string_view type_name(ColumnType type) const override {
    constexpr std::array<std::string_view, 4> kNames{"BIGINT", "DOUBLE PRECISION", "TEXT COLLATE \"C\"",
                                                     "BYTEA"};
    return kNames.at(static_cast<std::size_t>(type));
  }

  // The subquery makes the patterns once, and not for each row.
  std::string holds_words(std::string_view text, std::string_view words) const override {
    return fmt::format(
        R"({} LIKE ALL (CAST((SELECT string_to_array('%' || replace(regexp_replace({}, E'[%_\\\\]', )"
        R"(E'\\\\\\&', 'g'), ' ', '% %') || '%', ' ')) AS TEXT[])))",
        text, words);
  }

  bool is_current() override {
    // The first read takes in a restarted server's farewell, and the second finds the socket closed.
    return connection_ && pq_.PQconsumeInput(connection()) == 1 && pq_.PQconsumeInput(connection()) == 1;
  }

  // PostgreSQL's files do not shrink when rows go, so this adds up the rows themselves.
  std::int64_t used_bytes() override {
    std::int64_t bytes = 0;
    for (const Table& table : all_tables()) bytes += bytes_in(table, percent_to_sample(table));
    return bytes;
  }

  std::int64_t bytes_without(std::span<const Table> tables) override {
    std::int64_t bytes = 0;
    for (const Table& table : all_tables()) {
      if (std::ranges::find(tables, table.name, &Table::name) == tables.end())
        bytes += bytes_in(table, "100");
    }
    return bytes;
  }

  // Both are the server's own business: autovacuum, and its checksums.
  void release_space() override {}
  std::vector<std::string> damage() override { return {}; }

 private:
  PGconn* connection() { return connection_.get(); }

  void execute(std::string_view sql) { run(sql, {}, 1, {}); }

  // All of a table of up to a thousand pages, and that many of a larger one.
  static std::string percent_to_sample(const Table& table) {
    return fmt::format("LEAST(100, 100.0 * 1000 * 8192 / (pg_relation_size('{}') + 1))", table.name);
  }

  std::int64_t bytes_in(const Table& table, std::string_view percent) {
    constexpr int kRowOverhead = 64;  // The row's header, its numbers and its index entries.
    std::string size = std::to_string(kRowOverhead);
    for (const Column& column : table.columns) {
      if (column.type >= ColumnType::text)
        size += fmt::format(" + COALESCE(octet_length({}), 0)", column.name);
    }
    std::int64_t sum = 0;
    run(fmt::format("SELECT CAST(SUM({0}) * 100 / {1} AS BIGINT) FROM {2} TABLESAMPLE SYSTEM ({1})", size,
                    percent, table.name),
        {}, 1, [&](const Row& row) { sum = row.integer(0); });
    return sum;
  }

  Error failure(Fault fault, std::string_view message) const {
    return {fault, fmt::format("{}: {}", name_, message.substr(0, message.find('\n')))};
  }

  void require(bool succeeded) {
    if (!succeeded) throw failure(Fault::unavailable, pq_.PQerrorMessage(connection()));
  }

  const std::string& prepared(std::string_view sql, std::span<const Value> values) {
    if (const auto known = statements_.find(sql); known != statements_.end()) return known->second;
    const auto& [text, name] = *statements_.emplace(sql, fmt::format("s{}", statements_.size())).first;
    require(pq_.PQsendPrepare(connection(), name.c_str(), text.c_str(), static_cast<int>(values.size()),
                              WireParameters(values, narrow_).types.data()) == 1);
    receive({});
    return name;
  }

  void send(const std::string& statement, std::span<const Value> values) {
    const WireParameters wire(values, narrow_);
    require(pq_.PQsendQueryPrepared(connection(), statement.c_str(), static_cast<int>(values.size()),
                                    wire.data.data(), wire.lengths.data(), wire.formats.data(), 1) == 1);
  }

  // Null after the last result of each statement.
  PostgresResult next_result() {
    while (pq_.PQisBusy(connection()) == 1) {
      const int unsent = pq_.PQflush(connection());
      require(unsent >= 0);
      if (pq_.PQisBusy(connection()) == 0) break;  // Flushing reads as well.
      pollfd socket{pq_.PQsocket(connection()), static_cast<short>(POLLIN | (unsent > 0 ? POLLOUT : 0)), 0};
      if (poll(&socket, 1, kSilenceMilliseconds) == 0)
        throw failure(Fault::unavailable, "the server does not answer");
      require(pq_.PQconsumeInput(connection()) == 1);
    }
    require(pq_.PQstatus(connection()) == CONNECTION_OK);
    return PostgresResult(pq_.PQgetResult(connection()));
  }

  void receive(const RowHandler& on_row) {
    require(pq_.PQpipelineSync(connection()) == 1);
    while (true) {
      const PostgresResult result = next_result();
      if (!result) continue;
      const auto status = pq_.PQresultStatus(result.get());
      if (status == PGRES_PIPELINE_SYNC) return;
      if (status == PGRES_FATAL_ERROR) {
        const char* state = pq_.PQresultErrorField(result.get(), PG_DIAG_SQLSTATE);
        const bool locked = state != nullptr && std::string_view(state) == "55P03";
        throw failure(locked ? Fault::try_again : Fault::io, pq_.PQresultErrorMessage(result.get()));
      }
      for (int row = 0; on_row && row < pq_.PQntuples(result.get()); ++row)
        on_row(WireRow(result.get(), row, narrow_.has_value()));
    }
  }

  const Libpq& pq_ = libpq();
  std::string name_;
  std::string encoding_;
  std::optional<NarrowText> narrow_;
  std::unique_ptr<PGconn, PostgresRelease> connection_;
  std::map<std::string, std::string, std::less<>> statements_;
};

}  // namespace

std::unique_ptr<Backend> open_postgres(const std::string& url) {
  return std::make_unique<Postgres>(url);
}

}  // namespace thresher
