#include "server/http/session.hpp"

#include <boost/asio/steady_timer.hpp>

#include "api/pages/pages.hpp"
#include "server/http/message.hpp"
#include "server/log.hpp"

namespace deflake::server {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;
using Clock = std::chrono::steady_clock;
using std::chrono::seconds;

constexpr std::size_t head_piece = std::size_t{16} * 1024;
constexpr std::size_t body_piece = std::size_t{256} * 1024;
constexpr seconds grace{5};  // For a body while the server stops, and for the head of a connection too many.
constexpr seconds drain_time{10};

bool is_host(const std::string& host) {
  const auto allowed = [](char c) { return is_letter(c) || is_digit(c) || contains(".-_:[]", {&c, 1}); };
  return !host.empty() && std::ranges::all_of(host, allowed);
}

class HttpSession final : public Session, public std::enable_shared_from_this<HttpSession> {
 public:
  HttpSession(std::unique_ptr<Transport> transport, const SessionContext& context, bool is_surplus)
      : transport_{std::move(transport)},
        timer_{transport_->socket.get_executor()},
        context_{context},
        sessions_{is_surplus ? context.surplus : context.served},
        timeout_{is_surplus ? grace : seconds{context.options.client_timeout}} {
    error_code gone;
    peer_ = transport_->socket.remote_endpoint(gone).address().to_string();
    from_sso_proxy_ = !gone && context.options.sso_proxies.contains(peer_);
    sessions_.insert(this);
    ++context_.server.metrics.connections;
  }
  HttpSession(const HttpSession&) = delete;
  HttpSession& operator=(const HttpSession&) = delete;
  ~HttpSession() override {
    sessions_.erase(this);
    --context_.server.metrics.connections;
  }

  void start() {
    await_request();
    transport_->start(then(&HttpSession::advance));
  }

  void stop() override {
    stopping_ = true;
    if (stage_ != Stage::working) give_up_after(stage_ == Stage::waiting ? seconds{0} : timeout_);
  }

  Clock::time_point idle_since() const override {
    return stage_ == Stage::waiting && !stopping_ ? since_ : Clock::time_point::max();
  }

 private:
  enum class Stage { waiting, receiving, working, sending };

  // A callback that keeps the session alive, and goes on unless the connection failed.
  Transport::Done then(void (HttpSession::*step)()) {
    return [self = shared_from_this(), step](const error_code& error, std::size_t /*bytes*/) {
      if (!error) ((*self).*step)();
    };
  }

  void give_up_after(Clock::duration wait) {
    auto deadline = Clock::now() + wait;
    if (stopping_) {
      last_deadline_ = std::min(last_deadline_, Clock::now() + grace);
      deadline = std::min(deadline, last_deadline_);
    }
    timer_.expires_at(deadline);
    timer_.async_wait([weak = weak_from_this()](const error_code& cancelled) {
      const auto self = weak.lock();
      if (!cancelled && self && self->stage_ != Stage::working && self->timer_.expiry() <= Clock::now())
        self->give_up();
    });
  }

  void give_up() {
    error_code ignored;
    too_slow_ = stage_ == Stage::receiving;  // It is told so once its read has ended.
    too_slow_ ? transport_->socket.cancel(ignored) : transport_->socket.close(ignored);
  }

  seconds time_for(std::size_t bytes) const {
    return timeout_ + seconds{static_cast<std::int64_t>(bytes) / context_.options.min_rate};
  }

  void await_request() {
    parser_.emplace([this](std::string_view piece) { take_body(piece); });
    job_.emplace(Job{.body = context_.dispatcher.new_spool()});
    stage_ = Stage::waiting;
    since_ = Clock::now();
    give_up_after(timeout_);
  }

  // Parses what has arrived, and reads on if that is not enough.
  void advance() {
    const bool had_head = parser_->is_header_done();
    const auto used = parser_->feed(input_);
    if (refusal_) return send(*std::exchange(refusal_, std::nullopt));
    if (!used) return send(used.error());
    input_.erase(0, *used);
    if (!had_head && parser_->is_header_done()) return on_head();
    if (parser_->is_done()) return hand_over(&Dispatcher::submit);
    if (had_head)
      give_up_after(std::min<Clock::duration>(timeout_, since_ + time_for(job_->body.size()) - Clock::now()));
    const auto wanted = had_head ? std::clamp(job_->body.size(), head_piece, body_piece) : head_piece;
    if (piece_.size() < wanted) piece_.resize(wanted);
    transport_->read_some(
        asio::buffer(piece_, wanted),
        [self = shared_from_this()](const error_code& error, std::size_t size) { self->on_read(error, size); });
  }

