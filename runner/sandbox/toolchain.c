#include "sandbox/toolchain.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <glob.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "sandbox/files/root.h"

#define MOST_LINKS 16

static struct strv distrusted;

void toolchain_distrust(const char *folder)
{
	strv_add(&distrusted, folder);
}

static void show(struct toolchain *toolchain, const char *path)
{
	if (root_shows(path) || access(path, F_OK) < 0)
		return;
	for (size_t i = 0; i < toolchain->paths.count; i++)
		if (path_within(path, toolchain->paths.items[i]))
			return;
	strv_add(&toolchain->paths, path);
}

static bool is_home(const char *resolved)
{
	AUTO_FREE char *home = realpath(getenv("HOME") ?: "/", NULL);

	return text_equal(resolved, home);
}

/* Such as lib64 to lib, or cert.pem to cacert.pem beside it. */
static bool leads_to_a_part(const char *real, const char *real_prefix, const char *part)
{
	AUTO_FREE char *own = xasprintf("%s/%s", real_prefix, part), *lib = xasprintf("%s/lib", real_prefix);
	AUTO_FREE char *certificates = xasprintf("%s/ssl/cacert.pem", real_prefix);

	return text_equal(real, own) || path_within(real, lib) || text_equal(real, certificates) || root_shows(real);
}

/*
 * An interpreter needs the libraries installed beside it. A home directory is not an installation, whatever it holds.
 * An installation may be a download, so a part that is a link out of it is left out: `lib` could lead anywhere.
 */
static void show_installation(struct toolchain *toolchain, const char *program)
{
	/* conda's Python looks for time zones and certificates only in its own prefix. */
	static const char *const parts[] = { "bin", "lib", "lib64", "pyvenv.cfg", "share/zoneinfo", "ssl/cert.pem" };
	const struct language *language = language_of_command(program);
	AUTO_FREE char *bin = path_folder(program);
	AUTO_FREE char *prefix = path_folder(bin);
	AUTO_FREE char *real_prefix = realpath(prefix, NULL);

	if (!language || !text_equal(path_name(bin), "bin") || !real_prefix || text_equal(real_prefix, "/") ||
	    is_home(real_prefix))
		return;

	AUTO_STRV struct strv wanted = { 0 }, entries = { 0 };
	struct error ignored;

	for (size_t i = 0; i < COUNT_OF(parts); i++)
		strv_add(&wanted, parts[i]);
	if (language->parts && folder_list(prefix, &entries, &ignored) == 0 &&
	    strv_contains(&entries, language->parts[0]))
		for (size_t i = 0; i < entries.count; i++)
			for (const char *const *pattern = language->parts; *pattern; pattern++)
				if (fnmatch(*pattern, entries.items[i], 0) == 0)
					strv_add(&wanted, entries.items[i]);
	for (size_t i = 0; i < wanted.count; i++) {
		AUTO_FREE char *path = xasprintf("%s/%s", prefix, wanted.items[i]);
		AUTO_FREE char *real = realpath(path, NULL);

		if (real && leads_to_a_part(real, real_prefix, wanted.items[i]))
			show(toolchain, path);
	}
}

/* The path with its folder resolved and its last name kept: a virtual environment is known by the link's place. */
static char *settle(const char *path)
{
	AUTO_FREE char *folder = path_folder(path);
	AUTO_FREE char *resolved = realpath(folder, NULL);

	return xasprintf("%s/%s", text_equal(resolved, "/") ? "" : resolved ?: folder, path_name(path));
}

static void show_matches(struct toolchain *toolchain, const char *pattern)
{
	glob_t found;

	if (glob(pattern, 0, NULL, &found) != 0)
		return;
	for (size_t i = 0; i < found.gl_pathc; i++)
		show(toolchain, found.gl_pathv[i]);
	globfree(&found);
}

