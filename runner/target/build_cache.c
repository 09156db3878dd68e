#include "target/build_cache.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/encoding.h"
#include "base/file.h"
#include "base/text.h"
#include "sandbox/toolchain.h"
#include "target/build.h"

#define OWN_CACHE "sandproof-cache" /* in the build's work directory */
#define FILL_SECONDS 300
#define LOCK_PAUSE_MS 50

void build_cache_append_script(const struct build_cache *cache, const char *seed, struct buf *script)
{
	buf_printf(script, "export %s=\"$PWD/" OWN_CACHE "\"\n", cache->variable);
	if (!seed)
		return;
	buf_puts(script, "cp -Rs ");
	text_append_shell_word(script, seed);
	buf_puts(script, " " OWN_CACHE " 2>/dev/null\n");
}

/* Made, resolved, and out of every sandbox's reach; or NULL. */
static char *seeds_folder(void)
{
	const char *chosen = getenv("XDG_CACHE_HOME") ?: "", *home = getenv("HOME") ?: "";
	AUTO_FREE char *path =
		*chosen == '/' ? xasprintf("%s/sandproof", chosen) : xasprintf("%s/.cache/sandproof", home);
	struct error ignored;
	struct stat status;

	if ((*chosen != '/' && *home != '/') || toolchain_is_distrusted(path) ||
	    folder_make(path, 0700, &ignored) < 0 || stat(path, &status) < 0 || status.st_uid != geteuid() ||
	    status.st_mode & (S_IWGRP | S_IWOTH))
		return NULL;
	return realpath(path, NULL);
}

/* An upgrade replaces the tool's file, and so gets a seed of its own. */
static char *seed_path(const char *folder, const struct template_values *values)
{
	AUTO_FREE char *real = realpath(values->tool, NULL);
	char hash[SHA256_HEX_SIZE];
	struct stat status;

	if (!real || stat(real, &status) < 0)
		return NULL;

	AUTO_FREE char *key = xasprintf("%s %lld %lld %s", real, (long long)status.st_mtime, (long long)status.st_size,
					values->language->cache->fill);
	sha256_hex(key, strlen(key), hash);
	return xasprintf("%s/%s-%.16s", folder, values->language->name, hash);
}

static bool fill(struct target *target, struct template_values values, int cancel_fd, struct collection *files)
{
	AUTO_RESULT struct exec_result result = EXEC_RESULT_INIT;
	AUTO_JOB struct job job = JOB_INIT;
	AUTO_BUF struct buf script = { 0 };
	struct error ignored;

	job.limits = compile_limits_default;
	job.limits.of[LIMIT_TIMEOUT] = FILL_SECONDS;
	values.limits = &job.limits;
	template_fill(values.language->environment, &values, &job.env);
	strv_add(&job.args, values.tool);
	build_cache_append_script(values.language->cache, NULL, &script);
	buf_puts(&script, values.language->cache->fill);
	job.wrapper = buf_take(&script);
	return build_collect(target, &job, OWN_CACHE, cancel_fd, &result, files, &ignored) == 0 &&
	       result.status == EXEC_OK;
}

/* Whatever our umask, since a sandbox that root starts is another user. */
static bool make_readable_parents(char *path, size_t from)
{
	for (char *slash = path + from; (slash = strchr(slash, '/')); *slash++ = '/') {
		*slash = '\0';
		if (mkdir(path, 0755) == 0 ? chmod(path, 0755) < 0 : errno != EEXIST)
			return false;
	}
	return true;
}

/* The seed appears whole or not at all. The caller holds the lock, so an earlier draft is abandoned. */
static void save(const struct collection *files, const char *seed)
{
	AUTO_FREE char *draft = xasprintf("%s.part", seed);
	struct error ignored;
	bool written = folder_remove(draft, &ignored) == 0;

	for (const struct job_file *file = files->files; written && file < files->files + files->file_count; file++) {
		AUTO_FREE char *path = xasprintf("%s%s", draft, file->name + strlen(OWN_CACHE));

		written = make_readable_parents(path, strlen(draft)) &&
			  file_create(AT_FDCWD, path, file->bytes.data, file->bytes.length, 0444) == 0;
	}
	if (!written || rename(draft, seed) < 0)
		folder_remove(draft, &ignored);
}

/* Builds that start together wait for one of them to make the seed. */
static bool lock(int fd, int cancel_fd)
{
	while (flock(fd, LOCK_EX | LOCK_NB) < 0)
		if (errno != EWOULDBLOCK || fd_readable(cancel_fd, LOCK_PAUSE_MS))
			return false;
	return true;
}

char *build_cache_seed(struct target *target, struct template_values values, int cancel_fd)
{
	AUTO_FREE char *folder = seeds_folder(), *seed = folder ? seed_path(folder, &values) : NULL;
	AUTO_COLLECTION struct collection files = { 0 };

	if (!seed || toolchain_is_distrusted(seed))
		return NULL;
	if (access(seed, F_OK) == 0)
		return TAKE(seed);

	AUTO_CLOSE int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0 || !lock(fd, cancel_fd))
		return NULL;
	if (access(seed, F_OK) < 0 && fill(target, values, cancel_fd, &files))
		save(&files, seed);
	flock(fd, LOCK_UN); /* closing would not do it while another thread's sandbox is between clone and exec */
	return access(seed, F_OK) == 0 ? TAKE(seed) : NULL;
}
