/*
 * The launcher's namespaces, in a user namespace beneath the warden's. A child, the founder, makes them and holds them
 * open until the warden has descriptors of its own.
 *
 * The warden shares the launcher's network, names and IPC, to plant and watch there; not its user or mounts. A network
 * is the dearest part of an arena, so the warden has no other: it enters this one first, since /sys shows it.
 */
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "probe/devices.h"
#include "probe/trial.h"
#include "sandbox/message.h"

#define SHARED (CLONE_NEWNET | CLONE_NEWUTS | CLONE_NEWIPC)

/* Waits until the root is built. A copy made from beneath the warden's user namespace has every mount locked. */
static int copy_mounts(int warden_fd)
{
	int devices[DEVICE_MOUNTS];

	for (size_t i = 0; i < DEVICE_MOUNTS; i++)
		if (message_receive(warden_fd, &(char){ 0 }, 1, &devices[i]) < 0)
			return -1;
	if (unshare(CLONE_NEWNS) < 0 || devices_put_back(devices) < 0)
		return -1;
	/* Like a host that systemd booted, so that a launcher which leaves its mounts shared can be caught. */
	return mount(NULL, "/", NULL, MS_REC | MS_SHARED, NULL);
}

static _Noreturn void found(int warden_fd)
{
	int cause = copy_mounts(warden_fd) < 0 ? errno : 0;

	message_send(warden_fd, &cause, sizeof cause, -1);
	for (;;)
		pause();
}

int nest_begin(struct trial *trial, struct error *err)
{
	struct cgroup_entry none;
	int ends[2];

	if (message_pair(ends) < 0)
		return error_set(err, errno, "cannot make a socket");
	trial->founder = namespace_clone(CLONE_NEWUSER | SHARED, &(struct cgroup){ 0 }, &none, err);
	if (trial->founder == 0)
		found(ends[1]);
	close(ends[1]);
	trial->founder_fd = ends[0];
	if (trial->founder < 0)
		return error_result(err);

	AUTO_CLOSE int pid_fd = process_watch(trial->founder);
	if (pid_fd < 0 || setns(pid_fd, SHARED) < 0)
		return error_set(err, errno, "cannot enter the decoy host's namespaces");
	if (namespace_raise_loopback() < 0 || sethostname("decoy", strlen("decoy")) < 0 || setdomainname("", 0) < 0)
		return error_set(err, errno, "cannot set up the decoy host's network");
	return 0;
}

static int share_mounts(const struct trial *trial, struct error *err)
{
	struct device_mounts lifted;
	int cause = 0;

	if (devices_lift(&trial->mounts, &lifted) < 0)
		return error_set(err, errno, "cannot prepare /dev");
	for (size_t i = 0; i < DEVICE_MOUNTS; i++)
		if (message_send(trial->founder_fd, "", 1, lifted.theirs[i]) < 0)
			return error_set(err, errno, "cannot hand over /dev");
	if (message_receive(trial->founder_fd, &cause, sizeof cause, NULL) < 0 || cause)
		return error_set(err, cause ?: errno, "cannot share the decoy host's mounts");
	/* Only after the copy, which would have locked them. */
	return devices_put_back(lifted.ours) < 0 ? error_set(err, errno, "cannot finish /dev") : 0;
}

int nest_finish(struct trial *trial, struct error *err)
{
	static const char *const names[NESTED_COUNT] = { "user", "mnt" };
	const struct id_range same_ids = { 0, 0, trial->ids.count, trial->ids.privileged };
	const unsigned first_id = caller_is_user(trial) && !caller_has_own_id(trial) ? CALLER_ID : 0;

	if (identity_map(trial->founder, first_id, &same_ids, err) < 0 || share_mounts(trial, err) < 0)
		return error_result(err);
	for (enum nested_namespace kind = 0; kind < NESTED_COUNT; kind++) {
		AUTO_FREE char *path = xasprintf("/proc/%d/ns/%s", trial->founder, names[kind]);

		trial->nested[kind] = open(path, O_RDONLY | O_CLOEXEC);
		if (trial->nested[kind] < 0)
			return error_set(err, errno, "cannot open the decoy host's %s namespace", names[kind]);
	}
	kill(trial->founder, SIGKILL);
	process_reap(trial->founder);
	fd_close(&trial->founder_fd);
	return 0;
}
