#include "sandbox/files/trail.h"

#include <limits.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

#define MOST_LINKS 40 /* the kernel's */

static void move_to(struct trail *trail, char *place)
{
	free(trail->end);
	trail->end = place;
}

static int note_missing(struct trail *trail, const char *rest)
{
	AUTO_STRV struct strv names = { 0 }, kept = { 0 };

	strv_split(&names, rest, "/");
	for (size_t i = 0; i < names.count; i++)
		if (!text_equal(names.items[i], "."))
			strv_add(&kept, names.items[i]);
	trail->missing = strv_join(&kept, "/");
	/* Where that leads depends on what is made there later. */
	return strv_contains(&kept, "..") ? -ENOENT : 0;
}

static int follow(struct trail *trail, const char *rest)
{
	for (size_t length; *(rest += strspn(rest, "/")); rest += length) {
		length = strcspn(rest, "/");
		AUTO_FREE char *name = xstrndup(rest, length);
		AUTO_FREE char *step = xasprintf("%s/%s", trail->end[1] ? trail->end : "", name);
		char link[PATH_MAX] = "";

		if (text_equal(name, ".."))
			move_to(trail, path_folder(trail->end));
		if (text_equal(name, ".") || text_equal(name, ".."))
			continue;
		bool is_link = readlink(step, link, sizeof link - 1) >= 0;
		if (!is_link && errno != EINVAL)
			return errno == ENOENT || errno == ENOTDIR ? note_missing(trail, rest) : -errno;
		strv_add(&trail->steps, step);
		if (!is_link) {
			move_to(trail, TAKE(step));
			continue;
		}
		strv_add(&trail->links, step);
		if (link[0] == '/')
			move_to(trail, xstrdup("/"));
		AUTO_FREE char *onward = xasprintf("%s%s", link, rest + length);
		return trail->links.count > MOST_LINKS ? -ELOOP : follow(trail, onward);
	}
	return 0;
}

int trail_follow(const char *path, struct trail *trail, struct error *err)
{
	*trail = (struct trail){ .end = xstrdup("/") };

	int r = follow(trail, path);
	if (r == 0 && lstat(trail->end, &trail->info) < 0)
		r = -errno;
	return r < 0 ? error_set(err, -r, "cannot find %s", path) : 0;
}

void trail_free(struct trail *trail)
{
	strv_free(&trail->steps);
	strv_free(&trail->links);
	free(TAKE(trail->end));
	free(TAKE(trail->missing));
}