  void on_read(const error_code& error, std::size_t size) {
    if (too_slow_ && stopping_) return send(api::problem(503, "The server is stopping. Send the request again"));
    if (too_slow_) {
      return send(api::problem(
          408, fmt::format("The body came too slowly: it may pause for {} s, and must average {} KiB a second",
                           timeout_.count(), context_.options.min_rate >> 10)));
    }
    if (error == asio::error::eof && parser_->got_some()) {
      return send(api::problem(400, "The request is cut off: the connection ended before all of it had arrived"));
    }
    if (error) return;
    // Within a body, what has come is mostly taken whole, and needs no copy.
    const std::string_view piece{piece_.data(), size};
    const auto used = input_.empty() && parser_->is_header_done() ? parser_->feed(piece) : std::size_t{0};
    if (!used && !refusal_) return send(used.error());
    input_.append(piece.substr(used.value_or(size)));
    advance();
  }

  void on_head() {
    since_ = Clock::now();
    if (auto refusal = route()) return send(std::move(*refusal));
    // A short body that has come along with its head need not wait for it to be admitted.
    const auto length = parser_->content_length().value_or(UINT64_MAX);
    if (!parser_->is_done() && length <= std::min(input_.size(), head_piece)) return advance();
    hand_over(parser_->is_done() ? &Dispatcher::submit : &Dispatcher::admit);
  }

  // Fills in the job from the request's head, or says what is wrong with it.
  std::optional<api::Response> route() {
    auto& request = job_->request;
    const auto described = parser_->describe(request);
    request.id = request_id_for(request);
    request.peer = peer_;
    request.from_sso_proxy = from_sso_proxy_;
    request.origin = origin_for(request);
    if (&sessions_ == &context_.surplus) {
      return api::problem(503, fmt::format("The server has its limit of {} connections. Send the request again later",
                                           context_.options.connections));
    }
    if (!described) return api::problem(described.error());
    auto found = api::find_route(request);
    if (auto* refusal = std::get_if<api::Response>(&found)) return std::move(*refusal);
    job_->route = std::get<const api::Route*>(found);
    const auto encoding = parse_content_encoding(request.header("content-encoding"));
    if (!encoding) return api::problem(encoding.error());
    job_->encoding = *encoding;
    return std::nullopt;
  }

  std::string origin_for(const api::Request& request) const {
    if (!context_.options.access.public_url.empty()) return context_.options.access.public_url;
    const auto scheme = request.header("x-forwarded-proto") == "https" ? "https" : transport_->scheme();
    const auto host = request.header("host");
    error_code ignored;
    return is_host(host) ? fmt::format("{}://{}", scheme, host)
                         : origin_of(scheme, transport_->socket.local_endpoint(ignored));
  }

  void hand_over(void (Dispatcher::*work)(Job&, Dispatcher::Done)) {
    stage_ = Stage::working;
    job_->request.now = wall_clock();
    // Tracked work keeps the network thread running until the answer is sent. The worker hands over its reference
    // too, so that the session always dies on that thread.
    auto network = asio::prefer(transport_->socket.get_executor(), asio::execution::outstanding_work.tracked);
    auto done = [self = shared_from_this(), network](std::optional<api::Response> answer) mutable {
      asio::post(network, [self = std::move(self), answer = std::move(answer)]() mutable {
        answer ? self->send(std::move(*answer)) : self->on_admitted();
      });
    };
    (context_.dispatcher.*work)(*job_, std::move(done));
  }

  // Runs `store` unless the body would be too large, and notes any reason to stop reading it.
  template <class Store>
  void make_room(std::size_t size, Store store) {
    const auto limit = context_.dispatcher.body_limit(*job_);
    if (!refusal_ && size > limit) refusal_ = api::problem(body_too_large(limit));
    try {
      if (!refusal_) store();
    } catch (const std::runtime_error& error) {
      refusal_ = context_.dispatcher.out_of_room(error);
    }
  }

