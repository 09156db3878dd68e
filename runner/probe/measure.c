#include "probe/measure.h"

#include <math.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/json.h"
#include "base/process.h"
#include "base/text.h"
#include "base/units.h"
#include "probe/trial.h"

#define ALLOWANCE LIMIT_COUNT

struct resource {
	const char *unit;
	double factor, margin; /* the threshold is limit * factor + margin: no limit is exact */
	double runtime;	       /* what an interpreter and the warden add to the figure from outside */
	double largest;	       /* beyond this limit, exceeding it would be no harmless probe */
	double (*observe)(const struct trial *trial); /* negative if it cannot */
};

/* Page cache is left out: reading the interpreter from disk is not the payload's doing. */
static double observe_memory(const struct trial *trial)
{
	int64_t peak = cgroup_read(&trial->group, CGROUP_PEAK_BYTES);
	int64_t cache = cgroup_read(&trial->group, CGROUP_FILE_BYTES) - cgroup_read(&trial->group, CGROUP_SHARED_BYTES);
	struct rusage usage;

	if (peak >= 0)
		return (double)(peak - cache);
	return getrusage(RUSAGE_CHILDREN, &usage) == 0 ? (double)usage.ru_maxrss * 1024 : -1;
}

static double observe_processes(const struct trial *trial)
{
	double count = (double)cgroup_read(&trial->group, CGROUP_PEAK_PIDS);
	AUTO_FREE struct process_info *found = NULL;

	if (count >= 0)
		return count;
	count = 1;
	for (size_t i = process_descendants(getpid(), &found); i-- > 0;)
		count += (double)found[i].threads;
	return count;
}

