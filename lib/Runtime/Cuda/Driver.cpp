// Opens libcuda.so.1 and resolves its functions, so that dagplan also runs on
// machines without it.

#include "dagplan/Runtime/Cuda/Driver.h"

#include "dagplan/Support/Fail.h"

#include <dlfcn.h>
#include <pthread.h>

namespace dagplan::cuda {
namespace {

Driver loaded;
bool wasForked = false;

template <typename... Parameters>
void resolve(void *library, Call<Parameters...> &call) {
  call.unchecked =
      reinterpret_cast<decltype(call.unchecked)>(dlsym(library, call.symbol));
  if (!call.unchecked)
    fail("the NVIDIA driver is too old: it lacks ", call.symbol);
}

std::string describeFault(const Driver &api, std::string_view symbol,
                          Status status) {
  const char *name = nullptr;
  bool known = api.getErrorName.unchecked(status, &name) == Status::Success;
  return concat(symbol.substr(0, symbol.find('_')), " failed: ",
                known ? name : concat("error ", static_cast<int>(status)));
}

void disableInChild() {
  wasForked = true;
#define DAGPLAN_DISABLE_CALL(member, ...)                                      \
  loaded.member.unchecked = [](auto...) { return Status::NoDevice; };
  DAGPLAN_CUDA_CALLS(DAGPLAN_DISABLE_CALL)
#undef DAGPLAN_DISABLE_CALL
}

const Driver &load() {
  // The library is never closed, because the driver has threads of its own.
  void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library)
    fail("CUDA needs the NVIDIA driver, which cannot be loaded: ", dlerror());
  Driver api;
#define DAGPLAN_RESOLVE_CALL(member, ...) resolve(library, api.member);
  DAGPLAN_CUDA_CALLS(DAGPLAN_RESOLVE_CALL)
#undef DAGPLAN_RESOLVE_CALL
  if (Status status = api.init.unchecked(0); status != Status::Success)
    fail(status == Status::NoDevice ? "the NVIDIA driver finds no GPU: "
                                    : "the NVIDIA driver cannot start: ",
         describeFault(api, api.init.symbol, status));
  loaded = api;
  pthread_atfork(nullptr, nullptr, disableInChild);
  return loaded;
}

} // namespace

void failCall(const char *symbol, Status status) {
  if (wasForked)
    fail("a forked process cannot use CUDA if its parent did; copy the arrays "
         "to the host before the fork, or spawn the process instead");
  fail(describeFault(driver(), symbol, status));
}

const Driver &driver() {
  static const Driver &api = load();
  return api;
}

bool isForked() { return wasForked; }

} // namespace dagplan::cuda
