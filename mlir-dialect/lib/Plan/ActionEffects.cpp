// Says which buffers each action reads and writes.

#include "dagplan/Dialect/Plan/PlanOps.h"

using namespace mlir;

namespace dagplan::plan {
namespace {

void visitAll(EffectVisitor visit, ValueRange buffers, Effect effect) {
  for (Value buffer : buffers)
    visit(buffer, effect);
}

} // namespace

void GroupOp::visitEffects(EffectVisitor visit) {
  for (auto launch : getOps<LaunchOp>())
    launch.visitEffects(visit);
}

void LaunchOp::visitEffects(EffectVisitor visit) {
  visitAll(visit, getReads(), Effect::Read);
  visitAll(visit, getWrites(),
           runsOnDevice(getKernel()) ? Effect::Write : Effect::HostWrite);
}

void EarlyTilesOp::visitEffects(EffectVisitor visit) {
  visit(getZeros(), Effect::Read);
  findGroup().visitEffects([&](Value buffer, Effect effect) {
    if (!buffer.getDefiningOp<TileOp>() &&
        !llvm::is_contained(getWithheld(), buffer))
      visit(buffer, effect);
  });
}

void CopyOp::visitEffects(EffectVisitor visit) {
  visit(getFrom(), Effect::Read);
  visit(getTo(), Effect::Write);
}

void UpdateOp::visitEffects(EffectVisitor visit) {
  visitAll(visit, getOperands(), Effect::Read);
  visit(getArray(), Effect::Write);
}

void CheckOp::visitEffects(EffectVisitor visit) {
  visit(getFailed(), Effect::Read);
}

void OutputsOp::visitEffects(EffectVisitor visit) {
  visitAll(visit, getBuffers(), Effect::Read);
}

void SendOp::visitEffects(EffectVisitor visit) {
  visit(getBuffer(), Effect::Read);
}

void RecvOp::visitEffects(EffectVisitor visit) {
  visit(getBuffer(), Effect::HostWrite);
}

void StartOp::visitEffects(EffectVisitor visit) {
  auto message = getMessage().getDefiningOp<MessageOp>();
  if (message.sends())
    visitAll(visit, message.getArrays(), Effect::Read);
  visitAll(visit, message.getStaged(), Effect::HostWrite);
}

void WaitOp::visitEffects(EffectVisitor visit) {
  auto message = getMessage().getDefiningOp<MessageOp>();
  visitAll(visit, message.getStaged(), Effect::Read);
  if (!message.sends())
    visitAll(visit, message.getArrays(), Effect::HostWrite);
}

} // namespace dagplan::plan
