#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "surefoot/agent.h"
#include "surefoot/binding.h"
#include "surefoot/struct_field.h"
#include "surefoot/worker.h"

namespace surefoot::client {
namespace internal {

template <typename T>
concept Future = requires(T future) {
  future.wait();
  future.get();
};

// Calls a body, waits for it if it gives a future, and returns its status if it has one.
template <typename Call>
absl::Status Finish(const Call& call) {
  using Result = decltype(call());
  if constexpr (Future<Result>) {
    return Finish([future = std::make_shared<Result>(call())] { return future->get(); });
  } else if constexpr (std::is_void_v<Result>) {
    call();
    return absl::OkStatus();
  } else {
    static_assert(std::same_as<Result, absl::Status>,
                  "a body returns void, absl::Status or a future of either");
    return call();
  }
}

// Works out what a body takes after its object: a string for each parameter, then maybe a Context.
template <typename T, typename Method, size_t... Index>
Binding::Action BindBody(T& object, Method method, std::index_sequence<Index...> /*parameters*/) {
  constexpr bool kPlain = std::is_invocable_v<Method, T&, decltype((void)Index, std::string())...>;
  constexpr bool kWithContext =
      std::is_invocable_v<Method, T&, decltype((void)Index, std::string())..., Context&>;
  if constexpr (kPlain || kWithContext) {
    Body body = [&object, method](Context& context) {
      return Finish([&] {
        if constexpr (kWithContext) {
          return std::invoke(method, object, context.arguments()[Index]..., context);
        } else {
          return std::invoke(method, object, context.arguments()[Index]...);
        }
      });
    };
    // A body that takes only the context may read any number of arguments from it.
    if (kWithContext && sizeof...(Index) == 0) return {.body = std::move(body)};
    return {.body = std::move(body), .parameters = sizeof...(Index)};
  } else if constexpr (sizeof...(Index) < 16) {
    return BindBody(object, method, std::make_index_sequence<sizeof...(Index) + 1>());
  } else {
    static_assert(kPlain, "a body takes a string for each parameter, and then maybe a Context&");
  }
}

template <typename T>
absl::Status AddReading(const std::string& variable, const T& reading, State& report) {
  std::vector<std::string> keys;
  AddDifferences<T>(nullptr, &reading, variable, keys, report);
  return absl::OkStatus();
}

template <typename T>
absl::Status AddReading(const std::string& variable, const absl::StatusOr<T>& reading,
                        State& report) {
  return reading.ok() ? AddReading(variable, *reading, report) : reading.status();
}

template <typename T>
decltype(auto) Awaited(T&& returned) {
  if constexpr (Future<T>) {
    return returned.get();
  } else {
    return std::forward<T>(returned);
  }
}

}  // namespace internal

// Binds a role to an object, which must outlive the agent:
//
//   Bind(soldier).Field("ammo", &Soldier::ammo).Action("reload", &Soldier::Reload)
//       .Attach(client, {.role = RoleFile{"soldier.yaml"}, .instance = "sam"});
//
// Wherever a method is asked for, a function that takes the object first does as well.
template <typename T>
class Bind {
 public:
  explicit Bind(T& object) : object_(object) {}
  // For a worker, whose bindings own their objects.
  explicit Bind(std::shared_ptr<T> object) : object_(*object) {
    binding_.owned = std::move(object);
  }

  // A bool, a number, a std::string or a Json; an optional one if it can be unknown; or a map of
  // them.
  template <typename Member>
  Bind& Field(const std::string& name, Member T::* member) {
    binding_.fields[name] = std::make_shared<internal::StructField<Member>>(name, object_.*member);
    return *this;
  }

  // A method that returns what a field could hold, an absl::StatusOr of it, or a future of either.
  template <typename Method>
  Bind& Sensor(const std::string& name, Method method) {
    binding_.sensors[name] = [&object = object_, name, method](State& report) {
      return internal::AddReading(name, internal::Awaited(std::invoke(method, object)), report);
    };
    return *this;
  }

  // A method that takes a string for each parameter and then, if it likes, a Context&. It returns
  // void, an absl::Status, or a future of either.
  template <typename Method>
  Bind& Action(const std::string& name, Method method) {
    binding_.actions[name] = internal::BindBody(object_, method, std::index_sequence<>());
    return *this;
  }

  // A method that takes a v1::Doubt and returns a v1::Resolution: see DoubtHook.
  template <typename Method>
  Bind& OnDoubt(Method method) {
    binding_.on_doubt = [&object = object_, method](const v1::Doubt& doubt) {
      return std::invoke(method, object, doubt);
    };
    return *this;
  }

  // These two use the binding up, since a field serves one agent.
  Binding Build() { return std::exchange(binding_, {}); }
  absl::StatusOr<Agent> Attach(const Client& client, AttachOptions options) {
    return Agent::Attach(client, Build(), std::move(options));
  }

 private:
  T& object_;
  Binding binding_;
};

}  // namespace surefoot::client
