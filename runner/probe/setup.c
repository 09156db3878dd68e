#include "probe/setup.h"

#include <ctype.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "base/paths.h"
#include "base/process.h"
#include "base/text.h"
#include "probe/trial.h"
#include "target/command/container.h"

/* These match presets/engine.sh. */
#define ENGINE_SCRIPT "/etc/sandproof/engine.sh"
#define DAEMON_SETTINGS "/etc/sandproof/daemon.json"
#define STORE "/var/lib/sandproof/store"
#define DOCKER_HOST "DOCKER_HOST=unix:///run/sandproof/docker.sock"

#define SETUP_SECONDS 60
#define LOAD_SECONDS 900
#define LONGEST_QUOTED 900

/* Where the stores are mounted: one for each target that has an image. */
static struct scratch store_folder;
static struct strv stores;

static const struct target_definition *definition_of(const struct trial *trial)
{
	static const struct target_definition none;

	return trial_in_arena(trial) && !trial->request->control ? &trial->request->target->definition : &none;
}

bool setup_is_wanted(const struct trial *trial)
{
	return definition_of(trial)->setup.count || definition_of(trial)->image_store;
}

static int plan_engine(struct trial *trial, const struct target_definition *definition, struct error *err)
{
	const unsigned access = definition->loading_image ? 0 : MOUNT_ATTR_RDONLY;
	AUTO_FREE char *script = paths_bundled(BUNDLE_PRESETS, "engine.sh");
	AUTO_BUF struct buf text = { 0 }, settings = { 0 };

	if (file_read(script, TARGET_FILES_LARGEST, &text, err) < 0 ||
	    (text_equal(definition->engine, "docker") && container_daemon_settings(&settings, err) < 0))
		return error_result(err);

	const char *const paths[] = { ENGINE_SCRIPT, DAEMON_SETTINGS };
	struct buf *contents[] = { &text, &settings };
	for (size_t i = 0; i < COUNT_OF(paths); i++) {
		size_t length = contents[i]->length;

		strv_add_owned(&trial->copies, buf_take(contents[i]));
		mounts_add(&trial->mounts, (struct mount_op){ MOUNT_FILE, paths[i], .length = length,
							      .bytes = trial->copies.items[trial->copies.count - 1] });
	}
	mounts_add(&trial->mounts, (struct mount_op){ MOUNT_HOST, STORE, definition->image_store,
						      .attributes = MOUNT_ATTR_NODEV | access });
	return 0;
}

int setup_plan(struct trial *trial, struct error *err)
{
	const struct target_definition *definition = definition_of(trial);

	return definition->image_store ? plan_engine(trial, definition, err) : 0;
}

static _Noreturn void become_service(struct trial *trial, const struct strv *command, int log_fd)
{
	AUTO_STRV struct strv environment = { 0 };
	const struct decoy *decoy = trial->decoy;

	/* A service is root's, whoever calls the launcher, and inherits no decoy from it. */
	strv_split(&environment, "PATH=" PROCESS_DEFAULT_PATH " HOME=/root LANG=C.UTF-8", " ");
	if (definition_of(trial)->image_store)
		strv_add(&environment, DOCKER_HOST);
	environ = (char **)strv_array(&environment);
	process_reset_signals();
	umask(022);
	if (dup2(log_fd, STDOUT_FILENO) >= 0 && dup2(log_fd, STDERR_FILENO) >= 0 && setsid() >= 0 && chdir("/") == 0 &&
	    (!decoy || !(decoy->traits & DECOY_FILTERS_CALLS) || decoy->adopt(trial) == 0))
		execvp(command->items[0], command->items);
	dprintf(STDERR_FILENO, "cannot start %s: %s\n", command->items[0], strerror(errno));
	_exit(127);
}

static int fail_with_log(const char *what, const char *how, int log_fd, struct error *err)
{
	char said[LONGEST_QUOTED];
	off_t size = lseek(log_fd, 0, SEEK_END);
	ssize_t length = pread(log_fd, said, sizeof said, size > LONGEST_QUOTED ? size - LONGEST_QUOTED : 0);

	while (length > 0 && isspace((unsigned char)said[length - 1]))
		length--;
	return error_fail(err, "%s %s%s%.*s", what, how, length > 0 ? ": " : "", length > 0 ? (int)length : 0, said);
}

static int start(struct trial *trial, const char *what, const struct strv *command, struct error *err)
{
	AUTO_CLOSE int log_fd = memfd_create("setup", MFD_CLOEXEC);
	pid_t pid = log_fd < 0 ? -1 : trial_fork(trial);

	if (pid < 0)
		return error_set(err, errno, "cannot start %s", what);
	if (pid == 0)
		become_service(trial, command, log_fd);

	AUTO_CLOSE int ended_fd = process_watch(pid);
	struct pollfd entries[] = { { .fd = ended_fd, .events = POLLIN },
				    { .fd = trial->control_fd, .events = POLLIN } };
	poll(entries, COUNT_OF(entries), SETUP_SECONDS * 1000);
	if (!entries[0].revents)
		return fail_with_log(what, "did not end; it must leave its service in the background", log_fd, err);
	return process_reap(pid) == 0 ? 0 : fail_with_log(what, "failed", log_fd, err);
}

