#include "storage/postgres/connection.hpp"

#include <algorithm>
#include <bit>
#include <forward_list>

#include "storage/postgres/link.hpp"
#include "storage/postgres/text.hpp"

namespace deflake::storage {
namespace {

constexpr Oid bytea_oid = 17;
constexpr Oid int8_oid = 20;
constexpr Oid text_oid = 25;
constexpr Oid float8_oid = 701;
constexpr Oid numeric_oid = 1700;
constexpr int binary = 1;
constexpr int oldest_server = 14;
constexpr std::chrono::seconds time_to_commit{15};
constexpr std::chrono::milliseconds slow{100};

// Every statement is written for an index, and joins its tables in the order given. A plan is made once and kept.
// The timeouts free the locks of a server that has frozen or lost its machine.
constexpr auto session_settings = R"(
  SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off;
  SET enable_material = off; SET enable_memoize = off; SET join_collapse_limit = 1; SET jit = off;
  SET max_parallel_workers_per_gather = 0; SET plan_cache_mode = force_generic_plan;
  SET lock_timeout = '2min'; SET idle_in_transaction_session_timeout = '1min';
  SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 2; SET tcp_keepalives_count = 5;
  SET tcp_user_timeout = 15000;
  SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
)";

Oid oid_of(const Value& value) {
  const auto* const null = std::get_if<Type>(&value);
  return std::array{int8_oid, float8_oid, text_oid, bytea_oid}.at(null != nullptr ? static_cast<std::size_t>(*null)
                                                                                  : value.index());
}

std::int64_t from_big_endian(std::string_view bytes) {
  std::uint64_t value = !bytes.empty() && static_cast<signed char>(bytes.front()) < 0 ? UINT64_MAX : 0;
  for (const char byte : bytes) value = value << 8 | static_cast<unsigned char>(byte);
  return static_cast<std::int64_t>(value);
}

// A sum of whole numbers: its count of digits, the weight of the first, its sign, a scale, and digits of base 10,000.
std::int64_t from_numeric(std::string_view bytes) {
  const auto field = [&](std::int64_t index) { return from_big_endian(bytes.substr(2 * index, 2)); };
  std::uint64_t value = 0;
  for (std::int64_t digit = 0; digit <= field(1); ++digit)
    value = value * 10'000 + (digit < field(0) ? field(4 + digit) : 0);
  return static_cast<std::int64_t>(field(2) == 0 ? value : -value);
}

// Values in the binary form that libpq sends. They point into what they are made from.
class Arguments {
 public:
  explicit Arguments(std::span<const Value> values) : formats(values.size(), binary), numbers_(values.size()) {
    data.reserve(values.size());
    sizes.reserve(values.size());
    for (const auto& value : values) {
      const auto bytes = bytes_of(value);
      data.push_back(bytes.data());
      sizes.push_back(static_cast<int>(bytes.size()));
    }
  }

  std::vector<const char*> data;
  std::vector<int> sizes;
  std::vector<int> formats;

 private:
  std::string_view bytes_of(const Value& value) {
    if (const auto* integer = std::get_if<std::int64_t>(&value)) return big_endian(*integer);
    if (const auto* real = std::get_if<double>(&value)) return big_endian(std::bit_cast<std::int64_t>(*real));
    if (const auto* blob = std::get_if<Blob>(&value)) return blob->bytes;
    const auto* text = std::get_if<std::string>(&value);
    if (text == nullptr) return {};
    return needs_escaping(*text) ? escaped_.emplace_front(escape_text(*text)) : *text;
  }

  std::string_view big_endian(std::int64_t number) {
    auto& bytes = numbers_[data.size()];
    for (std::size_t at = 0; at < bytes.size(); ++at) bytes[at] = static_cast<char>(number >> (56 - 8 * at));
    return {bytes.data(), bytes.size()};
  }

  std::vector<std::array<char, 8>> numbers_;
  std::forward_list<std::string> escaped_;
};

class Statement final : public Cursor {
 public:
  Statement(std::string its_name, std::vector<Oid> its_types)
      : name{std::move(its_name)}, types{std::move(its_types)} {}

  bool next() override { return ++row_ < PQntuples(result.get()); }

  void close() noexcept override {
    result.reset();
    row_ = -1;
  }

  bool is_null(int column) const override { return PQgetisnull(result.get(), row_, column) != 0; }

  std::int64_t integer(int column) const override {
    const bool is_sum = PQftype(result.get(), column) == numeric_oid && !is_null(column);
    return is_sum ? from_numeric(raw(column)) : from_big_endian(raw(column));
  }

