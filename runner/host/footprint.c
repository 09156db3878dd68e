#include "host/footprint.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "base/lease.h"
#include "base/process.h"
#include "base/text.h"
#include "base/units.h"
#include "sandbox/cgroup.h"

static void list_descriptors(struct strv *items)
{
	AUTO_STRV struct strv numbers = { 0 };
	struct error ignored;

	folder_list("/proc/self/fd", &numbers, &ignored);
	for (size_t i = 0; i < numbers.count; i++) {
		AUTO_FREE char *link = xasprintf("/proc/self/fd/%s", numbers.items[i]);
		char target[PATH_MAX] = "";

		if (readlink(link, target, sizeof target - 1) > 0)
			strv_addf(items, "descriptor %s", target);
	}
}

/* Other runs have folders in the same places, so only those that this process named count. */
static void list_leases(const char *folder, struct strv *items)
{
	AUTO_STRV struct strv names = { 0 };
	struct error ignored;

	folder_list(folder, &names, &ignored);
	for (size_t i = 0; i < names.count; i++)
		if (lease_is_own(names.items[i]))
			strv_addf(items, "folder %s/%s", folder, names.items[i]);
}

void footprint_list(struct strv *items)
{
	const struct cgroup *home = cgroup_home();
	AUTO_FREE struct process_info *children = NULL;
	AUTO_BUF struct buf mounts = { 0 };
	struct error ignored;

	prctl(PR_SET_CHILD_SUBREAPER, 1UL); /* so that an orphan stays in sight */
	for (size_t i = process_descendants(getpid(), &children); i-- > 0;)
		strv_addf(items, "process %d", children[i].pid);
	list_descriptors(items);
	if (file_read("/proc/self/mounts", 64 * MIB, &mounts, &ignored) == 0)
		strv_split(items, buf_text(&mounts), "\n");
	for (size_t i = 0; i < home->folder_count; i++)
		list_leases(home->folders[i].path, items);
	list_leases(getenv("TMPDIR") ?: "/tmp", items);
}

json_t *footprint_since(const struct strv *before)
{
	AUTO_STRV struct strv now = { 0 }, added = { 0 };

	footprint_list(&now);
	for (size_t i = 0; i < now.count; i++)
		if (!strv_contains(before, now.items[i]))
			strv_add(&added, now.items[i]);
	return json_from_strv(&added);
}
