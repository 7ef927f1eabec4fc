// Validates the arrays that a caller supplies, and moves or copies them around
// each step.

#include "Bindings.h"

#include "dagplan/Support/Fail.h"

#include <algorithm>
#include <array>
#include <set>

using namespace dagplan::format;

namespace dagplan::runtime {
namespace {

/// Whether every bool is stored as 0 or 1. NumPy reads any nonzero byte as
/// true, but kernels and copies rely on 0 and 1.
bool hasCanonicalBools(DType dtype, std::span<const char> bytes) {
  if (dtype != DType::Bool)
    return true;
  unsigned char bits = 0;
  for (char byte : bytes)
    bits |= byte;
  return bits <= 1;
}

} // namespace

Bindings::Bindings(const RankPlan &plan, Engine &engine)
    : plan(plan), engine(engine) {
  std::set<std::string_view> states, zeroed;
  for (const State &state : plan.states) {
    states.insert(state.input);
    if (state.startsZero)
      zeroed.insert(state.input);
  }
  for (const auto &[name, buffer, role] : plan.inputs)
    inputs.push_back({buffer, byteSize(plan.buffers[buffer]), role == "stream",
                      states.contains(name), zeroed.contains(name)});
  std::set<BufferId> taken;
  for (const auto &[name, buffer] : plan.outputs)
    outputs.push_back({buffer, byteSize(plan.buffers[buffer]),
                       plan.buffers[buffer].space == Space::Output &&
                           engine.isMovable(buffer) &&
                           taken.insert(buffer).second});
  extents.reserve(inputs.size() + outputs.size());
}

void Bindings::checkType(size_t index, DType dtype,
                         std::span<const int64_t> shape) const {
  const Input &input = inputs.at(index);
  const Buffer &buffer = plan.buffers[input.buffer];
  if (dtype != buffer.dtype || (input.isStream && shape.empty()) ||
      !std::ranges::equal(shape.subspan(input.isStream ? 1 : 0), buffer.shape))
    fail("rank ", plan.rank, ", input '", plan.inputs[index].name,
         "': expected ",
         input.isStream ? "a stream, with one more leading axis than " : "",
         "shape ", describeShape(buffer.shape), " and dtype ",
         dtypeName(buffer.dtype), ", found shape ", describeShape(shape),
         " and dtype ", dtypeName(dtype));
}

Bindings::Input &Bindings::accept(size_t index, const ArrayView &array) {
  std::span<const int64_t> shape = array.shape;
  checkType(index, array.dtype, shape);
  Input &input = inputs[index];
  const std::string &name = plan.inputs[index].name;
  if (checkedBytes(array.dtype, shape) != std::ssize(array.bytes))
    fail("rank ", plan.rank, ", input '", name, "': ", array.bytes.size(),
         " bytes are not ", describeArray(array.dtype, shape));
  input.given = input.isFresh = true;
  input.source = {};
  input.streamRows = input.isStream ? shape[0] : 0;
  return input;
}

void Bindings::copyIn(const Input &input, const char *from, int64_t step) {
  if (engine.isMovable(input.buffer))
    engine.move(input.buffer, nullptr);
  if (hasCanonicalBools(plan.buffers[input.buffer].dtype,
                        {from, size_t(input.bytes)}))
    return engine.write(input.buffer, step, 0, {from, size_t(input.bytes)});
  std::array<char, 1 << 14> piece;
  for (int64_t done = 0; done < input.bytes; done += std::ssize(piece)) {
    size_t count = std::min<size_t>(piece.size(), input.bytes - done);
    std::transform(from + done, from + done + count, piece.begin(),
                   [](char x) { return x != 0; });
    engine.write(input.buffer, step, done, std::span(piece).first(count));
  }
}

void Bindings::setInput(size_t index, const ArrayView &array, int64_t step) {
  Input &input = accept(index, array);
  if (!input.isStream)
    return copyIn(input, array.bytes.data(), step);
  input.streamCopy.assign(array.bytes.begin(), array.bytes.end());
  input.source = input.streamCopy;
}

void Bindings::checkAligned(const void *data, BufferId id,
                            std::string_view kind,
                            const std::string &name) const {
  int64_t unit = itemSize(realType(plan.buffers[id].dtype));
  if (reinterpret_cast<uintptr_t>(data) % unit != 0)
    fail("rank ", plan.rank, ", ", kind, " '", name,
         "': its address is not a multiple of ", unit);
}

void Bindings::bindInput(size_t index, const ArrayView &array, int64_t step) {
  if (inputs.at(index).isState || inputs[index].bytes == 0)
    return setInput(index, array, step);
  checkAligned(array.bytes.data(), inputs[index].buffer, "input",
               plan.inputs[index].name);
  accept(index, array).source = array.bytes;
}

void Bindings::bindOutput(size_t index, std::span<char> bytes) {
  Output &output = outputs.at(index);
  const std::string &name = plan.outputs[index].name;
  if (bytes.data() && std::ssize(bytes) != output.bytes)
    fail("rank ", plan.rank, ", output '", name, "': expected ", output.bytes,
         " bytes, found ", bytes.size());
  if (!bytes.empty())
    checkAligned(bytes.data(), output.buffer, "output", name);
  output.target = bytes.empty() ? nullptr : bytes.data();
}

void Bindings::checkNoStream(size_t index) const {
  if (inputs.at(index).isStream)
    fail("rank ", plan.rank, ", input '", plan.inputs[index].name,
         "': a stream must be in the host's memory");
}

GpuArray Bindings::placeInput(size_t index, const ArrayView &array) {
  checkNoStream(index);
  checkType(index, array.dtype, array.shape);
  return {array.dtype, array.shape, engine.place(inputs[index].buffer, array)};
}

void Bindings::bindGpuInput(size_t index, const GpuArray &array, int64_t step) {
  checkNoStream(index);
  checkType(index, array.dtype, array.shape);
  // The engine may drop the old value even if it fails.
  Input &input = inputs[index];
  input.given = input.given && input.isState;
  engine.lend(input.buffer, step, array.buffer);
  input.source = {};
  markGiven(index);
}

void Bindings::releaseArrays() {
  for (Input &input : inputs) {
    input.given = input.given && input.isState;
    input.source = {};
  }
  for (Output &output : outputs)
    output.target = nullptr;
  engine.releaseArrays();
}

void Bindings::checkOverlaps() {
  extents.clear();
  for (size_t k = 0; k < inputs.size(); ++k)
    if (!inputs[k].source.empty())
      extents.push_back({inputs[k].source, &plan.inputs[k].name, false});
  for (size_t k = 0; k < outputs.size(); ++k)
    if (outputs[k].target)
      extents.push_back({{outputs[k].target, size_t(outputs[k].bytes)},
                         &plan.outputs[k].name,
                         true});
  auto begin = [](const Extent &extent) {
    return reinterpret_cast<uintptr_t>(extent.bytes.data());
  };
  auto end = [&](const Extent &extent) {
    return begin(extent) + extent.bytes.size();
  };
  auto describe = [](const Extent &extent) {
    return concat(extent.isOutput ? "output '" : "input '", *extent.name, "'");
  };
  std::ranges::sort(extents, {}, begin);
  // It is enough to compare with the earlier array that ends last: if another
  // one overlaps this array, it overlaps that one too.
  const Extent *furthest = nullptr;
  for (const Extent &extent : extents) {
    if (furthest && begin(extent) < end(*furthest) &&
        (extent.isOutput || furthest->isOutput))
      fail("rank ", plan.rank, ": ", describe(*furthest), " and ",
           describe(extent), " are bound to overlapping memory");
    if (!furthest || end(extent) > end(*furthest))
      furthest = &extent;
  }
}

void Bindings::checkGiven(size_t index) const {
  if (!inputs[index].given)
    fail("rank ", plan.rank, ": input '", plan.inputs[index].name,
         "' was not given");
}

ArrayView Bindings::input(size_t index, int64_t step) const {
  checkGiven(index);
  const Input &input = inputs[index];
  const Buffer &buffer = plan.buffers[input.buffer];
  ArrayView array{buffer.dtype, buffer.shape, input.source};
  if (input.isStream)
    array.shape.insert(array.shape.begin(), input.streamRows);
  else if (input.source.empty())
    array.bytes = {engine.view(input.buffer, step), size_t(input.bytes)};
  return array;
}

void Bindings::check(int64_t step) {
  for (size_t k = 0; k < inputs.size(); ++k) {
    const std::string &name = plan.inputs[k].name;
    checkGiven(k);
    if (inputs[k].isStream && step >= inputs[k].streamRows)
      fail("rank ", plan.rank, ": stream '", name, "' has ",
           inputs[k].streamRows, " rows, too few for step ", step);
  }
  checkOverlaps();
}

void Bindings::beforeStep(int64_t step) {
  for (Input &input : inputs) {
    input.isFresh = false;
    if (input.source.empty())
      continue;
    std::span<const char> bytes = input.source.subspan(
        input.isStream ? step * input.bytes : 0, input.bytes);
    // A stream's row is copied, so that an output that is this row stays valid
    // after the caller frees the stream.
    if (!input.isStream && engine.isMovable(input.buffer) &&
        hasCanonicalBools(plan.buffers[input.buffer].dtype, bytes))
      engine.move(input.buffer, const_cast<char *>(bytes.data()));
    else
      copyIn(input, bytes.data(), step);
  }
  for (const Output &output : outputs)
    if (output.isDirect)
      engine.move(output.buffer, output.target);
}

void Bindings::afterStep(int64_t step) const {
  for (const Output &output : outputs)
    if (output.target && !output.isDirect)
      engine.deliver(output.buffer, step,
                     {output.target, size_t(output.bytes)});
}

} // namespace dagplan::runtime