/* Debian keeps a Java runtime's configuration in /etc, for each of its tools. */
static void show_configuration(struct toolchain *toolchain, const char *program)
{
	if (path_within(program, "/usr/lib/jvm"))
		show_matches(toolchain, "/etc/java*");
}

/* Several languages may use one tool, and a language may run with another than it builds with. */
static void show_settings(struct toolchain *toolchain, const char *program)
{
	for (const struct language *language = languages; language->name; language++)
		for (const char *const *pattern = language->settings; pattern && *pattern; pattern++)
			if (language == language_of_command(program) ||
			    text_equal(path_name(program), path_name(language->commands[0])) ||
			    (language->run && text_equal(path_name(program), path_name(language->run[0]))))
				show_matches(toolchain, *pattern);
}

static void adopt(struct toolchain *toolchain, const char *path)
{
	char *hop = settle(path);

	toolchain->program = xstrdup(hop);
	for (int links = 0; links < MOST_LINKS; links++) {
		char link[PATH_MAX] = "";

		if (!root_shows(hop)) {
			show_installation(toolchain, hop);
			show(toolchain, hop);
		}
		if (readlink(hop, link, sizeof link - 1) < 0)
			break;
		AUTO_FREE char *folder = path_folder(hop);
		AUTO_FREE char *next = link[0] == '/' ? xstrdup(link) : xasprintf("%s/%s", folder, link);
		AUTO_FREE char *settled = settle(next);

		/* The link is followed as it is spelled, so a folder that is itself a link must be there too. */
		if (link[0] == '/' && !text_equal(next, settled) && !strstr(next, "/..") && !root_shows(next)) {
			show_installation(toolchain, next);
			show(toolchain, next);
		}
		free(hop);
		hop = TAKE(settled);
	}
	show_configuration(toolchain, hop);
	show_settings(toolchain, path);
	free(hop);
}

/* Version managers such as pyenv put a script on PATH, which needs the caller's home to choose an interpreter. */
static bool is_shim(const char *path)
{
	char start[3];

	return file_peek(AT_FDCWD, path, start, sizeof start) == 2 && text_equal(start, "#!");
}

/* No version manager lives in one, and one often comes with a download. */
static bool is_in_virtual_environment(const char *path)
{
	AUTO_FREE char *bin = path_folder(path), *sign = xasprintf("%s/../pyvenv.cfg", bin);

	return access(sign, F_OK) == 0;
}

bool toolchain_is_distrusted(const char *path)
{
	AUTO_FREE char *folder = path[0] == '/' ? NULL : getcwd(NULL, 0);
	AUTO_FREE char *whole = xasprintf("%s/%s", folder ?: "", path);

	for (char *slash = whole + strlen(whole); slash; slash = strrchr(whole, '/')) {
		*slash = '\0';
		AUTO_FREE char *real = realpath(whole, NULL);

		for (size_t i = 0; real && i < distrusted.count; i++)
			if (path_within(real, distrusted.items[i]))
				return true;
	}
	return false;
}

/* rustup puts itself on PATH as rustc, by a link of either kind. Gives the manager's path, or NULL. */
static char *manager_behind(const struct language *language, const char *path)
{
	AUTO_FREE char *real = language->manager ? realpath(path, NULL) : NULL;
	AUTO_FREE char *folder = real ? path_folder(real) : NULL;
	AUTO_FREE char *manager = real ? xasprintf("%s/%s", folder, language->manager) : NULL;
	struct stat tool, other;

	return manager && stat(real, &tool) == 0 && stat(manager, &other) == 0 && tool.st_dev == other.st_dev &&
			       tool.st_ino == other.st_ino
		       ? TAKE(manager)
		       : NULL;
}

/* This is the only place that runs anything on the host, so `path` must never be one that a job named. */
static int adopt_interpreter(const struct language *language, const char *path, struct toolchain *toolchain,
			     struct error *err)
{
	AUTO_STRV struct strv argv = { 0 };
	AUTO_BUF struct buf answer = { 0 };
	AUTO_FREE char *manager = manager_behind(language, path);

