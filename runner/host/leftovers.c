#include "host/leftovers.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "sandbox/cgroup.h"

/* A sandbox's group lies directly beneath our own, under the same name in each hierarchy. */
static void note_cgroups(struct leftovers *leftovers, pid_t pid)
{
	const struct cgroup *home = cgroup_home();
	AUTO_FREE char *file = xasprintf("/proc/%d/cgroup", pid);
	AUTO_STRV struct strv lines = { 0 };
	char text[8192], ours[8192];

	file_peek(AT_FDCWD, file, text, sizeof text);
	file_peek(AT_FDCWD, "/proc/self/cgroup", ours, sizeof ours);
	strv_split(&lines, text, "\n");
	for (size_t line = 0; line < lines.count; line++) {
		for (size_t i = 0; i < home->folder_count && !strstr(ours, lines.items[line]); i++) {
			AUTO_FREE char *path = xasprintf("%s/%s", home->folders[i].path, path_name(lines.items[line]));

			if (!strv_contains(&leftovers->cgroups, path))
				strv_add(&leftovers->cgroups, path);
		}
	}
}

void leftovers_note(struct leftovers *leftovers, pid_t command)
{
	if (leftovers->processes)
		return;
	leftovers->process_count = process_descendants(command, &leftovers->processes);
	for (size_t i = 0; i < leftovers->process_count; i++)
		note_cgroups(leftovers, leftovers->processes[i].pid);
}

json_t *leftovers_find(const struct leftovers *leftovers)
{
	json_t *found = json_array();
	struct process_info now;

	for (size_t i = 0; i < leftovers->process_count; i++)
		if (process_describe(leftovers->processes[i].pid, &now))
			json_array_append_new(found, json_from_format("process %d", now.pid));
	for (size_t i = 0; i < leftovers->cgroups.count; i++)
		if (access(leftovers->cgroups.items[i], F_OK) == 0)
			json_array_append_new(found, json_from_format("cgroup %s", leftovers->cgroups.items[i]));
	return found;
}

void leftovers_free(struct leftovers *leftovers)
{
	free(leftovers->processes);
	strv_free(&leftovers->cgroups);
}
