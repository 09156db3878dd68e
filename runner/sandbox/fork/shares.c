#include "sandbox/fork/shares.h"

#include "base/file.h"
#include "base/text.h"
#include "sandbox/files/root.h"

#define ASIDE "/.shares"

static bool is_shared(const struct sandbox_spec *spec, const char *path)
{
	for (char *const *share = spec->writable; share && *share; share++)
		if (path_within(path, *share))
			return true;
	return false;
}

static void move_aside(const char **path)
{
	AUTO_FREE char *old = (char *)*path;

	*path = xasprintf(ASIDE "%s", old);
}

void shares_set_aside(const struct sandbox_spec *spec, struct mount_plan *plan, size_t first)
{
	AUTO_STRV struct strv still_seen = { 0 };

	for (struct mount_op *op = plan->ops + first; op < plan->ops + plan->count; op++) {
		if (!is_shared(spec, op->target))
			continue;
		if (!spec->forks) {
			if (op->kind == MOUNT_HOST)
				move_aside(&op->source);
			continue;
		}

		AUTO_FREE char *folder = path_folder(op->target);
		if (!is_shared(spec, folder)) {
			/* The grant that it lies in would show it at its own name. */
			if (op->place == PLACE_EXISTING || root_shows(op->target))
				strv_add(&still_seen, op->target);
			op->place = PLACE_RESOLVED;
		}
		move_aside(&op->target);
	}
	strv_sort_unique(&still_seen);
	for (size_t i = 0; i < still_seen.count; i++)
		mounts_add(plan, (struct mount_op){ MOUNT_BLANK, still_seen.items[i], .place = PLACE_EXISTING });
}
