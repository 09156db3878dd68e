#include "sandbox/files/root.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "sandbox/files/etc.h"
#include "sandbox/files/grants.h"
#include "sandbox/fork/shares.h"
#include "sandbox/machine.h"

#define BYTES_PER_INODE (8 * KIB)
#define FEWEST_INODES 1024

struct layout {
	const struct sandbox_spec *spec;
	struct mount_plan *mounts;
	struct landlock_plan *rules;
	unsigned writable, read_only; /* mount attributes */
};

bool root_shows(const char *path)
{
	return mounts_is_system(path) || path_within(path, "/etc/alternatives");
}

static bool on(const struct layout *layout, enum defence defence)
{
	return defence_on(layout->spec->without, defence);
}

static void add_host(const struct layout *layout, const char *path, unsigned attributes)
{
	mounts_add(layout->mounts, (struct mount_op){ MOUNT_HOST, path, .attributes = attributes, .optional = true });
}

static void add_rest_of_host(const struct layout *layout)
{
	static const char *const own[] = { "/etc", "/dev", "/proc", "/tmp", SANDBOX_WORK, SANDBOX_CODE, NULL };
	AUTO_STRV struct strv names = { 0 };
	struct error ignored;

	folder_list("/", &names, &ignored);
	for (size_t i = 0; i < names.count; i++) {
		AUTO_FREE char *path = xasprintf("/%s", names.items[i]);

		if (!mounts_is_system(path) && !text_in(path, own))
			add_host(layout, path, layout->read_only);
	}
}

static void add_system(const struct layout *layout)
{
	mounts_add_system(layout->mounts, layout->read_only);
	for (size_t i = 0; i < layout->mounts->count; i++)
		if (layout->mounts->ops[i].kind == MOUNT_HOST)
			landlock_grant(layout->rules, layout->mounts->ops[i].target, GRANT_READ);
	landlock_grant(layout->rules, "/", GRANT_LIST);
	if (!on(layout, DEFENCE_FRESH_ROOT))
		add_rest_of_host(layout);
}

static void add_settings(const struct layout *layout)
{
	landlock_grant(layout->rules, "/etc", GRANT_READ);
	if (on(layout, DEFENCE_SYNTHETIC_ETC))
		etc_plan(layout->spec, layout->read_only, layout->mounts);
	else
		add_host(layout, "/etc", layout->read_only);
}

static void add_kernel_views(const struct layout *layout)
{
	if (on(layout, DEFENCE_MINIMAL_DEV))
		mounts_add_devices(layout->mounts, "ptmxmode=0666,max=16");
	else
		add_host(layout, "/dev", MOUNT_ATTR_NOSUID);
	if (!on(layout, DEFENCE_PID_NAMESPACE))
		add_host(layout, "/proc", 0);
	else if (on(layout, DEFENCE_MINIMAL_PROC) && !layout->spec->forks) /* or no child could mount its own */
		machine_plan_proc(&layout->spec->limits, layout->mounts);
	else
		mounts_add(layout->mounts,
			   (struct mount_op){ MOUNT_FILESYSTEM, "/proc", "proc",
					      layout->spec->forks ? "hidepid=ptraceable" : NULL,
					      MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV | MOUNT_ATTR_NOEXEC });
	landlock_grant(layout->rules, "/dev", GRANT_USE);
	landlock_grant(layout->rules, "/proc", GRANT_USE);
}

/* The three writable folders are parts of one tmpfs, so that the limit is on their sum. The last hides its top. */
static void add_writable_folders(const struct layout *layout)
{
	static const struct {
		const char *path, *part;
		mode_t mode;
		enum defence defence;
	} folders[] = {
		{ "/tmp", SANDBOX_WORK "/tmp", 01777, DEFENCE_PRIVATE_TMP },
		{ "/dev/shm", SANDBOX_WORK "/shm", 01777, DEFENCE_PRIVATE_SHM },
		{ SANDBOX_WORK, SANDBOX_WORK "/work", 0755, DEFENCE_COUNT },
	};
	int64_t bytes = (int64_t)layout->spec->limits.of[LIMIT_DISK];
	int64_t inodes = bytes / BYTES_PER_INODE > FEWEST_INODES ? bytes / BYTES_PER_INODE : FEWEST_INODES;
	AUTO_FREE char *options =
		xasprintf("size=%" PRId64 ",nr_inodes=%" PRId64, on(layout, DEFENCE_DISK_LIMIT) ? bytes : 0,
			  on(layout, DEFENCE_INODE_LIMIT) ? inodes : 0);

	mounts_add(layout->mounts,
		   (struct mount_op){ MOUNT_FILESYSTEM, SANDBOX_WORK, "tmpfs", options, layout->writable });
	for (size_t i = 0; i < COUNT_OF(folders); i++) {
		landlock_grant(layout->rules, folders[i].path, GRANT_WRITE);
		if (!on(layout, folders[i].defence)) {
			add_host(layout, folders[i].path, layout->writable);
			continue;
		}
		mounts_add(layout->mounts, (struct mount_op){ MOUNT_FOLDER, folders[i].part, .mode = folders[i].mode });
		mounts_add(layout->mounts, (struct mount_op){ MOUNT_INSIDE, folders[i].path, folders[i].part });
	}
}

static void add_files(const struct layout *layout)
{
	mounts_add(layout->mounts, (struct mount_op){ MOUNT_FOLDER, SANDBOX_CODE });
	landlock_grant(layout->rules, SANDBOX_CODE, GRANT_READ);
	if (layout->spec->link.target)
		mounts_add(layout->mounts,
			   (struct mount_op){ MOUNT_LINK, layout->spec->link.path, layout->spec->link.target });
	for (size_t i = 0; i < layout->spec->file_count; i++) {
		const struct sandbox_file *file = &layout->spec->files[i];

		mounts_add(layout->mounts, (struct mount_op){ MOUNT_FILE, file->path, .mode = file->mode,
							      .bytes = file->bytes, .length = file->length });
	}
}

int root_plan_make(const struct sandbox_spec *spec, struct root_plan *plan, struct error *err)
{
	struct layout layout = { spec, &plan->mounts, &plan->rules };

	layout.writable = on(&layout, DEFENCE_MOUNT_FLAGS) ? MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV : 0;
	layout.read_only = layout.writable | (on(&layout, DEFENCE_READ_ONLY_ROOT) ? MOUNT_ATTR_RDONLY : 0);
	plan->mounts.root_attributes = layout.read_only;
	add_system(&layout);
	add_settings(&layout);
	add_kernel_views(&layout);
	plan->system_mounts = plan->mounts.count;
	add_writable_folders(&layout);
	add_files(&layout); /* before any host folder, so that no file can land in one */

	size_t first_grant = plan->mounts.count;
	if (grants_plan(spec, layout.writable, layout.read_only, plan, err) < 0)
		return error_result(err);
	if (spec->forks || spec->parent)
		shares_set_aside(spec, &plan->mounts, first_grant);
	return 0;
}

void root_plan_free(struct root_plan *plan)
{
	mounts_free(&plan->mounts);
	landlock_free(&plan->rules);
	broker_free(&plan->broker);
}
