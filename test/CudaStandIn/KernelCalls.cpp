// The driver's calls that load PTX modules and launch their kernels.

#include "Calls.h"
#include "Streams.h"

#include "dagplan/Support/Fail.h"

#include <algorithm>
#include <cstring>
#include <fstream>

using dagplan::concat;

namespace standin::calls {
namespace {

/// These limits hold on every GPU from sm_80 on. More shared memory needs an
/// opt-in by cuFuncSetAttribute, and more parameter bytes need a newer driver.
constexpr size_t maxSharedBytes = 48 << 10, maxParameterBytes = 4096;
constexpr Extents maxGrid = {INT32_MAX, 65535, 65535},
                  maxBlock = {1024, 1024, 64};

struct LoadedModule : Object {
  const char *kind() const override { return "a module"; }
  void freeVariables() {
    for (uint64_t address : variables)
      machine().addresses.mappings.erase(address);
  }

  std::optional<Module> ptx;
  std::vector<uint64_t> variables;
  std::map<std::string, FunctionHandle> functions;
};

struct LoadedKernel : Object {
  const char *kind() const override { return "a function"; }

  std::shared_ptr<LoadedModule> module;
  Kernel kernel;
};

void writeErrorLog(const std::string &text, std::span<JitOption> options,
                   void **values) {
  auto log = std::ranges::find(options, JitOption::ErrorLog),
       size = std::ranges::find(options, JitOption::ErrorLogBytes);
  if (log != options.end() && size != options.end())
    std::snprintf(
        static_cast<char *>(values[log - options.begin()]),
        unsigned(std::bit_cast<size_t>(values[size - options.begin()])), "%s",
        text.c_str());
}

void parse(LoadedModule &module, std::string_view text, int device) {
  AddressSpace &addresses = machine().addresses;
  module.ptx.emplace(text, [&](std::span<const std::byte> bytes,
                               bool isWritable) {
    uint64_t address =
        addresses.allocate(Mapping::Variable, device, bytes.size(), isWritable);
    module.variables.push_back(address);
    std::ranges::copy(bytes, addresses.mappings[address].storage->bytes);
    return address;
  });
}

bool fits(const Extents &extents, const Extents &limits) {
  return product(extents) > 0 &&
         std::ranges::equal(extents, limits, std::less_equal());
}

} // namespace

void moduleLoad(ModuleHandle *handle, const void *image, unsigned optionCount,
                JitOption *options, void **values) {
  int device = machine().current(), capability = machine().settings.capability;
  std::string_view text = static_cast<const char *>(image);
  require(!text.starts_with("\177ELF"), Code::NoBinary);
  if (const std::string &folder = machine().settings.modules; !folder.empty())
    std::ofstream(
        concat(folder, "/", std::hash<std::string_view>()(text), ".ptx"))
        << text;
  auto module = std::make_shared<LoadedModule>();
  try {
    parse(*module, text, device);
    const Module &ptx = *module->ptx;
    if (ptx.version > machine().settings.ptxVersion)
      throw Refusal{Code::NewerPtx};
    if (ptx.isTargetExact ? ptx.target != capability
                          : ptx.target > capability) {
      writeErrorLog(
          concat("sm_", ptx.target, " does not run on sm_", capability),
          {options, optionCount}, values);
      throw Refusal{Code::InvalidPtx};
    }
  } catch (const dagplan::Error &error) {
    module->freeVariables();
    writeErrorLog(error.what(), {options, optionCount}, values);
    throw Refusal{Code::InvalidPtx, error.what()};
  } catch (const Refusal &) {
    module->freeVariables();
    throw;
  }
  *handle = machine().add<ModuleHandle>(module, device);
}

void moduleUnload(ModuleHandle handle) {
  auto module = machine().get<LoadedModule>(handle);
  require(module->device == machine().current(), Code::InvalidContext,
          "the module is not of the current context");
  module->freeVariables();
  for (const auto &[name, function] : module->functions)
    machine().objects.erase(std::bit_cast<uint64_t>(function));
  machine().objects.erase(module->id);
}

void moduleGetFunction(FunctionHandle *handle, ModuleHandle moduleHandle,
                       const char *name) {
  machine().current();
  auto module = machine().get<LoadedModule>(moduleHandle);
  auto entry = module->ptx->functions.find(name);
  require(entry != module->ptx->functions.end() && entry->second.isEntry,
          Code::NotFound);
  if (!module->functions.contains(name)) {
    auto function = std::make_shared<LoadedKernel>();
    function->module = module;
    try {
      function->kernel = module->ptx->decode(name);
    } catch (const dagplan::Error &error) {
      throw Refusal{Code::InvalidPtx, error.what()};
    }
    require(function->kernel.parameterBytes <= maxParameterBytes,
            Code::InvalidPtx, "the parameters take more than 4096 bytes");
    module->functions[name] =
        machine().add<FunctionHandle>(function, module->device);
  }
  *handle = module->functions[name];
}

void launchKernel(FunctionHandle handle, unsigned gridX, unsigned gridY,
                  unsigned gridZ, unsigned blockX, unsigned blockY,
                  unsigned blockZ, unsigned sharedBytes,
                  StreamHandle streamHandle, void **parameters, void **extra) {
  auto stream = streamOf(streamHandle);
  stream->requireInCapture(
      stream->device == machine().current(), Code::InvalidHandle,
      "the function and the stream are not both of the current context");
  try {
    stream->enqueue(
        prepareLaunch({handle,
                       {gridX, gridY, gridZ, blockX, blockY, blockZ},
                       sharedBytes,
                       parameters,
                       extra},
                      stream->device));
  } catch (const Refusal &refusal) {
    stream->requireInCapture(false, refusal.code, refusal.reason.c_str());
  }
}

} // namespace standin::calls

standin::Operation standin::prepareLaunch(const KernelNodeParameters &given,
                                          int device) {
  using namespace calls;
  auto function = machine().get<LoadedKernel>(given.function);
  const Kernel &kernel = function->kernel;
  auto [gridX, gridY, gridZ, blockX, blockY, blockZ] = given.extents;
  size_t sharedBytes = given.sharedBytes;
  void **parameters = given.parameters;
  Launch launch{&*function->module->ptx,
                &kernel,
                {gridX, gridY, gridZ},
                {blockX, blockY, blockZ},
                sharedBytes};
  require(device == function->device, Code::InvalidHandle,
          "the function and the stream are not both of the current context");
  auto requireValue = [&](bool rule, const char *reason) {
    require(rule, Code::InvalidValue, reason);
  };
  requireValue(fits(launch.grid, maxGrid), "the grid is empty or too large");
  requireValue(fits(launch.block, maxBlock) &&
                   product(launch.block) <= kernel.maxThreads &&
                   kernel.requiredBlock.value_or(launch.block) == launch.block,
               "the kernel does not allow this block");
  requireValue(kernel.staticSharedBytes + sharedBytes <= maxSharedBytes,
               "more than 48 KiB of shared memory");
  requireValue(!given.extra && (parameters || kernel.parameters.empty()),
               "the parameters are not in kernelParams");

  launch.parameters.resize(kernel.parameterBytes);
  for (auto [offset, bytes] : kernel.parameters)
    std::memcpy(&launch.parameters[offset], *parameters++, bytes);
  auto run = [function, launch, device] {
    if (!machine().objects.contains(function->id))
      dagplan::fail("its module was unloaded");
    return execute(
        launch,
        [&](uint64_t address) {
          return machine().addresses.regionForKernel(address, device);
        },
        machine().random);
  };
  return {concat("kernel ", kernel.name, " on device ", device), run};
}
