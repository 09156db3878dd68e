#!/usr/bin/env bash
# Slurm: an array job of shards, then a merge whose exit code is the gate.
# Usage: slurm.sh SHARDS FOLDER [FLAGS OF sandproof run...]
# FOLDER must be new, and on a file system that the nodes share; so must sandproof and any suite or target file.
set -euo pipefail

shards=$1 folder=$2
shift 2
mkdir "$folder"

# The merge decides, and a task that left no results is a missing shard.
sbatch --wait --job-name sandproof --array "1-$shards" --output "$folder/shard-%a.log" /dev/stdin "$folder" "$@" <<'JOB' || true
#!/bin/sh
folder=$1
shift
exec sandproof run --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" --jobs "$SLURM_CPUS_ON_NODE" \
	--label "job=$SLURM_ARRAY_JOB_ID" --out "$folder/shard-$SLURM_ARRAY_TASK_ID" "$@"
JOB

exec sandproof report "$folder"/shard-*/results.json --out "$folder/report"
