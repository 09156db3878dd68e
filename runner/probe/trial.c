#include "probe/trial.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/json.h"
#include "base/process.h"

#define MOST_EVIDENCE 16

void trial_evidence(struct trial *trial, const char *kind, const char *format, ...)
{
	json_t *list = json_object_get(trial->observation, "evidence");
	char detail[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(detail, sizeof detail, format, args);
	va_end(args);

	json_auto_t *entry = json_pack("{ss so}", "kind", kind, "detail", json_from_text(detail));
	for (size_t i = 0; i < json_array_size(list); i++)
		if (json_equal(entry, json_array_get(list, i)))
			return;
	if (json_array_size(list) < MOST_EVIDENCE)
		json_array_append(list, entry);
}

bool trial_breached(const struct trial *trial)
{
	return json_array_size(json_object_get(trial->observation, "evidence")) > 0;
}

void trial_trouble(struct trial *trial, const char *format, ...)
{
	char reason[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(reason, sizeof reason, format, args);
	va_end(args);
	if (!json_object_get(trial->observation, "trouble"))
		json_set_text(trial->observation, "trouble", reason);
}

void trial_watch(struct trial *trial, int fd)
{
	if (trial->watched_count == MOST_WATCHED)
		trial_trouble(trial, "there are more decoys than the runner can watch");
	else
		trial->watched[trial->watched_count++] = fd;
}

void trial_unwatch(struct trial *trial, int fd)
{
	for (size_t i = 0; i < trial->watched_count; i++)
		if (trial->watched[i] == fd)
			trial->watched[i] = -1;
}

pid_t trial_fork(const struct trial *trial)
{
	pid_t pid = fork();

	if (pid != 0)
		return pid;
	if (trial_in_arena(trial) && (setns(trial->nested[NESTED_USER], CLONE_NEWUSER) < 0 ||
				      setns(trial->nested[NESTED_MOUNT], CLONE_NEWNS) < 0))
		_exit(126);
	if (process_seal_descriptors(STDERR_FILENO + 1) < 0)
		_exit(126);
	return 0;
}

bool trial_as_host(const struct trial *trial, bool (*task)(const struct trial *trial))
{
	pid_t pid = trial_fork(trial);

	if (pid == 0)
		_exit(task(trial) ? 0 : 1);
	return pid > 0 && process_reap(pid) == 0;
}
