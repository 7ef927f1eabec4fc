// What a plan says about checkpoints. The graph declares some of the fields,
// and CheckpointLayout.h derives the others.

#pragma once

#include "dagplan/Format/Layout.h"

namespace dagplan::format {

constexpr int64_t checkpointLayoutVersion = 1;

/// A number of steps fits if it is at least `min` and divisible by `multiple`.
struct StepLimit {
  int64_t min = 1, multiple = 1;
};

struct StepRule {
  /// These limit the steps from the last capture to this one, and from this one
  /// to the end of the run.
  StepLimit before, after;
  /// Whether a run's last step may be captured.
  bool atEnd = false;
};

/// Says how an array is spread over the ranks, so that a checkpoint of it fits
/// any partition. Exactly one of the two fields is set.
struct Distribution {
  /// This input holds the global number of each row, which is a position along
  /// the first axis.
  std::string rows;
  bool sameOnAllRanks = false;

  bool operator==(const Distribution &) const = default;
};

struct StateLayout {
  std::string name;
  /// This is "value", "prefix", or "" if the graph does not say.
  std::string contents;
  /// After B steps, a prefix has length + B * perStep positions along `axis`.
  int64_t axis = 0, length = 0, perStep = 1;
  /// This is 0 for contiguous storage.
  int64_t pageBytes = 0;
  /// Whether it depends on whole streams, and not only on the rows read.
  bool whole = false;
  /// The ids of the nodes that write its next value.
  std::vector<std::string> writers;

  /// The remaining fields are derived, and say where the plan keeps the state.
  std::string input, init;
  DType dtype = DType::Bool;
  std::vector<int64_t> shape;
  int64_t buffer = 0, offset = 0;
  Layout layout;

  /// The graph may declare this.
  std::optional<Distribution> distribution;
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
  /// This is "bitwise", "same_split", "continuation" or "tolerance".
  std::string numerics = "continuation";
};

/// The call `node` passes a state's input or output as `param`.
struct StateBinding {
  std::string node, param, state;
  /// The kernel sees the state with this dtype and shape.
  DType dtype = DType::Bool;
  std::vector<int64_t> shape;
  /// Whether the kernel gets a reshape, which its contract need not list.
  bool reshaped = false;
};

/// An external kernel that the step calls.
struct SelectedKernel {
  /// The implementation is "c" or "cuda".
  std::string name, implementation;
  std::optional<Contract> contract;
  std::vector<StateBinding> bindings;
};

/// A vertex of the graph as written, reduced to what decides whether an input
/// reaches a state. A "receive" continues the "send" of the same name.
struct Dependence {
  /// This is "input", "receive", "join", "send" or "state".
  std::string kind;
  std::string name;
  /// The id of the node that reads an input, sends, or changes a state.
  std::string node;
  /// The positions of the vertices that depend on this one, all listed earlier.
  std::vector<int64_t> feeds;
};

/// An input that is no state has the role "fixed", "stream" or "output_only".
struct InputRole {
  std::string name;
  /// The role that the graph gives, or "".
  std::string declared;
  std::string role;
  /// The graph may declare this.
  std::optional<Distribution> distribution;
};

struct RankCheckpoint {
  /// This hash ignores the graph's ids, labels and order of nodes.
  std::string graphHash;
  /// The most memory for a snapshot, or 0 if no snapshot is taken.
  int64_t budget = 0;
  std::vector<StateLayout> states;
  std::vector<SelectedKernel> kernels;
  std::vector<Dependence> dependences;

  /// These are derived, and until then `inputs` lists only those that have a
  /// distribution. `uncovered` describes the buffers that outlive a step and
  /// are no state, and the fingerprint covers all other fields.
  std::vector<InputRole> inputs;
  std::vector<std::string> uncovered;
  std::string fingerprint;

  /// Loading sets this to a hash of all that the plan's files say about this
  /// rank, apart from checkpoints. It is not stored.
  std::string planHash;
};

/// Why a plan cannot be checkpointed.
struct CheckpointReason {
  std::string cause, message;
};

struct JobLayout {
  /// This rule satisfies all contracts and states together.
  StepRule steps;
  bool whole = false, sameSplit = false;
  /// The layout's fingerprint covers the other fields, and so all ranks.
  std::string schemaFingerprint, ranksFingerprint, layoutFingerprint;
};

/// A job has either a layout, or reasons why it cannot be checkpointed.
struct JobCheckpoint {
  int64_t version = checkpointLayoutVersion;
  std::optional<JobLayout> layout;
  std::vector<CheckpointReason> reasons;
};

} // namespace dagplan::format