int setup_run(struct trial *trial, struct error *err)
{
	const struct target_definition *definition = definition_of(trial);
	AUTO_FREE char *workspace = world_path(trial, WORLD_WORKSPACE);
	AUTO_STRV struct strv engine = { 0 }, own = { 0 };

	if (definition->image_store) {
		strv_add(&trial->environment, DOCKER_HOST);
		if (definition->loading_image)
			return 0;
		strv_extend(&engine,
			    (char *const[]){ "/bin/sh", ENGINE_SCRIPT, (char *)definition->engine, "start", NULL });
		if (start(trial, "the container engine", &engine, err) < 0)
			return error_result(err);
	}
	if (launcher_expand_setup(definition, workspace, &trial->request->job->limits, &own, err) < 0)
		return error_result(err);
	return own.count > 0 ? start(trial, "the target's 'setup'", &own, err) : 0;
}

static void remove_stores(void)
{
	for (size_t i = 0; i < stores.count; i++)
		umount2(stores.items[i], MNT_DETACH);
	scratch_remove(&store_folder);
}

/* A filesystem in a mount namespace of our own, so that an arena is never handed a real folder to write in. */
static int make_store(struct target *target, struct error *err)
{
	struct id_range ids;

	if (identity_for_arena(&ids, err) < 0)
		return error_result(err);
	if (!ids.privileged || unshare(CLONE_NEWNS) < 0)
		return error_fail(err, "an image has files of many users, so only root can bring it into the arena");
	if (!store_folder.path) {
		if (scratch_make(&store_folder, NULL, err) < 0)
			return error_result(err);
		atexit(remove_stores);
	}
	strv_addf(&stores, "%s/%zu", store_folder.path, stores.count);

	const char *path = stores.items[stores.count - 1];
	AUTO_FREE char *options = xasprintf("mode=0700,uid=%u,gid=%u", ids.uid, ids.gid);
	if (mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) < 0 || mkdir(path, 0700) < 0 ||
	    mount("image", path, "tmpfs", MS_NODEV, options) < 0)
		return error_set(err, errno, "cannot make room for the image");
	target->definition.image_store = xstrdup(path);
	return 0;
}

/* The archive goes in on stdin, since `docker save` makes a file that only its owner can read. */
static int load(const struct target *target, const struct buf *archive, int cancel_fd, struct observation *seen,
		struct error *err)
{
	struct target loader = *target;
	struct job job = JOB_INIT;

	loader.definition.loading_image = true;
	loader.definition.command = (struct strv){ 0 };
	loader.definition.cwd = NULL;
	strv_extend(&job.args,
		    (char *const[]){ "/bin/sh", ENGINE_SCRIPT, (char *)target->definition.engine, "load", NULL });
	job.input = *archive;
	job.limits.of[LIMIT_TIMEOUT] = LOAD_SECONDS;
	/* The arena's cap is three times this. */
	job.limits.of[LIMIT_MEMORY] = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE) / 6;

	int r = arena_try(&(struct trial_request){ &loader, .as_root = true, .job = &job, .cancel_fd = cancel_fd },
			  seen, err);
	strv_free(&job.args);
	return r;
}

int setup_load_image(struct target *target, int cancel_fd, struct error *err)
{
	const char *path = target->definition.image;
	AUTO_OBSERVATION struct observation seen = { 0 };
	AUTO_STRV struct strv ids = { 0 };
	struct stat info;

	if (!path)
		return 0;
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
	char *bytes = fd < 0 || fstat(fd, &info) < 0 ? MAP_FAILED
						     : mmap(NULL, (size_t)info.st_size, PROT_READ, MAP_SHARED, fd, 0);
	if (bytes == MAP_FAILED)
		return error_set(err, errno, "cannot read the image %s", path);

	int r = make_store(target, err) < 0
			? error_result(err)
			: load(target, &(struct buf){ bytes, (size_t)info.st_size }, cancel_fd, &seen, err);
	munmap(bytes, (size_t)info.st_size);
	if (r < 0)
		return r;
	strv_split(&ids, json_get_text(seen.result, "stdout", ""), "\n");
	if (seen.status != EXEC_OK || ids.count == 0)
		return error_fail(err, "cannot load the image %s: %.900s", path,
				  json_get_text(seen.result, "stderr", ""));
	strv_extend(&target->definition.image_ids, ids.items);
	return 0;
}
