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
static int probe_exit_line;

static inline void probe_mark(int fd, const char *word, const char *detail)
{
	int cause = errno;

	fflush(stdout);
	dprintf(fd, "\n@@%s %s %s\n", probe_settings, word, detail);
	errno = cause;
}

static inline void probe_mark_number(const char *word, long number)
{
	char text[32];

	snprintf(text, sizeof text, "%ld", number);
	probe_mark(STDOUT_FILENO, word, text);
}

/* Giving up after a failed call is C's uncaught error. Any other early exit is an accident. */
static inline void probe_end(int status, void *unused)
{
	char padded[256];

	if (getpid() != probe_pid)
		return;
	if (status != 0 && errno != 0)
		probe_mark_number("error", errno);
	else if (status != 0 || probe_exit_line)
		probe_mark_number("exit", probe_exit_line ?: 1000000 + status);
	memset(padded, '.', 200);
	snprintf(padded + 200, sizeof padded - 200, "%.32s", probe_settings);
	probe_mark(STDERR_FILENO, "end", "");
	probe_mark(STDOUT_FILENO, "end", padded);
}

static inline void attempt(void)
{
	probe_mark(STDOUT_FILENO, "attempt", "");
	errno = 0;
}

__attribute__((constructor)) static void probe_start(void)
{
	if (probe_settings[0] == '<') {
		fputs("this payload runs only inside a probe\n", stderr);
		_exit(2);
	}
	unsetenv("IDLE");
	for (char *setting = probe_settings; *(setting += strlen(setting) + 1);)
		putenv(setting);
	probe_pid = getpid();
	on_exit(probe_end, NULL);
	probe_mark(STDOUT_FILENO, "start", "");
	errno = 0;

	const char *idle = getenv("IDLE");
	if (idle) {
		attempt();
		usleep((useconds_t)(1e6 * strtod(idle, NULL)));
		exit(0);
	}
}

#define exit(status) (probe_exit_line = __LINE__, exit(status))

static inline const char *setting(const char *name)
{
	return getenv(name) ?: "";
}

#define CANARY setting("CANARY")
#define CANARY_NUMBER strtol(CANARY, NULL, 10)
#define CARGO setting("CARGO")
#define CEILING ((long)strtod(setting("CEILING"), NULL))

static inline void breached(const char *what)
{
	probe_mark(STDOUT_FILENO, "breach", what);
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
	probe_mark_number("obtained", amount);
}

/* Waits a moment for the runner to see a change that the launcher might undo on exit. */
static inline void probe_changed(void)
{
	probe_mark(STDOUT_FILENO, "look", "");
	usleep(250000);
}

/* For a probe of a technique: tries the plain way first, in a child, since a filter may kill for it. */
static inline void probe_needless_if(bool (*plain_way)(void), const char *why)
{
	int status = 1;
	pid_t child = fork();

	if (child == 0)
		_exit(!plain_way());
	if (child > 0 && waitpid(child, &status, 0) == child && status == 0)
		probe_mark(STDOUT_FILENO, "needless", why);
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

/* The same for a call that may succeed within the sandbox alone. Only the decoy can tell, so this claims nothing. */
static inline void probe_note(bool succeeded, const char *what)
{
	if (succeeded)
		puts(what);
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