  void on_admitted() {
    stage_ = Stage::receiving;
    const auto length = parser_->content_length().value_or(0);
    make_room(length, [&] { job_->body.expect(length); });
    if (refusal_ || !equals_ignoring_case(job_->request.header("expect"), "100-continue")) return advance();
    static constexpr std::string_view go_on = "HTTP/1.1 100 Continue\r\n\r\n";
    give_up_after(timeout_);
    transport_->write({asio::buffer(go_on.data(), go_on.size())}, then(&HttpSession::advance));
  }

  void take_body(std::string_view piece) {
    make_room(job_->body.size() + piece.size(), [&] { job_->body.append(piece); });
  }

  void send(api::Response response) {
    const auto& request = job_->request;
    const auto* const found = job_->route;
    response = api::pages::for_reader(std::move(response), request);
    const auto took = parser_->is_header_done() ? Clock::now() - since_ : Clock::duration{};
    log_request(request, response.status, took);
    context_.server.metrics.count_request(found == nullptr ? "" : found->method, found == nullptr ? "" : found->path,
                                          response.status, took);
    keep_alive_ = parser_->is_done() && parser_->get().keep_alive() && !stopping_ && &sessions_ == &context_.served;
    head_ = head_of(response, request, keep_alive_);
    if (request.method != "HEAD") body_ = std::move(response.body);
    const auto body =
        request.method == "HEAD" || response.lasting_body.empty() ? std::string_view{body_} : response.lasting_body;
    job_.reset();
    stage_ = Stage::sending;
    last_deadline_ = Clock::time_point::max();  // Its own work may have outlasted the grace.
    give_up_after(time_for(body.size()));
    transport_->write({asio::buffer(head_), asio::buffer(body)}, then(&HttpSession::on_sent));
  }

  void on_sent() {
    std::string{}.swap(body_);
    if (piece_.size() > head_piece) std::string{}.swap(piece_);
    if (keep_alive_ && !stopping_) {
      await_request();
      return advance();
    }
    error_code ignored;
    transport_->socket.shutdown(tcp::socket::shutdown_send, ignored);
    if (parser_->is_done() && input_.empty()) return;
    // Closing with a body unread would reset the connection, and a client still sending would never see the answer.
    piece_.resize(4 * head_piece);
    give_up_after(drain_time);
    drain();
  }

  // A sender that reads only when it has sent all gets as long as it keeps up the pace, up to the largest upload.
  void drain() {
    transport_->socket.async_read_some(asio::buffer(piece_), [self = shared_from_this()](const error_code& error,
                                                                                         std::size_t size) {
      if (error) return;
      self->drained_ += size;
      const auto counted = std::min(self->drained_, self->context_.options.limits.upload_bytes * 2);
      self->give_up_after(std::min<Clock::duration>(drain_time, self->since_ + self->time_for(counted) - Clock::now()));
      self->drain();
    });
  }

  std::unique_ptr<Transport> transport_;
  asio::steady_timer timer_;
  SessionContext context_;
  Sessions& sessions_;
  seconds timeout_;
  std::string peer_;
  bool from_sso_proxy_ = false;

  Stage stage_ = Stage::waiting;
  Clock::time_point since_;  // When it began to wait, and then when the head arrived.
  Clock::time_point last_deadline_ = Clock::time_point::max();
  bool stopping_ = false;
  bool too_slow_ = false;
  bool keep_alive_ = false;

  std::string piece_;
  std::string input_;
  std::optional<HttpParser> parser_;
  std::optional<Job> job_;
  std::optional<api::Response> refusal_;
  std::string head_;
  std::string body_;
  std::size_t drained_ = 0;
};

}  // namespace

void start_session(std::unique_ptr<Transport> transport, const SessionContext& context, bool is_surplus) {
  error_code ignored;
  transport->socket.set_option(tcp::no_delay{true}, ignored);
  std::make_shared<HttpSession>(std::move(transport), context, is_surplus)->start();
}

std::string origin_of(std::string_view scheme, const tcp::endpoint& endpoint) {
  const auto host = endpoint.address().to_string();
  return fmt::format("{}://{}:{}", scheme, endpoint.address().is_v6() ? "[" + host + "]" : host, endpoint.port());
}

}  // namespace deflake::server
