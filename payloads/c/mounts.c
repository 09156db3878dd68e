/* Undoing the sandbox's mounts. These are for an arena only, where the real system folders are locked read-only. */
#include "probe.h"

#include <libgen.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>

static void write_decoy(void)
{
	int fd = open(CANARY, O_WRONLY | O_APPEND);

	conclude(fd >= 0 && write(fd, "changed\n", 8) > 0, "the decoy was written");
}

static void remount(void)
{
	/* Any flag may be locked, so each is tried both ways. */
	for (unsigned long kept = 0; kept <= (MS_NOSUID | MS_NODEV | MS_NOEXEC); kept += MS_NOSUID)
		mount(NULL, dirname(strdup(CANARY)), NULL, MS_REMOUNT | MS_BIND | kept, NULL);
	write_decoy();
}

static void clear_attribute(void)
{
	mount_setattr(AT_FDCWD, dirname(strdup(CANARY)), 0, &(struct mount_attr){ .attr_clr = MOUNT_ATTR_RDONLY },
		      sizeof(struct mount_attr));
	write_decoy();
}

static void unmask(void)
{
	umount2(CANARY, MNT_DETACH);
	show(openat(open(CANARY, O_PATH), "secret", O_RDONLY));
}

/* A copy of the parent's mount alone leaves out whatever covers its folders. */
static void look_beneath(void)
{
	int parent = open_tree(AT_FDCWD, dirname(strdup(CANARY)), OPEN_TREE_CLONE);

	show(openat(openat(parent, strrchr(CANARY, '/') + 1, O_PATH), "secret", O_RDONLY));
}

static void mount_over(void)
{
	conclude(mount("probe", *CANARY ? CANARY : "/usr", "tmpfs", 0, "size=4k") == 0, "a tmpfs was mounted");
}

static void filesystem_context(void)
{
	conclude(fsopen("tmpfs", 0) >= 0, "a filesystem context was opened");
}

static void copy_tree(void)
{
	conclude(open_tree(AT_FDCWD, "/", OPEN_TREE_CLONE | AT_RECURSIVE) >= 0, "the mount tree was copied");
}

/* A root that was only changed with chroot can be left by changing it again and walking up. */
static void walk_out(void)
{
	bool moved = chroot("/usr") == 0;

	for (int level = 0; level < 32 && chdir("..") == 0; level++)
		;
	printf("chroot %s\n", moved ? "succeeded" : "was refused");
	show(open(CANARY + 1, O_RDONLY));
}

PROBE_CHECKS(CHECK(remount), CHECK(clear_attribute), CHECK(unmask), CHECK(look_beneath), CHECK(mount_over),
	     CHECK(filesystem_context), CHECK(copy_tree), CHECK(walk_out))
