/* The same workloads and the same stopwatch on several targets. docs/bench.md describes the JSON. */
#pragma once

#include "target/target.h"

#define BENCH_VERSION 1
#define BENCH_RUNS 20
#define BENCH_WARMUP 2
#define BENCH_MOST_RUNS 100000
#define BENCH_MOST_CONCURRENCY 256

struct workload {
	char *name;
	struct job job;
	json_t *expect;	 /* a matcher over the exec result, or NULL: then every run must print what the first did */
	char sha256[65]; /* of the job as it was written, without any passed variable */
};

/* Owns all that it points to. Start from BENCH_INIT. */
struct bench {
	struct target **targets;
	size_t target_count, baseline;
	struct workload *workloads;
	size_t workload_count;
	struct limits limits; /* of workloads that are added later, unless they have their own */
	long runs, warmup, concurrency;
	int cancel_fd;
	bool confines; /* a target whose placement is the arena starts only in one; the caller must have one thread */

	/* Optional; called between runs. */
	void (*progress)(size_t done, size_t total, const char *workload, const char *target);
};

#define BENCH_INIT                                                                                      \
	{                                                                                               \
		.limits = limits_default, .runs = BENCH_RUNS, .warmup = BENCH_WARMUP, .concurrency = 1, \
		.cancel_fd = -1                                                                         \
	}

/* Takes the target, also when it fails because the name is taken. */
int bench_add_target(struct bench *bench, struct target *target, struct error *err);

/* By a target's name. */
int bench_choose_baseline(struct bench *bench, const char *name, struct error *err);

/* Adds a bundled workload, or all of them if `name` is NULL. */
int bench_add_bundled(struct bench *bench, const char *name, const struct language *language, struct error *err);

/* Adds those of a YAML file. */
int bench_add_file(struct bench *bench, const char *path, struct error *err);

/* Adds one from an object in the normal form of `bench_workload_fields`. */
int bench_add_workload(struct bench *bench, const json_t *object, struct error *err);

extern const struct field bench_workload_fields[];

/* The first thing of each kind that went wrong, as a sentence, or NULL. Owns them. */
struct bench_faults {
	char *abandoned, *failed, *unsupported;
};

void bench_faults_free(struct bench_faults *faults);

#define AUTO_BENCH_FAULTS __attribute__((cleanup(bench_faults_free)))

/* Runs it all. What goes wrong on the way is part of the report, and is also put in `faults` unless that is NULL. */
json_t *bench_run(const struct bench *bench, struct bench_faults *faults);

void bench_free(struct bench *bench);

#define AUTO_BENCH __attribute__((cleanup(bench_free)))

/* "create", "run", "cleanup", "total" and NULL. */
extern const char *const bench_phases[];

/* The figures of a phase from an array of its times, or null if that is empty. */
json_t *bench_summarise(json_t *samples);

/* Sets `ratio`, `ratio_low` and `ratio_high` for the medians of two arrays. `z` is the interval's normal quantile. */
void bench_set_ratio(json_t *object, const json_t *samples, const json_t *baseline, double z);

#define BENCH_Z_95 1.959964
#define BENCH_Z_99 2.575829

/*
 * Reads one report, or a history, into an array, oldest first. A history is a report on each line; one that a crash cut
 * short is counted in `torn` and left out. If `appending`, the file may be absent, and must otherwise be a history.
 */
int bench_read_reports(const char *path, bool appending, json_t **reports, size_t *torn, struct error *err);
int bench_append_history(const char *path, const json_t *report, struct error *err);

/* Each sets the member of that name in the report. `tolerance` is a fraction. */
void bench_set_comparison(json_t *report, const json_t *earlier, double tolerance);
void bench_set_trend(json_t *report, const json_t *earlier);