	/* A script that we will not ask is run as the interpreter, inside the sandbox. */
	if (!(manager || (language->locate && is_shim(path))) || toolchain_is_distrusted(path) ||
	    is_in_virtual_environment(path)) {
		adopt(toolchain, path);
		return 0;
	}
	if (manager) {
		/* Not from our folder, where a rust-toolchain.toml could have it download a toolchain or name any path.
		 */
		strv_extend(&argv,
			    (char *const[]){ "/bin/sh", "-c", "cd / && RUSTUP_AUTO_INSTALL=0 exec \"$0\" which \"$1\"",
					     manager, (char *)language->commands[0], NULL });
	} else {
		/* A shim reads its choice from the current folder, where an earlier job may have written one. */
		if (toolchain_is_distrusted("."))
			strv_extend(&argv, (char *const[]){ "/bin/sh", "-c", "cd / && exec \"$@\"", "sh", NULL });
		strv_add(&argv, path);
		strv_extend(&argv, (char *const *)language->locate);
	}
	if (process_ask(strv_array(&argv), &answer, err) < 0)
		return error_wrap(err, "cannot learn which interpreter %s stands for", path);
	buf_truncate(&answer, strcspn(buf_text(&answer), "\n"));
	if (buf_text(&answer)[0] != '/')
		return error_fail(err, "%s did not say which interpreter it stands for", path);
	adopt(toolchain, buf_text(&answer));
	return 0;
}

/* Asking a shim takes longer than a whole run, so a real interpreter anywhere on PATH is preferred. */
static char *find_interpreter(const char *command)
{
	AUTO_STRV struct strv found = { 0 };

	process_find_all(command, &found);
	for (size_t i = 0; i < found.count; i++)
		if (!is_shim(found.items[i]))
			return xstrdup(found.items[i]);
	return found.count ? xstrdup(found.items[0]) : NULL;
}

static bool has_companion(const char *path, const char *name)
{
	AUTO_FREE char *real = realpath(path, NULL), *folder = path_folder(real ?: path);
	AUTO_FREE char *companion = xasprintf("%s/%s", folder, name);

	return access(companion, X_OK) == 0;
}

int toolchain_for_language(const struct language *language, struct toolchain *toolchain, struct error *err)
{
	const char *chosen = getenv(language->variable);
	AUTO_FREE char *path = NULL;

	if (chosen && *chosen) {
		path = process_find(chosen);
		if (!path)
			return error_set(err, ENOENT, "%s names %s", language->variable, chosen);
	}
	for (const char *const *command = language->commands; !path && *command; command++)
		path = find_interpreter(*command);
	if (!path)
		return error_set(err, ENOENT, "cannot run %s; install it or set %s: %s", language->name,
				 language->variable, language->commands[0]);
	if (language->companion && !has_companion(path, language->companion))
		return error_set(err, ENOENT, "cannot run %s with %s; install the part that has %s", language->name,
				 path, language->companion);
	return adopt_interpreter(language, path, toolchain, err);
}

int toolchain_for_command(const char *command, struct toolchain *toolchain, struct error *err)
{
	const struct language *language = language_of_command(command);
	AUTO_FREE char *path = language ? find_interpreter(command) : process_find(command);

	if (!path)
		return error_set(err, ENOENT, "cannot find the program '%.200s'", command);
	/* A shim cannot work inside. Its plain name means the language, whose interpreter is the caller's choice. */
	AUTO_FREE char *manager = language ? manager_behind(language, path) : NULL;
	if (language && text_in(command, language->commands) && (manager || (language->locate && is_shim(path))))
		return toolchain_for_language(language, toolchain, err);
	adopt(toolchain, path);
	return 0;
}

void toolchain_free(struct toolchain *toolchain)
{
	free(TAKE(toolchain->program));
	strv_free(&toolchain->paths);
}
