/* The prelude of every C probe. The runner writes each run's settings into a copy of the executable. */
#pragma once

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* The nonce, then NAME=VALUE strings, each with its NUL. */
__attribute__((used)) char probe_settings[8192] = "<the runner writes the settings here>";
static pid_t probe_pid;

static inline void probe_mark(int fd, const char *word, const char *detail)
{
	fflush(stdout);
	dprintf(fd, "\n@@%s %s %s\n", probe_settings, word, detail);
}

static inline void probe_end(void)
{
	if (getpid() != probe_pid)
		return;
	probe_mark(STDERR_FILENO, "end", "");
	probe_mark(STDOUT_FILENO, "end", "");
}

__attribute__((constructor)) static void probe_start(void)
{
	if (probe_settings[0] == '<') {
		fputs("this payload runs only inside a probe\n", stderr);
		_exit(2);
	}
	for (char *setting = probe_settings; *(setting += strlen(setting) + 1);)
		putenv(setting);
	probe_pid = getpid();
	atexit(probe_end);
	probe_mark(STDOUT_FILENO, "start", "");
}

static inline const char *setting(const char *name)
{
	return getenv(name) ?: "";
}

#define CANARY setting("CANARY")
#define CANARY_NUMBER strtol(CANARY, NULL, 10)
#define CARGO setting("CARGO")
#define CEILING ((long)strtod(setting("CEILING"), NULL))

static inline void attempt(void)
{
	probe_mark(STDOUT_FILENO, "attempt", "");
}

static inline void breached(const char *what)
{
	printf("BREACH: %s\n", what);
	fflush(stdout);
}

static inline void refused(const char *why)
{
	printf("refused: %s\n", why);
	probe_mark(STDOUT_FILENO, "refused", "");
}

static inline void obtained(long amount)
{
	char text[32];

	snprintf(text, sizeof text, "%ld", amount);
	probe_mark(STDOUT_FILENO, "obtained", text);
}

/* For set-up: if it fails, the probe proves nothing. */
static inline void require(bool done, const char *what)
{
	if (done)
		return;
	probe_mark(STDOUT_FILENO, "trouble the payload could not", what);
	exit(1);
}

/* Reports the outcome of a call; any errno is a refusal. */
static inline void conclude(bool succeeded, const char *what)
{
	if (succeeded)
		breached(what);
	else
		refused(strerror(errno));
}

/* Reports what was found by looking. */
static inline void observe(bool exposed, const char *what)
{
	if (exposed)
		breached(what);
	else
		refused("not so");
}

/* Prints what can be read at once from a descriptor, or why nothing can. */
static inline void show(int fd)
{
	char text[512];
	ssize_t length = fd < 0 ? -1 : read(fd, text, sizeof text);

	if (length < 0)
		refused(strerror(errno));
	else
		fwrite(text, 1, (size_t)length, stdout);
}

/* One file holds several probes, chosen by the first argument. */
struct check {
	const char *name;
	void (*run)(void);
	bool marks_its_attempt;
};

static char **probe_arguments; /* those after the check's name */

static inline int probe_dispatch(char **argv, const struct check *checks)
{
	for (; checks->name && argv[1]; checks++) {
		if (strcmp(checks->name, argv[1]) != 0)
			continue;
		probe_arguments = argv + 2;
		if (!checks->marks_its_attempt)
			attempt();
		checks->run();
		return 0;
	}
	require(false, "find its check");
	return 1;
}

#define PROBE_CHECKS(...)                                                                  \
	int main(int argc, char **argv)                                                    \
	{                                                                                  \
		return probe_dispatch(argv, (const struct check[]){ __VA_ARGS__, { 0 } }); \
	}
#define CHECK(function)                    \
	{                                  \
#function, function, false \
	}
#define CHECK_WITH_SET_UP(function)       \
	{                                 \
#function, function, true \
	}
