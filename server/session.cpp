// The only file that includes Beast, which is slow to compile.
#include "server/session.hpp"

#include <algorithm>
#include <optional>

#include <boost/asio/execution/outstanding_work.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/prefer.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <spdlog/spdlog.h>

#include "model/text.hpp"
#include "server/target.hpp"

namespace deflake::server {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using boost::system::error_code;
using Clock = std::chrono::steady_clock;

constexpr std::uint32_t header_limit = 64 * 1024;
constexpr std::size_t piece_size = std::size_t{64} * 1024;
constexpr std::chrono::seconds grace_when_stopping{5};
constexpr std::chrono::seconds drain_time{10};

template <class BeastText>
std::string to_string(const BeastText& text) {
  return {text.data(), text.size()};
}

bool is_host(const std::string& host) {
  const auto allowed = [](char c) { return is_letter(c) || is_digit(c) || contains(".-_:[]", {&c, 1}); };
  return !host.empty() && std::ranges::all_of(host, allowed);
}

class HttpSession final : public Session, public std::enable_shared_from_this<HttpSession> {
 public:
  HttpSession(tcp::socket socket, std::chrono::seconds timeout, Dispatcher& dispatcher, Sessions& sessions)
      : socket_{std::move(socket)},
        timer_{socket_.get_executor()},
        timeout_{timeout},
        dispatcher_{dispatcher},
        sessions_{sessions} {
    sessions_.insert(this);
  }
  HttpSession(const HttpSession&) = delete;
  HttpSession& operator=(const HttpSession&) = delete;
  ~HttpSession() override { sessions_.erase(this); }

  void read_header() {
    parser_.emplace();
    parser_->header_limit(header_limit);
    parser_->body_limit(UINT64_MAX);  // Each route has its own, which is checked here.
    job_.emplace(Job{.body = dispatcher_.new_spool()});
    stage_ = Stage::waiting;
    close_after(timeout_);
    http::async_read_header(socket_, buffer_, *parser_, then(&HttpSession::on_header));
  }

  void stop() override {
    stopping_ = true;
    if (stage_ != Stage::working) close_after(stage_ == Stage::waiting ? std::chrono::seconds{0} : timeout_);
  }

 private:
  enum class Stage { waiting, receiving, working, sending };

  // A completion handler that keeps the session alive.
  struct Then {
    std::shared_ptr<HttpSession> session;
    void (HttpSession::*step)(const error_code&);
    void operator()(const error_code& error, std::size_t /*bytes*/) const { ((*session).*step)(error); }
  };
  Then then(void (HttpSession::*step)(const error_code&)) { return {shared_from_this(), step}; }

  void close_after(std::chrono::seconds wait) {
    auto deadline = Clock::now() + wait;
    if (stopping_) {
      last_deadline_ = std::min(last_deadline_, Clock::now() + grace_when_stopping);
      deadline = std::min(deadline, last_deadline_);
    }
    timer_.expires_at(deadline);
    timer_.async_wait([weak = weak_from_this()](const error_code& cancelled) {
      const auto self = weak.lock();
      if (cancelled || !self || self->stage_ == Stage::working || self->timer_.expiry() > Clock::now()) return;
      error_code ignored;
      self->socket_.close(ignored);
    });
  }

  void on_header(const error_code& error) {
    started_ = Clock::now();
    if (error) return on_read_error(error);
    stage_ = Stage::receiving;
    if (auto refusal = admit()) return send(std::move(*refusal));
    if (parser_->is_done()) return dispatch();
    // Beast reads no more at a time than the buffer already has room for.
    buffer_.reserve(piece_size);
    piece_.resize(piece_size);
    if (!equals_ignoring_case(job_->request.header("expect"), "100-continue")) return read_body({});
    static constexpr std::string_view go_on = "HTTP/1.1 100 Continue\r\n\r\n";
    asio::async_write(socket_, asio::buffer(go_on.data(), go_on.size()), then(&HttpSession::read_body));
  }

  // Fills in the job from the request's head, or says why its body is not wanted.
  std::optional<api::Response> admit() {
    const auto& head = parser_->get();
    auto& request = job_->request;
    request.method = to_string(head.method_string());
    for (const auto& field : head) {
      auto& value = request.headers[to_lower(to_string(field.name_string()))];
      value += (value.empty() ? "" : ", ") + to_string(field.value());
    }
    const auto host = request.header("host");
    request.origin = is_host(host) ? "http://" + host : origin_of(socket_.local_endpoint());
    request.actor = {"anonymous", true};
    if (const auto parsed = parse_target(to_string(head.target()), request); !parsed)
      return api::problem(parsed.error());

    auto route = api::find_route(request);
    if (auto* refusal = std::get_if<api::Response>(&route)) return std::move(*refusal);
    job_->route = std::get<const api::Route*>(route);
    const auto encoding = parse_content_encoding(request.header("content-encoding"));
    if (!encoding) return api::problem(encoding.error());
    job_->encoding = *encoding;
    if (parser_->content_length().value_or(0) > body_limit()) return api::problem(body_too_large(body_limit()));
    return std::nullopt;
  }

  std::size_t body_limit() const { return dispatcher_.body_limit(*job_->route); }

