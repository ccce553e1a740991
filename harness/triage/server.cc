#include "harness/triage/server.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstring>
#include <optional>
#include <vector>

namespace atenfuzz {
namespace {

constexpr int kPollMilliseconds = 20;

// `step` moves some bytes, as send and recv do.
template <typename Step>
bool Transfer(void* data, size_t size, Step step) {
  for (size_t done = 0; done < size;) {
    const ssize_t count = TEMP_FAILURE_RETRY(step(static_cast<char*>(data) + done, size - done));
    if (count <= 0) return false;
    done += count;
  }
  return true;
}

bool Send(int socket, const Json& message) {
  std::vector<uint8_t> bytes = Json::to_cbor(message);
  size_t size = bytes.size();
  const auto step = [&](char* data, size_t n) { return send(socket, data, n, MSG_NOSIGNAL); };
  return Transfer(&size, sizeof(size), step) && Transfer(bytes.data(), size, step);
}

std::optional<Json> Receive(int socket) {
  const auto step = [&](char* data, size_t n) { return recv(socket, data, n, 0); };
  size_t size = 0;
  if (!Transfer(&size, sizeof(size), step)) return std::nullopt;
  std::vector<uint8_t> bytes(size);
  if (!Transfer(bytes.data(), size, step)) return std::nullopt;
  return Json::from_cbor(bytes);
}

void Serve(int socket, const Server::Handler& handler) {
  while (const std::optional<Json> request = Receive(socket)) {
    absl::StatusOr<Json> answer = handler(*request);
    const absl::StatusCode code = answer.status().code();
    Send(socket, Json::array({code, answer.ok() ? *std::move(answer)
                                                : Json(std::string(answer.status().message()))}));
  }
}

}  // namespace

absl::StatusOr<std::unique_ptr<Server>> Server::Start(bool quiet, const Handler& handler) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
    return absl::UnavailableError(absl::StrCat("cannot start a process: ", std::strerror(errno)));
  }
  absl::StatusOr<std::unique_ptr<Child>> child = Child::Start(quiet, [&] {
    close(ends[0]);
    Serve(ends[1], handler);
  });
  close(ends[1]);
  if (child.ok()) return std::unique_ptr<Server>(new Server(*std::move(child), ends[0]));
  close(ends[0]);
  return child.status();
}

Server::~Server() { close(socket_); }

Server::Reply Server::Ask(const Json& request, const std::function<bool()>& keep_waiting) {
  if (!Send(socket_, request)) return child_->Wait();
  for (pollfd end = {.fd = socket_, .events = POLLIN}; poll(&end, 1, kPollMilliseconds) <= 0;) {
    if (!keep_waiting()) return GaveUp();
  }
  std::optional<Json> reply = Receive(socket_);
  if (!reply) return child_->Wait();
  const absl::StatusCode code = (*reply)[0];
  if (code == absl::StatusCode::kOk)
    return absl::StatusOr<Json>(absl::in_place, std::move((*reply)[1]));
  return absl::StatusOr<Json>(absl::Status(code, (*reply)[1].get<std::string>()));
}

absl::StatusOr<Json> InChild(const std::function<absl::StatusOr<Json>()>& work) {
  ASSIGN_OR_RETURN(const auto server, Server::Start(false, [&](const Json&) { return work(); }));
  Server::Reply reply = server->Ask(nullptr, [] { return true; });
  if (const auto* death = std::get_if<Death>(&reply)) {
    return absl::InternalError("LibTorch did not start: " + death->cause);
  }
  return std::get<absl::StatusOr<Json>>(std::move(reply));
}

}  // namespace atenfuzz