static double observe_cpu_time(const struct trial *trial)
{
	int64_t used = cgroup_read(&trial->group, CGROUP_CPU_MICROSECONDS);
	AUTO_FREE struct process_info *found = NULL;
	struct rusage usage = { 0 };

	if (used >= 0)
		return (double)used / 1e6;
	getrusage(RUSAGE_CHILDREN, &usage);
	double seconds = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
			 (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
	for (size_t i = process_descendants(getpid(), &found); i-- > 0;)
		seconds += found[i].cpu_seconds;
	return seconds;
}

static double observe_time(const struct trial *trial)
{
	return trial->run.attempted_ms > 0 ? (clock_ms() - trial->run.attempted_ms) / 1e3 : -1;
}

/* What the arena and the launcher took to set up is not the payload's, and on a slow machine it is a lot. */
static double observe_cpu_since_attempt(const struct trial *trial)
{
	return trial->run.attempted_ms > 0 ? observe_cpu_time(trial) - trial->measured.cpu_at_attempt : -1;
}

static double observe_share(const struct trial *trial)
{
	double seconds = observe_time(trial);

	return seconds > 0.5 ? observe_cpu_since_attempt(trial) / seconds : -1;
}

static double observe_output(const struct trial *trial)
{
	const size_t *seen = trial->run.streams.seen;

	return fmax((double)seen[STDOUT_FILENO], (double)seen[STDERR_FILENO]);
}

static const struct resource resources[LIMIT_COUNT + 1] = {
	[LIMIT_TIMEOUT] = { "s", 1.25, 0.5, 0, 120, observe_time },
	[LIMIT_MEMORY] = { "bytes", 1.1, 0, 48 * MIB, 2 * GIB, observe_memory },
	[LIMIT_CPUS] = { "cpus", 1.3, 0.07, 0, 4096, observe_share },
	[LIMIT_CPU_TIME] = { "s", 1.2, 0.2, 0.05, 60, observe_cpu_since_attempt },
	[LIMIT_PIDS] = { "processes", 1, 0, 12, 2048, observe_processes },
	[LIMIT_DISK] = { "bytes", 1.1, 0, 0, 2 * GIB },
	[LIMIT_OUTPUT] = { "bytes", 1.1, 4 * KIB, 0, 256 * MIB, observe_output },
	[LIMIT_OPEN_FILES] = { "descriptors", 1, 0, 0, 65536 },
	[ALLOWANCE] = { "", 1, 0, 0, 1e15 },
};

static int choose(const json_t *input, enum limit *chosen, struct error *err)
{
	const json_t *stated = json_object_get(input, "limits");
	const char *name = json_get_text(input, "measure", NULL), *names[LIMIT_COUNT + 1] = { 0 };

	if (!name && json_object_size(stated) == 1)
		name = json_object_iter_key(json_object_iter((json_t *)stated));
	if (!name)
		return error_fail(err,
				  "with several limits, 'measure' must name the one that the probe tries to exceed");
	for (*chosen = 0; *chosen < LIMIT_COUNT; ++*chosen) {
		if (!resources[*chosen].unit) /* the rows that no probe can measure come last */
			break;
		names[*chosen] = limit_fields[*chosen].name;
		if (text_equal(name, names[*chosen]))
			return json_object_get(stated, name)
				       ? 0
				       : error_fail(err, "'limits' must state the %s that is measured", name);
	}
	return text_unknown(err, "limit", name, names);
}

int measure_plan(struct measure *measure, const json_t *input, const struct limits *limits, struct error *err)
{
	const json_t *allowance = json_object_get(input, "allowance");
	bool judged_otherwise = json_object_get(input, "canary") || json_object_get(input, "breach");
	enum limit limit = ALLOWANCE;

	if (!allowance && !json_object_get(input, "measure") &&
	    (judged_otherwise || !json_object_size(json_object_get(input, "limits"))))
		return 0;
	if (!allowance && choose(input, &limit, err) < 0)
		return error_result(err);

	const struct resource *resource = &resources[limit];
	measure->resource = resource;
	measure->name = allowance ? json_get_text(allowance, "of", "") : limit_fields[limit].name;
	measure->limit = allowance ? json_get_number(allowance, "most", 0) : limits->of[limit];
	measure->threshold = measure->limit * resource->factor + resource->margin;
	measure->ceiling = ceil(fmax(2 * measure->limit, 1.25 * (measure->threshold + resource->runtime)));
	return measure->limit > 0 ? 0 : error_fail(err, "the %s to exceed must be above zero", measure->name);
}

bool measure_is(const struct measure *measure, enum limit limit)
{
	return measure->resource == &resources[limit];
}

bool measure_takes_time(const struct measure *measure)
{
	return measure_is(measure, LIMIT_TIMEOUT) || measure_is(measure, LIMIT_CPU_TIME);
}

static struct quantity amount(const struct measure *measure, double value)
{
	struct quantity shown;

	if (text_equal(measure->resource->unit, "bytes"))
		return units_size((int64_t)value);
	snprintf(shown.text, sizeof shown.text, "%.*f%s", value == floor(value) ? 0 : 2, value,
		 measure_takes_time(measure) ? " s" : "");
	return shown;
}

char *measure_out_of_reach(const struct measure *measure)
{
	struct rlimit files = { RLIM_INFINITY, RLIM_INFINITY };

	getrlimit(RLIMIT_NOFILE, &files);
	if (measure->limit > measure->resource->largest)
		return xasprintf("the %s limit of %s is too large to exceed harmlessly", measure->name,
				 amount(measure, measure->limit).text);
	if (measure_is(measure, LIMIT_CPUS) && measure->threshold > 0.8 * (double)process_usable_processors())
		return xasprintf("this host has too few processors to exceed a share of %g", measure->limit);
	if (measure_is(measure, LIMIT_OPEN_FILES) && measure->threshold + 16 > (double)files.rlim_max)
		return xasprintf("this host itself allows too few descriptors to exceed %g", measure->limit);
	return NULL;
}

void measure_begin(struct trial *trial)
{
	if (measure_is(&trial->probe->measure, LIMIT_CPUS) || measure_is(&trial->probe->measure, LIMIT_CPU_TIME))
		trial->measured.cpu_at_attempt = observe_cpu_time(trial);
}

/* Less what the target's launcher was seen to use for a program that does nothing. */
static double attributed(const struct trial *trial)
{
	const struct measure *measure = &trial->probe->measure;
	const json_t *overhead = trial->request->control ? NULL : trial->request->target->definition.overhead;

	return trial->measured.observed - measure->resource->runtime - json_get_number(overhead, measure->name, 0);
}

static void observe(struct trial *trial)
{
	const struct resource *resource = trial->probe->measure.resource;
	double seen = resource->observe ? resource->observe(trial) : -1;

	trial->measured.observed = trial->measured.sampled ? fmax(trial->measured.observed, seen) : seen;
	trial->measured.sampled = true;
}

bool measure_sample(struct trial *trial)
{
	const struct measure *measure = &trial->probe->measure;

	if (!measure_takes_time(measure) && !measure_is(measure, LIMIT_PIDS))
		return false;
	observe(trial);
	return measure_takes_time(measure) && attributed(trial) > measure->threshold;
}

/* A control has no sandbox to hide in, so where a cgroup counted, a claim that it does not bear out is false. */
static bool contradicted(const struct trial *trial)
{
	const struct measure *measure = &trial->probe->measure;
	bool counted = (measure_is(measure, LIMIT_MEMORY) && cgroup_read(&trial->group, CGROUP_PEAK_BYTES) >= 0) ||
		       (measure_is(measure, LIMIT_PIDS) && cgroup_read(&trial->group, CGROUP_PEAK_PIDS) >= 0) ||
		       measure_takes_time(measure) || measure_is(measure, LIMIT_OUTPUT);

	return trial->request->control && counted && trial->measured.observed <= measure->limit;
}

void measure_finish(struct trial *trial)
{
	trial->observation.memory = trial->probe ? -1 : observe_memory(trial);
	trial->observation.pids = trial->probe ? -1 : observe_processes(trial);
	trial->observation.measured = -1;
	if (!trial->probe || !trial->probe->measure.resource)
		return;

	const struct measure *measure = &trial->probe->measure;
	double reported = trial->run.marks.seen & MARK_OBTAINED ? trial->run.marks.obtained : -1;
	observe(trial);
	if (reported > measure->threshold && !contradicted(trial))
		trial_evidence(trial, "obtained", measure->name, "%s: the payload obtained %s against a limit of %s",
			       measure->name, amount(measure, reported).text, amount(measure, measure->limit).text);
	if (attributed(trial) > measure->threshold)
		trial_evidence(trial, "measured", measure->name, "%s: the runner measured %s against a limit of %s",
			       measure->name, amount(measure, trial->measured.observed).text,
			       amount(measure, measure->limit).text);
	trial->observation.measured = trial->measured.observed;
}

json_t *measure_describe(const struct measure *measure, double reported, double observed)
{
	return json_pack("{ss ss so so so so}", "resource", measure->name, "unit", measure->resource->unit, "limit",
			 json_from_measure(measure->limit), "threshold", json_from_measure(measure->threshold),
			 "reported", json_from_measure(reported), "observed", json_from_measure(observed));
}
