// Exports each call under the driver's symbol, and adds what all calls share:
// locking, logging and injected failures.

#include "Calls.h"

#include "dagplan/Support/Fail.h"

using namespace standin;

namespace {

/// A call that waits or gives something back does so even when it reports a
/// failure, since the caller could do nothing else about it.
bool alwaysTakesEffect(std::string_view symbol) {
  for (const char *word : {"Free", "Release", "Destroy", "Unload", "Unmap",
                           "Pop", "Synchronize", "EndCapture"})
    if (symbol.find(word) != symbol.npos)
      return true;
  return false;
}

Code failureOf(std::string_view symbol) {
  SimulatedMachine &state = machine();
  ++state.calls;
  if (state.calls != state.settings.failCall &&
      state.calls < state.settings.failFrom)
    return state.hasFaulted && symbol != "cuCtxPushCurrent" ? Code::LaunchFailed
                                                            : Code::Success;
  bool allocates = symbol.ends_with("Alloc") || symbol == "cuMemCreate";
  return allocates ? Code::OutOfMemory : Code::Unknown;
}

Code perform(std::string_view symbol, const std::function<void()> &body) {
  SimulatedMachine &state = machine();
  std::scoped_lock lock(state.mutex);
  symbol = symbol.substr(0, symbol.find('_'));
  Code &failure = state.failure = Code::Success;
  bool isAlwaysThere = symbol == "cuGetErrorName";
  if (!isAlwaysThere) {
    state.log(std::string(symbol));
    failure = failureOf(symbol);
  }
  if (failure != Code::Success && !alwaysTakesEffect(symbol))
    return failure;
  bool hadFaulted = state.hasFaulted;
  try {
    require(state.isInitialized || isAlwaysThere || symbol == "cuInit",
            Code::NotInitialized, "cuInit was not called");
    body();
    if (state.settings.isEager)
      state.scheduler.runAhead();
  } catch (const Refusal &refusal) {
    if (!refusal.reason.empty())
      state.complain(dagplan::concat(symbol, ": ", refusal.reason));
    return refusal.code;
  }
  return state.hasFaulted && !hadFaulted ? Code::LaunchFailed : failure;
}

template <auto Call, const char *Symbol, typename... Parameters>
Status entry(Parameters... arguments) {
  return Status(perform(Symbol, [&] { Call(arguments...); }));
}

} // namespace

// The list of calls does not name their parameters, so a macro cannot define a
// function that forwards them. An ifunc lets the symbol resolve to an instance
// of a template instead.
#define STAND_IN_EXPORT(member, symbol, ...)                                   \
  static constexpr char member##Name[] = #symbol;                              \
  extern "C" auto member##Resolver() -> Status (*)(__VA_ARGS__) {              \
    return entry<calls::member, member##Name>;                                 \
  }                                                                            \
  extern "C" [[gnu::visibility("default"),                                     \
               gnu::ifunc(#member "Resolver")]] Status symbol(__VA_ARGS__);
// NOLINTNEXTLINE(readability-identifier-naming)
DAGPLAN_CUDA_CALLS(STAND_IN_EXPORT)
