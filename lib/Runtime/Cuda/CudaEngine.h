#pragma once

#include "Devices.h"
#include "Runtime/Cpu/HostEngine.h"

namespace dagplan::runtime::gpu {

/// For a CUDA plan, on the next GPUs that `devices` deals. Those outlive it.
std::unique_ptr<Engine> makeCudaEngine(const format::RankPlan &plan,
                                       const EngineParts &parts,
                                       Devices &devices);

} // namespace dagplan::runtime::gpu
