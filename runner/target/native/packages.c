#include "target/native/packages.h"

#include <unistd.h>

#include "base/text.h"

static char *among(const struct strv *grants)
{
	for (size_t i = 0; i < grants->count; i++) {
		AUTO_FREE char *folder = xasprintf("%s/", grants->items[i]);
		AUTO_FREE char *inner = xasprintf("%s" PACKAGES_LINK, grants->items[i]);
		const char *found = strstr(folder, PACKAGES_LINK "/");

		if (found)
			return found == folder ? NULL
					       : xstrndup(folder, (size_t)(found - folder) + strlen(PACKAGES_LINK));
		if (access(inner, F_OK) == 0)
			return TAKE(inner);
	}
	return NULL;
}

char *packages_folder(const struct job *job)
{
	const char *named = job_variable(job, "NODE_PATH=") ?: "";

	if (*named == '/' && !text_starts_with(named, PACKAGES_LINK))
		return xstrndup(named, strcspn(named, ":"));
	return among(&job->shown) ?: among(&job->shared);
}
