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

#define SPAWN_NULL (-1) /* in `stdio`: /dev/null */
#define SPAWN_CHANNEL_FD 3

/* How to start a program. It gets default signals and no descriptor but those named here. All of it is borrowed. */
struct spawn {
	char *const *argv;
	const char *program; /* NULL to look for argv[0] as process_find does */
	char *const *env;    /* NULL for ours */
	const char *folder;  /* where it starts; NULL for where we are */
	int stdio[3];
	int channel_fd;	 /* becomes its SPAWN_CHANNEL_FD; 0 for none */
	const int *kept; /* descriptors that it inherits under their own numbers */
	size_t kept_count;
	bool own_group;	   /* spares it the terminal's Ctrl-C, and lets kill(-pid) reach its children */
	bool own_session;  /* the same, and it has no terminal */
	bool dies_with_us; /* when the calling thread ends */
};

/* Returns the child's id once exec has succeeded. The caller reaps it. */
pid_t process_spawn(const struct spawn *spawn, struct error *err);

/* Runs a program that we trust, for at most ten seconds, and appends its output. Fails unless it exits 0. */
int process_ask(char *const *argv, struct buf *answer, struct error *err);

/* Returns a descriptor that is readable once the process has ended, or -1 and sets errno. */
int process_watch(pid_t pid);

/* Waits for a child and returns its status, or -1. */
int process_reap(pid_t pid);

/* Unblocks every signal and gives it its default action, as a new program expects. Safe after clone. */
void process_reset_signals(void);

/* Marks every descriptor from `first` on to be closed by exec. Returns -1 and sets errno. Safe after clone. */
int process_close_on_exec(unsigned first);

/* Closes every descriptor above stderr but these. Returns -1 and sets errno. Safe after clone. */
int process_close_others(const int *keep, size_t count);

/* How many processors this process may run on, which in a container can be fewer than the machine has. */
long process_usable_processors(void);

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
