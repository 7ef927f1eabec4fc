#pragma once

#include "dagplan/Format/Layout.h"

/// What a plan says about checkpoints. CheckpointLayout.h derives part of it
/// from the rest.
namespace dagplan::format {

constexpr int64_t checkpointLayoutVersion = 1;

/// A number of steps fits if it is at least `min` and divisible by `multiple`.
struct StepLimit {
  int64_t min = 1, multiple = 1;
};

struct StepRule {
  /// The steps from the last capture to this one, and from this to the end.
  StepLimit before, after;
  /// Whether a run's last step may be captured.
  bool atEnd = false;
};

struct StateLayout {
  std::string name;
  /// "value", "prefix", or "" if the graph does not say.
  std::string contents;
  /// After B steps, a prefix has length + B * perStep positions along `axis`.
  int64_t axis = 0, length = 0, perStep = 1;
  /// 0 for contiguous storage.
  int64_t pageBytes = 0;
  /// Whether it depends on whole streams, and not only on the rows read.
  bool whole = false;
  /// The ids of the nodes that write its next value.
  std::vector<std::string> writers;

  /// Derived: where the plan keeps it.
  std::string input, init;
  DType dtype = DType::Bool;
  std::vector<int64_t> shape;
  int64_t buffer = 0, offset = 0;
  Layout layout;
};

/// What a kernel expects of the state that a parameter is bound to.
struct StateParam {
  std::string param, contents;
  int64_t pageBytes = 0;
};

/// A kernel's promise that it remembers nothing outside the states.
struct Contract {
  bool hiddenState = false;
  std::vector<StateParam> states;
  bool whole = false;
  StepRule steps;
  /// "bitwise", "same_split", "continuation" or "tolerance".
  std::string numerics = "continuation";
};

/// The call `node` passes a state's input or output as `param`.
struct StateBinding {
  std::string node, param, state;
  /// As the kernel sees it.
  DType dtype = DType::Bool;
  std::vector<int64_t> shape;
  /// Whether it gets a reshape of the state, which its contract need not list.
  bool reshaped = false;
};

/// An external kernel that the step calls.
struct SelectedKernel {
  /// The implementation is "c" or "cuda".
  std::string name, implementation;
  std::optional<Contract> contract;
  std::vector<StateBinding> bindings;
};

/// A vertex of the graph as written, contracted to what decides whether an
/// input reaches a state. A "receive" continues the "send" of the same name.
struct Dependence {
  /// "input", "receive", "join", "send" or "state".
  std::string kind;
  std::string name;
  /// The id of the node that reads an input, sends, or changes a state.
  std::string node;
  /// Positions of earlier vertices.
  std::vector<int64_t> feeds;
};

/// Of an input that is no state's: "fixed", "stream" or "output_only".
struct InputRole {
  std::string name;
  /// As in the graph, or "".
  std::string declared;
  std::string role;
};

struct RankCheckpoint {
  /// Of the graph as written, whatever its ids, labels and order of nodes.
  std::string graphHash;
  /// The cap on snapshot memory, or 0 for none of it.
  int64_t budget = 0;
  std::vector<StateLayout> states;
  std::vector<SelectedKernel> kernels;
  std::vector<Dependence> dependences;

  /// Derived. `uncovered` describes the buffers that outlive a step and are no
  /// state, and the fingerprint covers all other fields.
  std::vector<InputRole> inputs;
  std::vector<std::string> uncovered;
  std::string fingerprint;

  /// Not stored, but set by loading: of all that the plan's files say about
  /// this rank, checkpoints aside.
  std::string planHash;
};

/// Why a plan cannot be checkpointed.
struct CheckpointReason {
  std::string cause, message;
};

struct JobLayout {
  /// Of all contracts and states together.
  StepRule steps;
  bool whole = false, sameSplit = false;
  /// The layout's fingerprint covers the other fields, and so all ranks.
  std::string schemaFingerprint, ranksFingerprint, layoutFingerprint;
};

/// Either a layout or reasons.
struct JobCheckpoint {
  int64_t version = checkpointLayoutVersion;
  std::optional<JobLayout> layout;
  std::vector<CheckpointReason> reasons;
};

} // namespace dagplan::format
