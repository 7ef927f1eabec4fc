#!/bin/bash
#SBATCH --ntasks=2 --cpus-per-task=1
#SBATCH --time=4:00:00 --signal=B:USR1@300
#SBATCH --requeue --open-mode=append

# Five minutes before the time limit, Slurm signals this shell. It tells the
# ranks to save and stop.
interrupted=0
trap 'interrupted=1; scancel --signal=USR1 "$SLURM_JOB_ID"' USR1

srun --mpi=pmix --cpus-per-task="$SLURM_CPUS_PER_TASK" --kill-on-bad-exit "$@" &
# Each signal ends a wait. The last wait gives the status of the ranks.
while kill -0 $! 2>/dev/null; do wait $!; done
wait $! || exit

if ((interrupted)); then
  scontrol requeue "$SLURM_JOB_ID"
fi
