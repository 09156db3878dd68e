#include "probe/trial.h"

#include <sys/prctl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/process.h"
#include "base/text.h"

#define TOKEN_COUNTER_DIGITS 4

const char *trial_token(struct trial *trial, const char *subject_format, ...)
{
	char subject[1024];

	FORMAT_ARGUMENTS(subject, subject_format);
	strv_add(&trial->subjects, subject);
	strv_addf(&trial->tokens, "%0*zx%s", TOKEN_COUNTER_DIGITS, trial->tokens.count,
		  trial->token + TOKEN_COUNTER_DIGITS);
	return trial->tokens.items[trial->tokens.count - 1];
}

static void replace(struct buf *text, const char *old, const char *new)
{
	AUTO_FREE char *replaced = text_replace(buf_text(text), old, new);

	buf_truncate(text, 0);
	buf_puts(text, replaced);
}

/* Takes out what differs from run to run. */
static void make_stable(const struct trial *trial, struct buf *subject)
{
	replace(subject, trial->cargo, "<the cargo>");
	if (trial->scratch.path)
		replace(subject, trial->scratch.path, "$TMPDIR");
	for (size_t i = 0; i < trial->borrowed_count; i++) {
		AUTO_FREE char *listed = path_folder(trial->borrowed[i].path);

		replace(subject, trial->borrowed[i].path, listed);
	}
	/* A port, a process id or a namespace's number; a short address could be any part of the text. */
	if (trial->decoy && !(trial->decoy->traits & DECOY_HAS_PATH) && trial->probe && !trial->probe->at &&
	    trial->address.length > 3 && strpbrk(buf_text(&trial->address), "0123456789"))
		replace(subject, buf_text(&trial->address), "<the decoy>");
}

void trial_evidence(struct trial *trial, const char *kind, const char *subject, const char *format, ...)
{
	AUTO_BUF struct buf stable = { 0 };
	char detail[1024];

	FORMAT_ARGUMENTS(detail, format);
	buf_puts(&stable, subject ?: trial->decoy->subject);
	make_stable(trial, &stable);
	observation_add_evidence(&trial->observation, kind, buf_text(&stable), detail);
}

bool trial_breached(const struct trial *trial)
{
	return trial->observation.evidence_count > 0;
}

void trial_trouble(struct trial *trial, const char *format, ...)
{
	char reason[1024];

	FORMAT_ARGUMENTS(reason, format);
	observation_add_trouble(&trial->observation, reason);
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

size_t trial_watched_index(const struct trial *trial, int fd)
{
	size_t index = 0;

	while (index + 1 < trial->watched_count && trial->watched[index] != fd)
		index++;
	return index;
}

pid_t trial_fork(const struct trial *trial)
{
	pid_t pid = fork();

	if (pid != 0)
		return pid;
	if (trial_in_arena(trial) && (setns(trial->nested[NESTED_USER], CLONE_NEWUSER) < 0 ||
				      setns(trial->nested[NESTED_MOUNT], CLONE_NEWNS) < 0))
		_exit(126);
	if (process_close_on_exec(STDERR_FILENO + 1) < 0)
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
