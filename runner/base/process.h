/* Other programs, and the processes of this machine. */
#pragma once

#include <sys/types.h>

#include "base/buf.h"
#include "base/strv.h"

#define PROCESS_DEFAULT_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

/* Adds each executable file that the command could mean, in PATH's order and then that of the system's folders. */
void process_find_all(const char *command, struct strv *paths);

/* The first of those, or NULL. The caller frees it. */
char *process_find(const char *command);

/* Runs a program that we trust, for at most ten seconds, and appends its output. Fails unless it exits 0. */
int process_ask(char *const *argv, struct buf *answer, struct error *err);

/* Returns a descriptor that is readable once the process has ended, or -1 and sets errno. */
int process_watch(pid_t pid);

/* Waits for a child and returns its status, or -1. */
int process_reap(pid_t pid);

/* Unblocks every signal and gives it its default action, as a new program expects. Safe after clone. */
void process_reset_signals(void);

/* Marks every descriptor from `first` on to be closed by exec. Returns -1 and sets errno. Safe after clone. */
int process_seal_descriptors(unsigned first);

/* Closes every descriptor above stderr but these. Returns -1 and sets errno. Safe after clone. */
int process_close_others(const int *keep, size_t count);

struct process_info {
	pid_t pid, parent;
	char state;
	long threads, nice;
	double cpu_seconds; /* its own, and that of the children that it has waited for */
	unsigned long environment_address;
};

/* Reads /proc/PID/stat. False if the process is gone. */
bool process_describe(pid_t pid, struct process_info *info);

/* Every process beneath `ancestor`. The caller frees the array. */
size_t process_descendants(pid_t ancestor, struct process_info **found);

/* Kills and reaps every process beneath the caller, which must be a subreaper or an init. */
void process_end_descendants(void);
