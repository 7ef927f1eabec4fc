// The JSON fields of each struct of a plan. One list drives both reading and
// writing, so a new field needs one line here.

#pragma once

#include "dagplan/Format/CheckpointFields.h"
#include "dagplan/Format/Plan.h"

namespace dagplan {

void writeJson(JsonWriter &json, const Tag &tag);
void readJson(const JsonField &field, Tag &tag);

void mapEndFields(auto &field, auto &end) {
  field("peer", end.peer);
  field("tag", end.tag);
  field("dtype", end.dtype);
  field("shape", end.shape);
  field("where", end.where);
}

void mapFields(auto &field, Is<MessageEnd> auto &end) {
  mapEndFields(field, end);
}

void mapFields(auto &field, Is<SendEnd> auto &end) {
  mapEndFields(field, end);
  field("waits_for", end.waitsFor);
}

void mapFields(auto &field, Is<MessageSummary> auto &summary) {
  field("rank", summary.rank);
  field("receives", summary.receives);
  field("sends", summary.sends);
  field("joins", summary.joins);
}

} // namespace dagplan

namespace dagplan::format {

void writeJson(JsonWriter &json, Space space);
void readJson(const JsonField &field, Space &space);
void writeJson(JsonWriter &json, Fill fill);
void readJson(const JsonField &field, Fill &fill);
void writeJson(JsonWriter &json, Direction direction);
void readJson(const JsonField &field, Direction &direction);
/// An action is the object of its fields, with its kind in the field "do".
void writeJson(JsonWriter &json, const Action &action);
void readJson(const JsonField &field, Action &action);
/// The general reader cannot make a Transfer, which has no default value.
void readJson(const JsonField &field, std::vector<Transfer> &transfers);

void mapFields(auto &field, Is<GpuTarget> auto &target) {
  field("arch", target.arch);
  field("grid", target.grid);
  field("page_bytes", target.pageBytes);
}

void mapFields(auto &field, Is<DeviceKernel> auto &kernel) {
  field("block", kernel.block);
  field("grid", kernel.grid);
  field("shared_bytes", kernel.sharedBytes);
  field("cubin", kernel.cubin);
}

void mapFields(auto &field, Is<PageRun> auto &run) {
  field("first", run.first);
  field("count", run.count);
  field("device", run.device);
}

void mapFields(auto &field, Is<Placement> auto &placement) {
  field("spec", placement.spec);
  field("grid", placement.grid);
  field("local_bytes", placement.localBytes);
  field("runs", placement.runs);
}

void mapFields(auto &field, Is<TileShare> auto &share) {
  field("first", share.first);
  field("end", share.end);
  field("device", share.device);
  field("first_row", share.firstRow);
  field("end_row", share.endRow);
}

void mapFields(auto &field, Is<Kernel> auto &kernel) {
  field("library", kernel.library);
  field("symbol", kernel.symbol);
  field("reads", kernel.reads);
  field("writes", kernel.writes);
  field("parameters", kernel.parameters);
  field.unlessEmpty("device", kernel.device);
  field.unlessEmpty("name", kernel.name);
}

void mapFields(auto &field, Is<Buffer> auto &buffer) {
  field("space", buffer.space);
  field("dtype", buffer.dtype);
  field("shape", buffer.shape);
  field("layout", buffer.layout);
  field("offset", buffer.offset);
  field("node", buffer.node);
  field.unlessEmpty("placement", buffer.placement);
}

void mapFields(auto &field, Is<Footprint> auto &footprint) {
  field("blocks", footprint.blocks);
  field("stride", footprint.stride);
  field("segments", footprint.segments);
  field("segment", footprint.segment);
}

void mapFields(auto &field, Is<Launch> auto &launch) {
  field("kernel", launch.kernel);
  field("reads", launch.reads);
  field("writes", launch.writes);
  field("parameters", launch.parameters);
  field.unlessEmpty("footprint", launch.footprint);
  field.unlessEmpty("warm_up", launch.warmUp);
}

void mapFields(auto &field, Is<Group> auto &group) {
  field("tiles", group.tiles);
  field("flops", group.flops);
  field("traffic_bytes", group.trafficBytes);
  field.unlessEmpty("shares", group.shares);
  if (!group.shares.empty())
    field("remote_bytes", group.remoteBytes);
  field("launches", group.launches);
}

void mapFields(auto &field, Is<Copy> auto &copy) {
  field("from", copy.from);
  field("to", copy.to);
}

void mapFields(auto &field, Is<Update> auto &update) {
  field("array", update.array);
  field("rows", update.rows);
  field("start", update.start);
  field("axis", update.axis);
  field("where", update.where);
}

void mapFields(auto &field, Is<Check> auto &check) {
  field("failed", check.failed);
  field("message", check.message);
}

void mapFields(auto &field, Is<EarlyTiles> auto &early) {
  field("group", early.group);
  field("runs", early.runs);
  field("withheld", early.withheld);
  field("zeros", early.zeros);
}

void mapFields(auto &field, Is<Start> auto &start) {
  field("message", start.message);
}

void mapFields(auto &field, Is<Wait> auto &wait) {
  field("message", wait.message);
}

void mapFields(auto &field, Is<Staging> auto &staging) {
  field("layout", staging.layout);
  field("fill", staging.fill);
}

void mapFields(auto &field, Is<Transfer> auto &transfer) {
  field("id", transfer.id);
  field("src", transfer.src);
  field("dst", transfer.dst);
  field("tag", transfer.tag);
  field("shape", transfer.shape);
  field("dtype", transfer.dtype);
  field("staging", transfer.staging);
  field("message", transfer.message);
  field("offset", transfer.offset);
  field("bytes", transfer.bytes);
}

void mapFields(auto &field, Is<MessagePart> auto &part) {
  field("transfer", part.transfer);
  field("array", part.array);
  field("staged", part.staged);
}

void mapFields(auto &field, Is<Message> auto &message) {
  field("id", message.id);
  field("direction", message.direction);
  field("channel", message.channel);
  field("bytes", message.bytes);
  field("parts", message.parts);
}

void mapFields(auto &field, Is<Input> auto &input) {
  field("name", input.name);
  field("buffer", input.buffer);
  field("role", input.role);
}

void mapFields(auto &field, Is<Output> auto &output) {
  field("name", output.name);
  field("buffer", output.buffer);
}

void mapFields(auto &field, Is<State> auto &state) {
  field("name", state.name);
  field("input", state.input);
  field("output", state.output);
  field("starts_zero", state.startsZero);
  field("copy", state.copy);
}

void mapFields(auto &field, Is<RankPlan> auto &rank) {
  field("rank", rank.rank);
  field("arena_bytes", rank.arenaBytes);
  field("scratch_bytes", rank.scratchBytes);
  field("constants", rank.constantsFile);
  field.unlessEmpty("arena_pages", rank.arenaPages);
  field.unlessEmpty("constant_pages", rank.constantPages);
  field("inputs", rank.inputs);
  field("outputs", rank.outputs);
  field("states", rank.states);
  field("buffers", rank.buffers);
  field("transfers", rank.transfers);
  field("messages", rank.messages);
  field("actions", rank.actions);
  field.unlessEmpty("checkpoint", rank.checkpoint);
}

/// This leaves out the ranks, which may lie in other files.
void mapFields(auto &field, Is<Plan> auto &plan) {
  field("target", plan.target);
  field.unlessEmpty("cuda", plan.gpu);
  field.unlessEmpty("architecture", plan.architecture);
  field("cpu", plan.cpu);
  field("cpu_features", plan.cpuFeatures);
  field("kernels", plan.kernels);
  if (plan.apartWorldSize > 0)
    field("summary", plan.summary);
}

} // namespace dagplan::format
