// The attributes that describe checkpoints. PlanOps.td includes this.

def Plan_RankCheckpointAttr : Plan_RecordAttr<"RankCheckpoint",
    "rank_checkpoint", "::dagplan::format::RankCheckpoint"> {
  let summary = "One rank's share of the checkpoint layout";
  let description = "Its fields are those of a rank's `checkpoint` in plan.json.";
}

def Plan_JobCheckpointAttr : Plan_RecordAttr<"JobCheckpoint", "job_checkpoint",
    "::dagplan::format::JobCheckpoint"> {
  let summary = "The job's checkpoint layout, or the reasons why it has none";
  let description = [{
    Its fields are those of the outermost `checkpoint` in plan.json.

    ```mlir
    #plan.job_checkpoint<{version = 1, reasons = [{cause = "no_state", message = "..."} ]}>
    ```
  }];
}
