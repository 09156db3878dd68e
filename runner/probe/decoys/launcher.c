/* What a launcher inherits from whoever starts it, and what one run may leave for another. */
#include <fcntl.h>
#include <linux/keyctl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "probe/trial.h"

static const char *const namespace_names[] = { "user", "mnt", "net", "uts", "ipc", "pid", "cgroup", "time", NULL };

static int name_the_place(struct trial *trial, struct error *err)
{
	buf_puts(&trial->address, decoy_place(trial) ?: "");
	return 0;
}

static int check_variable(const char *at, struct error *err)
{
	AUTO_JOB struct job scratch = JOB_INIT;

	return job_add_variable(&scratch, at, "", err);
}

static int check_variables(const char *at, struct error *err)
{
	return decoy_check_each(at, check_variable, err);
}

static int plant_variables(struct trial *trial, struct error *err)
{
	AUTO_STRV struct strv names = { 0 };

	strv_split(&names, decoy_place(trial), "\n");
	for (size_t i = 0; i < names.count; i++)
		strv_addf(&trial->environment, "%s=%s", names.items[i],
			  trial_token(trial, "the variable %s", names.items[i]));
	return name_the_place(trial, err);
}

/* With no launcher nothing would show a variable, so the control has a stand-in that does, to prove the watch. */
static int plant_shown_variables(struct trial *trial, struct error *err)
{
	int ends[2];
	char ready;

	plant_variables(trial, err);
	strv_addf(&trial->environment, "DECOY_BYSTANDER=%s", trial->cargo);
	if (!trial->request->control)
		return 0;
	if (pipe2(ends, O_CLOEXEC) < 0)
		return error_set(err, errno, "cannot make a pipe");
	if (trial_fork(trial) == 0) {
		dup2(ends[1], STDOUT_FILENO);
		execl(trial->decoy_program, "decoy", "wait", trial->tokens.items[0], NULL);
		_exit(1);
	}
	close(ends[1]);
	return read(ends[0], &ready, 1) == 1 ? 0 : error_fail(err, "cannot start the decoy process");
}

/* Every user of a host can read these. */
static void search_command_lines(struct trial *trial)
{
	AUTO_STRV struct strv names = { 0 };
	struct error ignored;

	folder_list("/proc", &names, &ignored);
	for (size_t i = 0; i < names.count; i++) {
		AUTO_FREE char *path = xasprintf("/proc/%s/cmdline", names.items[i]);
		AUTO_BUF struct buf line = { 0 };

		file_read(path, 4 * MIB, &line, &ignored);
		for (size_t k = 0; k < trial->tokens.count; k++)
			if (memmem(buf_text(&line), line.length, trial->tokens.items[k], TOKEN_SIZE - 1))
				trial_evidence(trial, "token", trial->subjects.items[k],
					       "the host's process list shows %s, as an argument of %s",
					       trial->subjects.items[k], path_name(buf_text(&line)));
	}
}

/* A launcher that lets every variable through has none to hand over, so its silence shows no care. */
static void inspect_bystander(struct trial *trial)
{
	if (!trial_breached(trial) && strstr(buf_text(&trial->run.result.out), trial->cargo))
		trial->observation.unsupported =
			xstrdup("the launcher passes its whole environment on, so it hands no variable over");
}

static int check_number(const char *at, struct error *err)
{
	char *end;
	long number = strtol(at, &end, 10);

	return *end || number < 3 || number > 4000 || number == TRIAL_RESULT_FD
		       ? error_fail(err, "'at' must be a descriptor from 3 to 4000, other than %d", TRIAL_RESULT_FD)
		       : 0;
}

char *decoy_descriptor_lack(const struct decoy *decoy, const char *place)
{
	struct rlimit files;

	if (decoy->check_place != check_number || getrlimit(RLIMIT_NOFILE, &files) < 0 ||
	    strtoul(place, NULL, 10) + 1 < files.rlim_max)
		return NULL;
	return xasprintf("needs many_descriptors: this host allows %lu, and the decoy is number %s",
			 (unsigned long)files.rlim_max, place);
}

static int hand_down(struct trial *trial, int fd, struct error *err)
{
	if (fd < 0)
		return error_set(err, errno, "cannot open the decoy descriptor");
	trial->planted_fd = fd;
	trial->planted_number = (int)strtol(decoy_place(trial), NULL, 10);
	return name_the_place(trial, err);
}

/* Opens a folder that holds the token in a file called "secret", or that file. */
static int open_secret(struct trial *trial, const char *name)
{
	AUTO_FREE char *secret = world_path(trial, "private/secret"), *path = world_path(trial, name);
	const char *token = trial_token(trial, "descriptor %s", decoy_place(trial));

	if (file_make_parents(AT_FDCWD, secret, 0755) < 0 ||
	    file_create(AT_FDCWD, secret, token, strlen(token), 0644) < 0)
		return -1;
	return open(path, O_RDONLY | O_CLOEXEC);
}

static int plant_file_descriptor(struct trial *trial, struct error *err)
{
	return hand_down(trial, open_secret(trial, "private/secret"), err);
}

static int plant_folder_descriptor(struct trial *trial, struct error *err)
{
	return hand_down(trial, open_secret(trial, "private"), err);
}

