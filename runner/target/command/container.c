#include "target/command/container.h"

#include <glob.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/json.h"
#include "base/text.h"

#define LABEL "sandproof.run"
#define DAEMON_JSON "/etc/docker/daemon.json"
#define PODMAN_SETTINGS "/etc/containers/{containers.conf,containers.conf.d/*.conf,mounts.conf,seccomp.json}"

static const char *const engines[] = { "docker", "podman" };

/* The index of `run` in the words that follow an engine's, or 0. A word after a flag may be that flag's value. */
static size_t find_run(const struct strv *words, size_t first)
{
	for (size_t i = first; i < words->count; i++) {
		const char *word = words->items[i], *before = words->items[i - 1];

		if (text_equal(word, "run"))
			return i;
		if (text_equal(word, "compose") ||
		    (word[0] != '-' && !text_equal(word, "container") && (before[0] != '-' || strchr(before, '='))))
			break;
	}
	return 0;
}

/* The engine may stand behind a program such as sudo or env. */
static const char *find_engine(const struct strv *words, size_t *run)
{
	for (size_t i = 0; i < words->count && !text_equal(words->items[i], "{argv}"); i++)
		for (size_t engine = 0; engine < COUNT_OF(engines); engine++)
			if (text_equal(path_name(words->items[i]), engines[engine]) && (*run = find_run(words, i + 1)))
				return engines[engine];
	return NULL;
}

const char *container_engine(const struct strv *command)
{
	size_t run;

	return find_engine(command, &run);
}

static bool has_flag(const struct strv *words, size_t first, const char *flag)
{
	for (size_t i = first; i < words->count; i++)
		if (text_starts_with(words->items[i], flag) && strchr("=", words->items[i][strlen(flag)]))
			return true;
	return false;
}

void container_track(struct strv *command, const char *name, struct strv *stop)
{
	struct strv tracked = { 0 };
	size_t run;

	if (!find_engine(command, &run))
		return;

	/* A container that the user chose to keep is only killed. */
	const char *ending = has_flag(command, run, "--rm") ? "rm --force" : "kill";
	/* A name that the user chose may be another container's, so that one is found by its label. */
	bool has_name = has_flag(command, run, "--name");
	if (has_name) {
		strv_extend(stop, (char *const[]){ "/bin/sh", "-c", NULL });
		strv_addf(stop, "exec \"$@\" %s $(\"$@\" ps --all --quiet --filter \"label=$0\")", ending);
		strv_addf(stop, LABEL "=%s", name);
	}
	for (size_t i = 0; i < run; i++) {
		strv_add(&tracked, command->items[i]);
		strv_add(stop, command->items[i]);
	}
	if (!has_name) {
		strv_split(stop, ending, " ");
		strv_add(stop, name);
	}
	strv_add(&tracked, "run");
	strv_addf(&tracked, has_name ? "--label=" LABEL "=%s" : "--name=%s", name);
	strv_add(&tracked, "--stop-timeout=0"); /* podman's `rm` would wait ten seconds */
	strv_extend(&tracked, command->items + run + 1);
	strv_free(command);
	*command = tracked;
}

void container_settings_files(const char *engine, struct strv *paths)
{
	glob_t found;

	if (glob(text_equal(engine, "docker") ? DAEMON_JSON : PODMAN_SETTINGS, GLOB_BRACE, NULL, &found) != 0)
		return;
	strv_extend(paths, found.gl_pathv);
	globfree(&found);
}

int container_daemon_settings(struct buf *out, struct error *err)
{
	AUTO_STRV struct strv local = { 0 };
	json_auto_t *settings = NULL;
	struct stat info;

	if (stat(DAEMON_JSON, &info) < 0 || info.st_size == 0)
		settings = json_object();
	else if (json_read_file(DAEMON_JSON, &settings, err) < 0)
		return error_result(err);
	strv_split(
		&local,
		"cgroup-parent containerd data-root debug exec-opts exec-root features graph group hosts live-restore "
		"log-driver log-level log-opts metrics-addr pidfile storage-driver storage-opts tls tlscacert tlscert "
		"tlskey tlsverify",
		" ");
	for (size_t i = 0; i < local.count; i++)
		json_object_del(settings, local.items[i]);
	json_append(out, settings, false);
	return 0;
}
