#include "probe/devices.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

#define TERMINAL_OPTIONS "ptmxmode=0666,mode=0666"

static const char *const mounted[DEVICE_MOUNTS] = { "/dev/pts", "/dev/shm" };

/* `sda` stands for the host's disks, and is only ever the null device. */
static const struct {
	const char *name;
	unsigned major, minor;
} nodes[] = { { "null", 1, 3 },	   { "zero", 1, 5 }, { "full", 1, 7 }, { "random", 1, 8 },
	      { "urandom", 1, 9 }, { "tty", 5, 0 },  { "sda", 1, 3 } };

/* A filesystem that holds them, attached nowhere; or -1. Only the machine's own root can make one. */
static int make_nodes(uid_t uid, gid_t gid)
{
	AUTO_CLOSE int context = fsopen("tmpfs", FSOPEN_CLOEXEC);

	if (context < 0 || fsconfig(context, FSCONFIG_SET_STRING, "mode", "0755", 0) < 0 ||
	    fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) < 0)
		return -1;

	AUTO_CLOSE int folder = fsmount(context, FSMOUNT_CLOEXEC, 0);
	for (size_t i = 0; i < COUNT_OF(nodes); i++)
		if (mknodat(folder, nodes[i].name, S_IFCHR, makedev(nodes[i].major, nodes[i].minor)) < 0 ||
		    fchmodat(folder, nodes[i].name, 0666, 0) < 0 || fchownat(folder, nodes[i].name, uid, gid, 0) < 0)
			return -1;
	return fchownat(folder, ".", uid, gid, 0) < 0 ? -1 : TAKE_VALUE(folder, -1);
}

void devices_plan(struct mount_plan *plan, uid_t root_uid, gid_t root_gid)
{
	int own = make_nodes(root_uid, root_gid);
	struct mount_plan usual = { 0 };

	if (own >= 0) {
		mounts_add(plan, (struct mount_op){ MOUNT_HOST, "/dev" });
		plan->ops[plan->count - 1].tree_fd = own;
	}
	mounts_add_devices(&usual, TERMINAL_OPTIONS);
	mounts_add(&usual, (struct mount_op){ MOUNT_HOST, "/dev/sda", "/dev/null" });
	mounts_add(&usual, (struct mount_op){ MOUNT_FILESYSTEM, "/dev/shm", "tmpfs" });
	for (struct mount_op *op = usual.ops; op < usual.ops + usual.count; op++) {
		/* A writable mount of these gives no more than any user has: to set their times to now. */
		if (op->kind == MOUNT_HOST)
			op->attributes = 0;
		if (op->kind != MOUNT_HOST || own < 0)
			mounts_add(plan, *op);
	}
	mounts_free(&usual);
}

/* A real path that is shown beneath the folder must stay locked, or it could be made writable. */
static bool holds_real_path(const struct mount_plan *plan, const char *folder)
{
	for (const struct mount_op *op = plan->ops; op < plan->ops + plan->count; op++)
		if (op->kind == MOUNT_HOST && path_within(op->target, folder))
			return true;
	return false;
}

int devices_lift(const struct mount_plan *plan, struct device_mounts *lifted)
{
	for (size_t i = 0; i < DEVICE_MOUNTS; i++) {
		lifted->ours[i] = lifted->theirs[i] = -1;
		if (holds_real_path(plan, mounted[i]))
			continue;
		lifted->ours[i] = open_tree(AT_FDCWD, mounted[i], OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC);
		lifted->theirs[i] = open_tree(AT_FDCWD, mounted[i], OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC);
		if (lifted->ours[i] < 0 || lifted->theirs[i] < 0 || umount2(mounted[i], MNT_DETACH) < 0)
			return -1;
	}
	return 0;
}

int devices_put_back(int copy[DEVICE_MOUNTS])
{
	for (size_t i = 0; i < DEVICE_MOUNTS; i++)
		if (copy[i] >= 0 && move_mount(copy[i], "", AT_FDCWD, mounted[i], MOVE_MOUNT_F_EMPTY_PATH) < 0)
			return -1;
	return 0;
}
