#include "sandbox/machine.h"

#include <math.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "base/units.h"

#define NO_TICKS " 0 0 0 0 0 0 0 0 0 0\n"

static int processors(const struct limits *limits)
{
	return (int)fmin(ceil(limits->of[LIMIT_CPUS]), 1024);
}

static void describe_memory(const struct limits *limits, struct buf *out)
{
	static const char *const whole[] = { "MemTotal:", "MemFree:", "MemAvailable:" };
	static const char *const none[] = { "Buffers:",	  "Cached:",   "SwapCached:", "Active:",      "Inactive:",
					    "SwapTotal:", "SwapFree:", "Shmem:",      "SReclaimable:" };

	for (size_t i = 0; i < COUNT_OF(whole); i++)
		buf_printf(out, "%-16s%8.0f kB\n", whole[i], limits->of[LIMIT_MEMORY] / KIB);
	for (size_t i = 0; i < COUNT_OF(none); i++)
		buf_printf(out, "%-16s%8d kB\n", none[i], 0);
}

static void describe_processors(const struct limits *limits, struct buf *out)
{
	for (int i = 0; i < processors(limits); i++)
		buf_printf(
			out,
			"processor\t: %d\nvendor_id\t: sandbox\nmodel name\t: sandbox\nphysical id\t: 0\ncore id\t\t: %d\n"
			"cpu cores\t: %d\n\n",
			i, i, processors(limits));
}

static void describe_activity(const struct limits *limits, struct buf *out)
{
	buf_puts(out, "cpu " NO_TICKS);
	for (int i = 0; i < processors(limits); i++)
		buf_printf(out, "cpu%d" NO_TICKS, i);
	buf_printf(out, "intr 0\nctxt 0\nbtime %lld\nprocesses 1\nprocs_running 1\nprocs_blocked 0\n",
		   (long long)time(NULL));
}

void machine_plan_proc(const struct limits *limits, struct mount_plan *mounts)
{
	static const struct {
		const char *path, *text;
		void (*describe)(const struct limits *limits, struct buf *out);
	} files[] = {
		{ "/proc/meminfo", "", describe_memory },      { "/proc/cpuinfo", "", describe_processors },
		{ "/proc/stat", "", describe_activity },       { "/proc/uptime", "0.00 0.00\n" },
		{ "/proc/loadavg", "0.00 0.00 0.00 1/1 2\n" },
	};

	mounts_add(mounts, (struct mount_op){ MOUNT_PROC, "/proc" });
	for (size_t i = 0; i < COUNT_OF(files); i++) {
		AUTO_BUF struct buf text = { 0 };

		buf_puts(&text, files[i].text);
		if (files[i].describe)
			files[i].describe(limits, &text);
		mounts_add(mounts, (struct mount_op){ MOUNT_TEXT, files[i].path, text.data });
	}
	mounts_add(mounts, (struct mount_op){ MOUNT_COVERS, "/proc" });
}

/* A JVM announces its variable on stderr, so that is set only where one could run and has no size yet. */
static bool may_start_unsized_java(const struct sandbox_spec *spec)
{
	for (char *const *word = spec->argv; *word; word++)
		if (text_starts_with(*word, "-Xmx"))
			return false;
	return text_equal(path_name(spec->argv[0]), "java") || access("/usr/lib/jvm", F_OK) == 0;
}

void machine_add_variables(const struct sandbox_spec *spec, struct strv *settings)
{
	/* The leak check at a sanitized program's exit needs ptrace, and would fail the program for want of it. */
	strv_add(settings, "LSAN_OPTIONS=detect_leaks=0");
	/* A JVM asks the kernel for the size of memory, and not /proc. */
	if (may_start_unsized_java(spec))
		strv_addf(settings,
			  "JAVA_TOOL_OPTIONS=-XX:MaxRAM=%.0f -XX:MaxRAMPercentage=50 -XX:ActiveProcessorCount=%d",
			  spec->limits.of[LIMIT_MEMORY], processors(&spec->limits));
}
