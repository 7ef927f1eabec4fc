#!/bin/bash
#SBATCH --ntasks=2 --cpus-per-task=1
#SBATCH --time=4:00:00 --signal=B:USR1@300
#SBATCH --requeue --open-mode=append

# Five minutes before the time limit, Slurm signals this shell. It tells the
# ranks to save and stop.
trap 'interrupted=1; scancel --signal=USR1 "$SLURM_JOB_ID"' USR1
interrupted=0

srun --mpi=pmix --cpus-per-task="$SLURM_CPUS_PER_TASK" --kill-on-bad-exit "$@" &
# A signal ends the first wait, and the second gives the status of the ranks.
wait $! || wait $! || exit

if ((interrupted)); then
  scontrol requeue "$SLURM_JOB_ID"
fi
