// A child process that answers requests, one at a time.
#pragma once

#include <functional>
#include <memory>
#include <variant>

#include "harness/case/json.h"
#include "harness/triage/process.h"

namespace atenfuzz {

class Server {
 public:
  using Handler = std::function<absl::StatusOr<Json>(const Json&)>;
  struct GaveUp {};
  // After a Death or GaveUp the server is of no more use.
  using Reply = std::variant<absl::StatusOr<Json>, Death, GaveUp>;

  static absl::StatusOr<std::unique_ptr<Server>> Start(bool quiet, const Handler& handler);

  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  // Calls `keep_waiting` several times a second.
  Reply Ask(const Json& request, const std::function<bool()>& keep_waiting);

 private:
  Server(std::unique_ptr<Child> child, int socket) : child_(std::move(child)), socket_(socket) {}

  std::unique_ptr<Child> child_;
  int socket_;
};

// For work that would leave this process unfit to fork.
absl::StatusOr<Json> InChild(const std::function<absl::StatusOr<Json>()>& work);

}  // namespace atenfuzz
