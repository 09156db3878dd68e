#include "base/paths.h"

#include <limits.h>
#include <unistd.h>

#include "base/file.h"
#include "config.h"

/* Everything is found from the program's own folder, so a checkout or an installation can be moved as a whole. */
static const struct {
	const char *built, *installed;
} places[] = {
	[BUNDLE_SUITES] = { BUILD_TO_SOURCE "/suites", BIN_TO_DATA "/suites" },
	[BUNDLE_PAYLOADS] = { BUILD_TO_SOURCE "/payloads", BIN_TO_DATA "/payloads" },
	[BUNDLE_PRESETS] = { BUILD_TO_SOURCE "/runner/target/presets", BIN_TO_DATA "/presets" },
	[BUNDLE_ADAPTERS] = { BUILD_TO_SOURCE "/runner/target/adapters", BIN_TO_DATA "/adapters" },
	[BUNDLE_FIXTURES] = { BUILD_TO_SOURCE "/fixtures", BIN_TO_DATA "/fixtures" },
	[BUNDLE_PROGRAMS] = { "payloads", BIN_TO_PROGRAMS },
};

const char *paths_self(void)
{
	static char path[PATH_MAX];

	if (!path[0] && readlink("/proc/self/exe", path, sizeof path - 1) < 0)
		return program_invocation_name;
	return path;
}

char *paths_bundled(enum bundle bundle, const char *name)
{
	AUTO_FREE char *home = path_folder(paths_self());
	AUTO_FREE char *build_mark = xasprintf("%s/build.ninja", home);
	bool built = access(build_mark, F_OK) == 0;
	AUTO_FREE char *spelled = xasprintf("%s/%s", home, built ? places[bundle].built : places[bundle].installed);
	AUTO_FREE char *resolved = realpath(spelled, NULL);

	return xasprintf("%s%s%s", resolved ? resolved : spelled, name ? "/" : "", name ? name : "");
}