  double real(int column) const override { return std::bit_cast<double>(from_big_endian(raw(column))); }

  std::string_view bytes(int column) override {
    const auto stored = raw(column);
    if (PQftype(result.get(), column) != text_oid || !is_escaped(stored)) return stored;
    return unescaped_ = unescape_text(stored);
  }

  const std::string name;
  const std::vector<Oid> types;
  PgResult result{nullptr, PQclear};

 private:
  std::string_view raw(int column) const {
    return {PQgetvalue(result.get(), row_, column), static_cast<std::size_t>(PQgetlength(result.get(), row_, column))};
  }

  int row_ = -1;
  std::string unescaped_;
};

class PipelinedConnection final : public PostgresConnection {
 public:
  explicit PipelinedConnection(const std::string& url) : link_{url} {
    if (const int version = PQserverVersion(link_.handle()) / 10'000; version < oldest_server)
      throw StorageError{fmt::format("it is PostgreSQL {}, and {} or later is needed", version, oldest_server)};
    link_.run_script(session_settings);
  }

  void settle() override { link_.finish(); }
  void run_script(const std::string& sql) override { link_.run_script(sql); }
  bool in_transaction() const noexcept override { return link_.in_transaction(); }
  bool is_alive() noexcept override { return link_.is_alive(); }
  bool is_lost() const noexcept override { return link_.is_lost(); }

  // COMMIT is no error in a transaction that has failed, and only a warning where a standby was not waited for.
  void commit() override {
    link_.take_warning();
    send_plain("COMMIT");
    const auto result = link_.finish(Link::Clock::now() + time_to_commit);
    if (std::string_view{PQcmdStatus(result.get())} != "COMMIT") throw StorageError{"the transaction was rolled back"};
    if (const auto warning = link_.take_warning(); !warning.empty()) throw StorageError{warning};
  }

  // The first try is skipped where a statement that is still queued fails.
  void roll_back() noexcept override {
    for (int tries = 0; tries < 2 && in_transaction(); ++tries) {
      try {
        send_plain("ROLLBACK");
        link_.finish();
      } catch (const std::exception&) {
        continue;
      }
    }
  }

 private:
  void send_plain(const char* sql) {
    link_.queued(PQsendQueryParams(link_.handle(), sql, 0, nullptr, nullptr, nullptr, nullptr, binary));
  }

  Statement& prepared(std::string_view sql, std::span<const Value> values) {
    if (const auto found = statements_.find(sql); found != statements_.end()) {
      if (std::ranges::equal(found->second.types, values, {}, {}, oid_of)) return found->second;
      throw std::logic_error{fmt::format("a statement is used with two kinds of arguments: {}", sql)};
    }
    std::vector<Oid> types(values.size());
    std::ranges::transform(values, types.begin(), oid_of);
    std::string text{sql};
    std::ranges::replace(text, '?', '$');
    const auto name = fmt::format("s{}", ++prepared_);
    link_.queued(
        PQsendPrepare(link_.handle(), name.c_str(), text.c_str(), static_cast<int>(types.size()), types.data()));
    link_.finish();
    return statements_.try_emplace(std::string{sql}, name, std::move(types)).first->second;
  }

  int send_prepared(const Statement& statement, std::span<const Value> values) {
    const Arguments arguments{values};
    return PQsendQueryPrepared(link_.handle(), statement.name.c_str(), static_cast<int>(values.size()),
                               arguments.data.data(), arguments.sizes.data(), arguments.formats.data(), binary);
  }

  Cursor& open(std::string_view sql, std::span<const Value> values) override {
    auto& statement = prepared(sql, values);
    link_.queued(send_prepared(statement, values));
    const auto sent = Link::Clock::now();
    statement.result = link_.finish();
    // The tables may have grown within this transaction, which hears of no new statistics.
    if (const auto now = Link::Clock::now(); now - sent > slow && now - planned_ > 20 * slow) {
      send_plain("DISCARD PLANS");
      link_.finish();
      planned_ = now;
    }
    return statement;
  }

  void send(std::string_view sql, std::span<const Value> values) override {
    link_.queued(send_prepared(prepared(sql, values), values));
    link_.finish_if_long();
  }

  Link link_;
  BySql<Statement> statements_;
  std::int64_t prepared_ = 0;
  Link::Clock::time_point planned_;
};

}  // namespace

std::unique_ptr<PostgresConnection> connect_to_postgres(const std::string& url) {
  return std::make_unique<PipelinedConnection>(url);
}

}  // namespace deflake::storage
