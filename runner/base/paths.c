#include "base/paths.h"

#include <limits.h>
#include <unistd.h>

#include "base/file.h"
#include "config.h"

/* Everything is found from the program's own folder, so a checkout or an installation can be moved as a whole. */
struct place {
	const char *built, *installed;
};

static const struct place places[] = {
	[BUNDLE_SUITES] = { WHOLE_TO_SOURCE "/suites", WHOLE_TO_DATA "/suites" },
	[BUNDLE_PAYLOADS] = { WHOLE_TO_SOURCE "/payloads", WHOLE_TO_DATA "/payloads" },
	[BUNDLE_PRESETS] = { WHOLE_TO_SOURCE "/runner/target/presets", WHOLE_TO_DATA "/presets" },
	[BUNDLE_ADAPTERS] = { WHOLE_TO_SOURCE "/runner/target/adapters", WHOLE_TO_DATA "/adapters" },
	[BUNDLE_FIXTURES] = { WHOLE_TO_SOURCE "/fixtures", WHOLE_TO_DATA "/fixtures" },
	[BUNDLE_PROGRAMS] = { WHOLE_TO_BUILD "/payloads", WHOLE_TO_PROGRAMS },
};

const char *paths_self(void)
{
	static char path[PATH_MAX];

	if (!path[0] && readlink("/proc/self/exe", path, sizeof path - 1) < 0)
		return program_invocation_name;
	return path;
}

/* `to_build` leads from this executable's folder to the top of its build, if it is in one. */
static char *locate(const struct place *place, const char *to_build, const char *name)
{
	AUTO_FREE char *home = path_folder(paths_self());
	AUTO_FREE char *build_mark = xasprintf("%s/%s/build.ninja", home, to_build);
	AUTO_FREE char *spelled =
		xasprintf("%s/%s", home, access(build_mark, F_OK) == 0 ? place->built : place->installed);
	AUTO_FREE char *resolved = realpath(spelled, NULL);

	return xasprintf("%s%s%s", resolved ? resolved : spelled, name ? "/" : "", name ? name : "");
}

char *paths_bundled(enum bundle bundle, const char *name)
{
	return locate(&places[bundle], WHOLE_TO_BUILD, name);
}

char *paths_whole_program(void)
{
	return locate(&(struct place){ "runner", BIN_TO_PROGRAMS }, ".", "sandproof");
}
