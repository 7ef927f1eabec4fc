// Emits the kernel that starts each tile of a group by filling the prefetch
// queue with the addresses of the cache lines that the other kernels will
// fetch.

#include "KernelFunction.h"

using namespace llvm;

namespace dagplan::codegen {

void emitPrefetchKernel(KernelFunction &function,
                        plan::PrefetchKernelAttr kernel) {
  using Values = KernelFunction::Values;
  constexpr int64_t batch = plan::PrefetchKernelAttr::batch;
  constexpr int64_t fields = plan::PrefetchKernelAttr::parametersPerStream;
  IRBuilder<> &builder = function.builder;
  Type *word = builder.getInt64Ty();
  Type *lineNumber = builder.getInt32Ty();
  int64_t buffers = kernel.getReads() + kernel.getWrites();
  Value *lines = function.buffer(0, /*isInScratch=*/false);
  auto argument = [&](Value *position) {
    return builder.CreateLoad(
        word, builder.CreateGEP(word, function.arguments(), position));
  };
  auto scaleAdd = [&](Value *a, Value *factor, Value *b) {
    return builder.CreateAdd(builder.CreateMul(a, factor), b);
  };

  // This appends one stream's addresses at the carried position in the queue.
  // It writes whole vectors, for which the queue has room to spare at its end.
  auto listStream = [&](Value *stream, const Values &carried) -> Values {
    std::array<Value *, fields> values{};
    for (auto [k, value] : enumerate(values))
      value = argument(scaleAdd(stream, builder.getInt64(fields),
                                builder.getInt64(buffers + k)));
    auto [position, count, offset, stride, first, step] = values;
    Value *start = scaleAdd(function.tile(), stride, offset);
    start = builder.CreateVectorSplat(
        batch, builder.CreateAdd(argument(position), start));
    Value *numbers = builder.CreateGEP(lineNumber, lines,
                                       scaleAdd(function.tile(), step, first));
    Value *nextNumbers = builder.CreateGEP(lineNumber, numbers, step);
    Value *batches = builder.CreateUDiv(
        builder.CreateAdd(count, builder.getInt64(batch - 1)),
        builder.getInt64(batch));
    function.loop(
        builder.getInt64(0), batches, {},
        [&](Value *iteration, const Values &) {
          Type *type = FixedVectorType::get(lineNumber, batch);
          // The list itself comes from memory, so the next tile's is fetched.
          builder.CreateIntrinsic(
              Intrinsic::prefetch, builder.getPtrTy(),
              {builder.CreateGEP(type, nextNumbers, iteration),
               builder.getInt32(0), builder.getInt32(2), builder.getInt32(1)});
          Value *lineNumbers = builder.CreateZExt(
              builder.CreateAlignedLoad(
                  type, builder.CreateGEP(type, numbers, iteration), Align(4)),
              start->getType());
          Value *lineBytes = ConstantInt::get(
              start->getType(), plan::PrefetchKernelAttr::lineBytes);
          Value *addresses = scaleAdd(lineNumbers, lineBytes, start);
          builder.CreateAlignedStore(
              addresses,
              builder.CreateGEP(start->getType(), carried[0], iteration),
              Align(8));
          return Values();
        });
    return {builder.CreateGEP(word, carried[0], count)};
  };
  function.loop(builder.getInt64(0), builder.getInt64(kernel.getStreams()),
                function.buffer(buffers - 1, /*isInScratch=*/true), listStream);
}

} // namespace dagplan::codegen
