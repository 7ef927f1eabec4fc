#include "CheckpointedRun.h"
#include "Job.h"
#include "Placement.h"

using namespace dagplan::python;

namespace {

Communicator joinPeers(int comm) {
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
  // Other packages' caches hold functions until the process ends.
  nb::set_leak_warnings(false);
  module.def("version", dagplanVersion);
  module.def("memory_bytes", [] {
    auto [live, idle] = ResultPool::usage();
    return nb::make_tuple(dagplanMemoryBytes(), live, idle);
  });
  nb::class_<Communicator>(module, "Communicator")
      .def(nb::new_(&joinPeers))
      .def("core_share", coreShare);
  bindJob(module);
  bindCheckpoints(module);
  bindPlacement(module);
}