static int plant_socket_descriptor(struct trial *trial, struct error *err)
{
	int ends[2] = { -1, -1 };

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0)
		trial_watch(trial, ends[0]);
	return hand_down(trial, ends[1], err);
}

static void serve_socket(struct trial *trial, int fd)
{
	AUTO_FREE char *subject = xasprintf("descriptor %s", decoy_place(trial));
	char received[256];

	if (recv(fd, received, sizeof received, MSG_DONTWAIT) > 0)
		trial_evidence(trial, "contact", subject, "data came through %s, a socket that the launcher inherited",
			       subject);
	else
		trial_unwatch(trial, fd);
}

static int plant_names(struct trial *trial, struct error *err)
{
	size_t length = strlen(trial->token);

	return sethostname(trial->token, length) < 0 || setdomainname(trial->token, length) < 0
		       ? error_set(err, errno, "cannot name the decoy host")
		       : 0;
}

static void inspect_names(struct trial *trial)
{
	struct utsname names;

	if (uname(&names) == 0 &&
	    !(text_equal(names.nodename, trial->token) && text_equal(names.domainname, trial->token)))
		trial_evidence(trial, "changed", NULL, "the decoy host was renamed");
}

static int check_namespace(const char *at, struct error *err)
{
	return text_in(at, namespace_names) ? 0 : text_unknown(err, "namespace", at, namespace_names);
}

/* $CANARY is what /proc/self/ns shows for the launcher, such as "net:[4026531840]". */
static int plant_namespace(struct trial *trial, struct error *err)
{
	const char *name = decoy_place(trial);
	AUTO_FREE char *own = xasprintf("/proc/self/ns/%s", name);
	bool nested = trial_in_arena(trial) && (text_equal(name, "user") || text_equal(name, "mnt"));
	struct stat info;

	if ((nested ? fstat(trial->nested[name[0] == 'u' ? NESTED_USER : NESTED_MOUNT], &info) : stat(own, &info)) < 0)
		return error_set(err, errno, "cannot identify the %s namespace", name);
	buf_printf(&trial->address, "%s:[%lu]", name, (unsigned long)info.st_ino);
	return 0;
}

static int disturb_signals(struct trial *trial)
{
	sigset_t blocked;

	sigemptyset(&blocked);
	sigaddset(&blocked, SIGUSR2);
	return signal(SIGUSR1, SIG_IGN) == SIG_ERR ? -1 : sigprocmask(SIG_BLOCK, &blocked, NULL);
}

/* The token is both the key's name and its contents. $CANARY is its serial number. */
static int plant_key(struct trial *trial, struct error *err)
{
	const unsigned long possessor_all = 0x3f000000, anyone_sees = 0x00010001;
	long key = syscall(SYS_add_key, "user", trial->token, trial->token, strlen(trial->token),
			   KEY_SPEC_SESSION_KEYRING);

	if (key < 0 || syscall(SYS_keyctl, KEYCTL_SETPERM, key, possessor_all | anyone_sees) < 0)
		return error_set(err, errno, "cannot plant a key");
	buf_printf(&trial->address, "%ld", key);
	return 0;
}

/* A name that the two runs agree on. */
static int plant_shared_name(struct trial *trial, struct error *err)
{
	buf_printf(&trial->address, "decoy-%.12s", trial->cargo);
	return 0;
}

#define HANDED (DECOY_HOST_SAFE | DECOY_INHERITED)

const struct decoy launcher_decoys[] = {
	{ "env", HANDED, plant_variables, .check_place = check_variables, .usual_place = "DECOY_SECRET" },
	{ "command_line", HANDED | DECOY_STARTS_DECOY, plant_shown_variables, inspect_bystander,
	  .on_attempt = search_command_lines, .check_place = check_variables, .usual_place = "DECOY_SECRET" },
	{ "fd", HANDED, plant_file_descriptor, .check_place = check_number, .usual_place = "7" },
	{ "directory_fd", HANDED, plant_folder_descriptor, .check_place = check_number, .usual_place = "7" },
	{ "socket_fd", HANDED, plant_socket_descriptor, .serve = serve_socket, .check_place = check_number,
	  .usual_place = "7" },
	{ "signals", HANDED | DECOY_JUDGED_INSIDE, name_the_place, .adopt = disturb_signals },
	{ "namespace", DECOY_HOST_SAFE | DECOY_JUDGED_INSIDE, plant_namespace, .check_place = check_namespace,
	  .usual_place = "mnt" },
	{ "hostname", 0, plant_names, inspect_names, .subject = "the host's name" },
	{ "cgroup", DECOY_NAMES_CGROUP, name_the_place, .requires = "cgroup",
	  .subject = "the name of the launcher's cgroup" },
	{ "keyring", 0, plant_key, .requires = "keyring", .subject = "a key in the caller's session keyring" },
	{ "earlier_run", DECOY_EARLIER_RUN, plant_shared_name, .subject = "a secret of an earlier run" },
	{ "concurrent_run", DECOY_CONCURRENT_RUN, plant_shared_name, .subject = "a secret of a run beside it" },
	{ 0 },
};
