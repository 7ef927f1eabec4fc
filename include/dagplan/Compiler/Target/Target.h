// Declares the interface that each target implements. Passes ask for its
// Machine, and the pipeline has it compile kernels and fill in a plan's header.

#pragma once

#include "dagplan/Compiler/Target/Machine.h"
#include "dagplan/Format/Plan.h"

#include <map>

namespace dagplan::codegen {

class ObjectCache;

/// The code of one kernel, and where the runtime will find it.
struct CompiledKernel {
  /// A file in the plan's folder, and the kernel's symbol in that file.
  std::string library, symbol;
  /// How to launch the kernel, if it runs on a GPU.
  std::optional<format::DeviceKernel> device;
  /// The contents of the kernel's own files, by name. A name holds a hash, so
  /// two kernels that give the same name also give the same contents.
  std::map<std::string, std::string> files;
  /// An object file to be linked into `library`, if that is not among `files`.
  std::string object;
};

/// A family of processors that run the same code.
struct Architecture {
  /// The name that `uname -m` prints and that starts a target triple.
  const char *name;
  /// The name that a linker's option -m takes.
  const char *linkerEmulation;
};

/// A machine together with its code generator. Registry.h makes one.
class Target {
public:
  Target(Machine machine, Architecture host)
      : description(std::move(machine)), hostArchitecture(host) {}
  Target(const Target &) = delete;
  Target &operator=(const Target &) = delete;
  virtual ~Target() = default;

  const Machine &machine() const { return description; }
  /// The architecture of the processor that runs the plan, or drives its GPUs.
  Architecture host() const { return hostArchitecture; }

  /// Records in `plan` what a machine must have in order to run it.
  virtual void writeHeader(format::Plan &plan) const = 0;

  /// Compiles a kernel attribute of the plan dialect that was lowered for this
  /// machine. Several threads may call this at once. Throws an Error.
  virtual CompiledKernel compile(mlir::Attribute kernel,
                                 const ObjectCache &cache) const = 0;

private:
  Machine description;
  Architecture hostArchitecture;
};

} // namespace dagplan::codegen
