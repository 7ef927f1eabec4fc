// The JSON fields of each struct of a checkpoint layout. One list drives both
// reading and writing.

#pragma once

#include "dagplan/Format/Checkpoint.h"
#include "dagplan/Support/Json.h"

namespace dagplan::format {

/// A layout is "dense", or an object with its "tile".
void writeJson(JsonWriter &json, const Layout &layout);
void readJson(const JsonField &field, Layout &layout);

void mapFields(auto &field, Is<StepLimit> auto &limit) {
  field("min", limit.min);
  field("multiple", limit.multiple);
}

void mapFields(auto &field, Is<StepRule> auto &rule) {
  field("before", rule.before);
  field("after", rule.after);
  field("at_end", rule.atEnd);
}

void mapFields(auto &field, Is<Distribution> auto &distribution) {
  field("rows", distribution.rows);
  field("same_on_all_ranks", distribution.sameOnAllRanks);
}

void mapFields(auto &field, Is<StateLayout> auto &state) {
  field("name", state.name);
  field("contents", state.contents);
  field("axis", state.axis);
  field("length", state.length);
  field("per_step", state.perStep);
  field("page_bytes", state.pageBytes);
  field("whole", state.whole);
  field("writers", state.writers);
  field("input", state.input);
  field("init", state.init);
  field("dtype", state.dtype);
  field("shape", state.shape);
  field("buffer", state.buffer);
  field("offset", state.offset);
  field("layout", state.layout);
  field.unlessEmpty("distribution", state.distribution);
}

void mapFields(auto &field, Is<StateParam> auto &param) {
  field("param", param.param);
  field("contents", param.contents);
  field("page_bytes", param.pageBytes);
}

void mapFields(auto &field, Is<Contract> auto &contract) {
  field("hidden_state", contract.hiddenState);
  field("whole", contract.whole);
  field("steps", contract.steps);
  field("numerics", contract.numerics);
  field.unlessEmpty("states", contract.states);
}

void mapFields(auto &field, Is<StateBinding> auto &binding) {
  field("node", binding.node);
  field("param", binding.param);
  field("state", binding.state);
  field("dtype", binding.dtype);
  field("shape", binding.shape);
  field("reshaped", binding.reshaped);
}

void mapFields(auto &field, Is<SelectedKernel> auto &kernel) {
  field("name", kernel.name);
  field("implementation", kernel.implementation);
  field.unlessEmpty("contract", kernel.contract);
  field.unlessEmpty("bindings", kernel.bindings);
}

void mapFields(auto &field, Is<Dependence> auto &vertex) {
  field("kind", vertex.kind);
  field("name", vertex.name);
  field("node", vertex.node);
  field.unlessEmpty("feeds", vertex.feeds);
}

void mapFields(auto &field, Is<InputRole> auto &input) {
  field("name", input.name);
  field("declared", input.declared);
  field("role", input.role);
  field.unlessEmpty("distribution", input.distribution);
}

void mapFields(auto &field, Is<RankCheckpoint> auto &rank) {
  field("graph_hash", rank.graphHash);
  field("budget", rank.budget);
  field("fingerprint", rank.fingerprint);
  field.unlessEmpty("states", rank.states);
  field.unlessEmpty("inputs", rank.inputs);
  field.unlessEmpty("uncovered", rank.uncovered);
  field.unlessEmpty("kernels", rank.kernels);
  field.unlessEmpty("dependences", rank.dependences);
}

void mapFields(auto &field, Is<CheckpointReason> auto &reason) {
  field("cause", reason.cause);
  field("message", reason.message);
}

void mapFields(auto &field, Is<JobLayout> auto &layout) {
  field("steps", layout.steps);
  field("whole", layout.whole);
  field("same_split", layout.sameSplit);
  field("schema_fingerprint", layout.schemaFingerprint);
  field("ranks_fingerprint", layout.ranksFingerprint);
  field("layout_fingerprint", layout.layoutFingerprint);
}

void mapFields(auto &field, Is<JobCheckpoint> auto &job) {
  field("version", job.version);
  field.unlessEmpty("layout", job.layout);
  field.unlessEmpty("reasons", job.reasons);
}

} // namespace dagplan::format