  void read_body(const error_code& error) {
    if (error) return;
    parser_->get().body().data = piece_.data();
    parser_->get().body().size = piece_.size();
    close_after(timeout_);
    http::async_read_some(socket_, buffer_, *parser_, then(&HttpSession::on_body));
  }

  void on_body(const error_code& error) {
    if (error && error != http::error::need_buffer) return on_read_error(error);
    const auto size = piece_.size() - parser_->get().body().size;
    if (job_->body.size() + size > body_limit()) return send(api::problem(body_too_large(body_limit())));
    try {
      job_->body.append({piece_.data(), size});
    } catch (const std::system_error& failure) {
      return send(out_of_room(failure));
    }
    parser_->is_done() ? dispatch() : read_body({});
  }

  void on_read_error(const error_code& error) {
    if (error.category() != make_error_code(http::error::end_of_stream).category()) return;
    if (error == http::error::end_of_stream) return;
    if (error == http::error::header_limit) {
      return send(api::problem(431, fmt::format("The URL and headers are longer than {} bytes", header_limit)));
    }
    send(api::problem(400, error == http::error::partial_message
                               ? "The request is cut off: the connection ended before all of it had arrived"
                               : fmt::format("The request is not valid HTTP: {}", error.message())));
  }

  void dispatch() {
    stage_ = Stage::working;
    timer_.cancel();
    // Tracked work keeps the network thread running until the answer is sent. The worker hands over its reference
    // too, so that the session always dies on that thread.
    auto network = asio::prefer(socket_.get_executor(), asio::execution::outstanding_work.tracked);
    dispatcher_.submit(std::move(*job_), [self = shared_from_this(), network](api::Response response) mutable {
      asio::post(network, [self = std::move(self), response = std::move(response)]() mutable {
        self->send(std::move(response));
      });
    });
  }

  void send(api::Response response) {
    const auto& head = parser_->get();
    log(response.status);
    serializer_.reset();
    reply_ = {};
    reply_.version(parser_->is_header_done() ? head.version() : 11);
    reply_.result(response.status);
    reply_.keep_alive(parser_->is_done() && head.keep_alive() && !stopping_);
    reply_.set("X-Content-Type-Options", "nosniff");
    for (const auto& [name, value] : response.headers) reply_.set(name, value);
    if (response.status != 304) {
      reply_.set(http::field::content_type, response.content_type);
      reply_.content_length(response.body.size());
    }
    if (head.method() != http::verb::head) reply_.body() = std::move(response.body);
    serializer_.emplace(reply_);
    stage_ = Stage::sending;
    last_deadline_ = Clock::time_point::max();  // Its own work may have outlasted the grace.
    write_some({});
  }

  void write_some(const error_code& error) {
    if (error) return;
    if (!serializer_->is_done()) {
      close_after(timeout_);
      return http::async_write_some(socket_, *serializer_, then(&HttpSession::write_some));
    }
    if (reply_.keep_alive() && !stopping_) return read_header();
    error_code ignored;
    socket_.shutdown(tcp::socket::shutdown_send, ignored);
    if (parser_->is_done() && buffer_.size() == 0) return;
    // Closing with a body unread would reset the connection, and a client still sending would never see the answer.
    close_after(drain_time);
    piece_.resize(piece_size);
    drain({});
  }

  void drain(const error_code& error) {
    if (!error) socket_.async_read_some(asio::buffer(piece_), then(&HttpSession::drain));
  }

  void log(int status) const {
    const auto& head = parser_->get();
    const auto level = status >= 400 || head.method() != http::verb::get ? spdlog::level::info : spdlog::level::debug;
    if (!spdlog::should_log(level)) return;
    const auto target = to_string(head.target());
    const std::chrono::duration<double, std::milli> took = Clock::now() - started_;
    spdlog::log(level, "{} {} {} {:.1f} ms", to_string(head.method_string()), quote(target.substr(0, target.find('?'))),
                status, took.count());
  }

  tcp::socket socket_;
  asio::steady_timer timer_;
  std::chrono::seconds timeout_;
  Dispatcher& dispatcher_;
  Sessions& sessions_;
  Stage stage_ = Stage::waiting;
  bool stopping_ = false;
  Clock::time_point last_deadline_ = Clock::time_point::max();
  Clock::time_point started_;
  boost::beast::flat_buffer buffer_{header_limit + piece_size};
  std::string piece_;
  std::optional<http::request_parser<http::buffer_body>> parser_;
  std::optional<Job> job_;
  http::response<http::string_body> reply_;
  std::optional<http::response_serializer<http::string_body>> serializer_;
};

}  // namespace

void start_session(tcp::socket socket, std::chrono::seconds timeout, Dispatcher& dispatcher, Sessions& sessions) {
  error_code ignored;
  socket.set_option(tcp::no_delay{true}, ignored);
  std::make_shared<HttpSession>(std::move(socket), timeout, dispatcher, sessions)->read_header();
}

std::string origin_of(const tcp::endpoint& endpoint) {
  const auto host = endpoint.address().to_string();
  return fmt::format("http://{}:{}", endpoint.address().is_v6() ? "[" + host + "]" : host, endpoint.port());
}

}  // namespace deflake::server
