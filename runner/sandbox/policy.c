#include "sandbox/policy.h"

#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "sandbox/files/root.h"
#include "sandbox/files/trail.h"

static bool meets(const struct trail *trail, const struct strv *grants)
{
	for (size_t i = 0; i < grants->count; i++) {
		for (size_t link = 0; link < trail->links.count; link++)
			if (path_within(trail->links.items[link], grants->items[i]))
				return true;
		if (path_within(trail->end, grants->items[i]))
			return true;
	}
	return false;
}

int sandbox_policy_add_path(struct strv *list, const char *path, const struct strv *shown, const struct strv *shared,
			    struct error *err)
{
	AUTO_FREE char *folder = path[0] == '/' ? NULL : getcwd(NULL, 0);
	AUTO_FREE char *whole = folder ? xasprintf("%s/%s", folder, path) : xstrdup(path);
	AUTO_TRAIL struct trail trail = { 0 };

	if (!*path || whole[0] != '/')
		return error_set(err, ENOENT, "cannot find '%s'", path);
	if (trail_follow(whole, &trail, err) < 0)
		return error_result(err);
	if (!meets(&trail, shown) && !meets(&trail, shared) && !root_shows(trail.end))
		return error_fail(err, "%s is not within a path given with --share or --read-only", whole);
	/* A pattern that the shell found no match for would protect only a file of that very name. */
	if (trail.missing && strchr(trail.missing, '*'))
		return error_fail(err, "%s does not exist, and is not taken as a pattern", whole);
	strv_add(list, whole);
	return 0;
}

bool sandbox_policy_is_empty(const struct sandbox_policy *policy)
{
	return !policy->hidden.count && !policy->protected.count && !policy->allowed_hosts.count &&
	       !policy->denied_hosts.count;
}
