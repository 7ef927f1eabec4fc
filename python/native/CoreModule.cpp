// Defines the extension module `_core`, which runs plans and loads no LLVM.

#include "CoreModule.h"

#include "Job.h"

using namespace dagplan::python;

namespace {

Communicator createCommunicator(int comm) {
  DagplanCommunicator *handle = nullptr;
  checkWithoutGil([&] { return dagplanCommunicatorCreate(comm, &handle); });
  return {decltype(Communicator::handle)(handle)};
}

int coreShare(const Communicator &communicator) {
  int threads = 0;
  checkWithoutGil([&] {
    return dagplanCommunicatorCoreShare(communicator.handle.get(), &threads);
  });
  return threads;
}

} // namespace

NB_MODULE(_core, module) {
  // Other packages' caches keep our functions until the process ends, which is
  // not a leak.
  nb::set_leak_warnings(false);
  module.def("version", dagplanVersion);
  module.def("memory_bytes", [] {
    auto [live, idle] = ResultPool::usage();
    return nb::make_tuple(dagplanMemoryBytes(), live, idle);
  });
  nb::class_<Communicator>(module, "Communicator")
      .def(nb::new_(&createCommunicator))
      .def("core_share", coreShare)
      .def("deal_gpus", [](const Communicator &communicator, int devices) {
        checkWithoutGil([&] {
          return dagplanCommunicatorDealGpus(communicator.handle.get(),
                                             devices);
        });
      });
  bindGpuArrays(module);
  bindJob(module);
  bindCheckpoints(module);
  bindCheckpointer(module);
  bindMonitor(module);
  bindPlacement(module);
}
