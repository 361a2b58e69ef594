#include "daemon/http/connection.hpp"

#include <algorithm>
#include <boost/asio/post.hpp>
#include <boost/asio/write.hpp>

#include "config/quantity.hpp"
#include "core/text/ascii.hpp"

namespace thresher {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using boost::system::error_code;

constexpr std::size_t kLargestHead = 32 << 10;
constexpr std::uint64_t kLargestBody = 64 << 20;
constexpr std::uint64_t kMostBodyBytes = 2 * kLargestBody;
constexpr int kMostScrapes = 16;
constexpr std::chrono::seconds kTimeForHead{10};
constexpr std::chrono::seconds kTimeForBody{60};
constexpr std::chrono::seconds kTimeForResponse{30};
constexpr std::chrono::seconds kTimeToDrain{2};
constexpr std::string_view kContinue = "HTTP/1.1 100 Continue\r\n\r\n";

Response refusal_of_syntax(const error_code& error) {
  if (error == http::error::body_limit) {
    return refusal(HttpStatus::content_too_large, "the body is over " + format_size(kLargestBody));
  }
  if (error == http::error::header_limit) {
    return refusal(HttpStatus::headers_too_large, "the headers are over " + format_size(kLargestHead));
  }
  return refusal(HttpStatus::bad_request, "this is not HTTP: " + error.message());
}

Response response_from(const Work& work, const Request& request) {
  try {
    return work.run(request);
  } catch (const std::exception& error) {
    return refusal(as_error(error));
  }
}

}  // namespace

HttpConnection::HttpConnection(asio::ip::tcp::socket socket, HttpServerState& server)
    : socket_(std::move(socket)),
      deadline_(socket_.get_executor()),
      server_(server),
      place_(server.connections.insert(server.connections.end(), this)) {
  error_code ignored;
  socket_.non_blocking(true, ignored);
}

HttpConnection::~HttpConnection() {
  release_body();
  server_.connections.erase(place_);
}

bool HttpConnection::evict() {
  if (!socket_.is_open() || work_) return false;
  close();
  return true;
}

void HttpConnection::await_request() {
  server_.connections.splice(server_.connections.end(), server_.connections, place_);
  request_ = {};
  parser_.emplace();
  parser_->header_limit(kLargestHead);
  parser_->body_limit(kLargestBody);
  set_deadline(kTimeForHead);
  parse();
}

void HttpConnection::parse() {
  while (!parser_->is_done()) {
    if (unparsed_.empty()) return read_more();
    error_code error;
    unparsed_.erase(0, parser_->put(asio::const_buffer(unparsed_.data(), unparsed_.size()), error));
    // Beast puts no limit on a chunk's own header and on trailers.
    if (error == http::error::need_more && unparsed_.size() > kLargestHead) error = http::error::header_limit;
    if (error == http::error::need_more) return read_more();
    if (error) return respond(refusal_of_syntax(error));
    if (!work_ && parser_->is_header_done() && !admit()) return;
  }
  run_on_worker();
}

void HttpConnection::read_more() {
  socket_.async_read_some(asio::buffer(piece_),
                          [self = shared_from_this()](error_code error, std::size_t size) {
                            if (error) return;
                            self->unparsed_.append(self->piece_.data(), size);
                            self->parse();
                          });
}

bool HttpConnection::admit() {
  const auto& head = parser_->get();
  request_ = {.method = head.method_string(),
              .host = head[http::field::host],
              .origin = head[http::field::origin],
              .fetch_site = head["Sec-Fetch-Site"],
              .authorization = head[http::field::authorization]};
  request_.set_target(head.target());
  request_.add_parameters(head["Thresher-Query"]);

  auto decision = server_.dispatch(request_);
  const std::uint64_t size = parser_->is_done() ? 0 : parser_->content_length().value_or(kLargestBody);
  if (const auto* work = std::get_if<Work>(&decision)) {
    if (auto refused = check_room_for(*work, size)) decision = std::move(*refused);
  }
  if (const auto* response = std::get_if<Response>(&decision)) {
    respond(*response);
    return false;
  }
  work_ = std::get<Work>(std::move(decision));
  server_.body_bytes += body_bytes_ = size;
  set_deadline(kTimeForBody);
  if (ascii::equals(head[http::field::expect], "100-continue")) {
    error_code ignored;  // A client that misses it sends the body after a pause.
    socket_.write_some(asio::buffer(kContinue.data(), kContinue.size()), ignored);
  }
  return true;
}

std::optional<Response> HttpConnection::check_room_for(const Work& work, std::uint64_t body_size) const {
  if (body_size > 0 && request_.method != "POST")
    return refusal(HttpStatus::bad_request, "only POST takes a body");
  const auto is_scrape = [](const HttpConnection* other) {
    return other->work_ && other->work_->pool == WorkerPool::monitoring;
  };
  if (server_.body_bytes + body_size > kMostBodyBytes ||
      (work.pool == WorkerPool::monitoring &&
       std::ranges::count_if(server_.connections, is_scrape) >= kMostScrapes)) {
    return refusal(HttpStatus::unavailable, "too many such requests at once; try again");
  }
  return std::nullopt;
}

void HttpConnection::run_on_worker() {
  deadline_.expires_at(std::chrono::steady_clock::time_point::max());
  request_.body = std::move(parser_->get().body());
  asio::post(server_.pool_for(work_->pool),
             [self = shared_from_this(), executor = socket_.get_executor()]() mutable {
               Response response = response_from(*self->work_, self->request_);
               asio::post(executor, [self = std::move(self), response = std::move(response)] {
                 self->respond(response);
               });
             });
}

void HttpConnection::respond(const Response& response) {
  const bool keep_alive = parser_ && parser_->is_done() && parser_->keep_alive();
  const auto reason = http::obsolete_reason(http::int_to_status(static_cast<unsigned>(response.status)));
  output_ = head_of(response, reason, keep_alive);
  if (request_.method != "HEAD") output_ += response.body;
  release_body();
  set_deadline(kTimeForResponse);
  asio::async_write(socket_, asio::buffer(output_),
                    [self = shared_from_this(), keep_alive](error_code error, std::size_t) {
                      self->work_.reset();
                      std::string().swap(self->output_);
                      if (error) return;
                      if (keep_alive) return self->await_request();
                      self->socket_.shutdown(asio::socket_base::shutdown_send, error);
                      self->set_deadline(kTimeToDrain);
                      self->drain();
                    });
}

// Closing with input unread would reset the connection, and the client would never see why it was refused.
void HttpConnection::drain() {
  socket_.async_read_some(asio::buffer(piece_), [self = shared_from_this()](error_code error, std::size_t) {
    if (!error) self->drain();
  });
}

void HttpConnection::set_deadline(std::chrono::seconds time) {
  deadline_.expires_after(time);
  deadline_.async_wait([weak = weak_from_this()](error_code) {
    const auto self = weak.lock();
    if (self && self->deadline_.expiry() <= std::chrono::steady_clock::now()) self->close();
  });
}

void HttpConnection::release_body() {
  server_.body_bytes -= std::exchange(body_bytes_, 0);
  std::string().swap(request_.body);
  parser_.reset();
}

void HttpConnection::close() {
  error_code ignored;
  socket_.close(ignored);
}

}  // namespace thresher
