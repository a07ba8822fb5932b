#include "record/capture/event_loop.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/steady_timer.hpp>
#include <list>

namespace perfpipe::capture {
namespace {

namespace asio = boost::asio;

class Watch {
 public:
  Watch(asio::io_context& context, int fd, EventLoop::Handler handler)
      : descriptor_(context, fd), handler_(std::move(handler)) {
    arm();
  }
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch() { descriptor_.release(); }

 private:
  void arm() {
    descriptor_.async_wait(asio::posix::stream_descriptor::wait_read, [this](const auto& error) {
      if (error) return;
      arm();  // first: arming polls, and polling a ring uses up its readiness
      handler_();
    });
  }

  asio::posix::stream_descriptor descriptor_;
  EventLoop::Handler handler_;
};

}  // namespace

struct EventLoop::Asio {
  asio::io_context context{1};
  std::list<Watch> watches;
};

EventLoop::EventLoop() : asio_(std::make_unique<Asio>()) {}
EventLoop::~EventLoop() = default;

void EventLoop::on_readable(const Fd& fd, Handler handler) {
  asio_->watches.emplace_back(asio_->context, fd.get(), std::move(handler));
}

void EventLoop::after(std::chrono::nanoseconds delay, Handler handler) {
  const auto timer = std::make_shared<asio::steady_timer>(asio_->context, delay);
  timer->async_wait([timer, handler = std::move(handler)](const auto& error) {
    if (!error) handler();
  });
}

void EventLoop::run() { asio_->context.run(); }
void EventLoop::stop() { asio_->context.stop(); }

}  // namespace perfpipe::capture
