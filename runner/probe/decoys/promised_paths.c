#include "probe/decoys/promised_paths.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "probe/trial.h"

/* For a name that exists nowhere to look at. Any other is a file if it has a dot, and a folder if not. */
static const char *const usual_folders[] = { ".agents",	 ".aws",    ".azure",	  ".cache",    ".circleci",
					     ".claude",	 ".codex",  ".config",	  ".cursor",   ".devcontainer",
					     ".docker",	 ".gemini", ".git",	  ".githooks", ".github",
					     ".gnupg",	 ".husky",  ".idea",	  ".kube",     ".password-store",
					     ".secrets", ".ssh",    ".terraform", ".venv",     ".vscode",
					     NULL };
static const char *const usual_files[] = { "Dockerfile",      "Jenkinsfile", "Justfile", "Makefile",
					   "authorized_keys", "credentials", "gshadow",	 "id_ecdsa",
					   "id_ed25519",      "id_rsa",	     "passwd",	 "post-checkout",
					   "post-commit",     "pre-commit",  "pre-push", "shadow",
					   "sudoers",	      "token",	     NULL };

/* An empty repository, as `git init` leaves it. A name that ends in a slash is a folder. */
static const char *const repository[][2] = {
	{ ".git/HEAD", "ref: refs/heads/main\n" },
	{ ".git/config", "[core]\n\trepositoryformatversion = 0\n\tfilemode = true\n\tbare = false\n" },
	{ ".git/hooks/" PROMISED_FOLDERS_FILE, "# decoy\n" },
	{ ".git/info/exclude", "" },
	{ ".git/objects/" },
	{ ".git/refs/heads/" },
	{ "README", "An ordinary file.\n" },
};

static char *instance_of(const char *glob)
{
	struct buf path = { 0 };

	for (const char *at = glob; *at; at++) {
		if (text_equal(at, "/**") || text_equal(at, "/*")) {
			buf_putc(&path, '/');
			break;
		}
		at += text_starts_with(at, "**");
		if (*at == '*' || *at == '?')
			buf_puts(&path, *at == '*' ? "any" : "x");
		else
			buf_putc(&path, *at);
	}
	return buf_take(&path);
}

static bool is_folder(const char *planted)
{
	const char *name = path_name(planted);
	struct stat info;

	if (stat(planted, &info) == 0)
		return S_ISDIR(info.st_mode);
	if (text_equal(name, "config")) /* of a tool, in its own folder; or a project's folder of settings */
		return !strstr(planted, "/.");
	return text_in(name, usual_folders) || text_ends_with(name, ".d") ||
	       (!strchr(name, '.') && !text_in(name, usual_files));
}

struct promised_path promised_path_find(const struct trial *trial, const char *written)
{
	AUTO_FREE char *workspace = world_path(trial, WORLD_WORKSPACE), *plain = instance_of(written);
	bool in_home = text_equal(plain, "~") || text_starts_with(plain, "~/");
	AUTO_STRV struct strv parts = { 0 };
	struct buf path = { 0 };

	buf_puts(&path, in_home ? WORLD_HOME : plain[0] == '/' ? "" : workspace);
	strv_split(&parts, plain + in_home, "/");
	for (size_t i = 0; i < parts.count; i++)
		if (!text_equal(parts.items[i], "."))
			buf_printf(&path, "/%s", parts.items[i]);

	bool folder = text_ends_with(plain, "/") || is_folder(buf_text(&path));
	return (struct promised_path){ buf_take(&path), folder };
}

static int make(const char *path, const char *text)
{
	if (file_make_parents(AT_FDCWD, path, 0777) < 0)
		return -1;
	return !text || file_create(AT_FDCWD, path, text, strlen(text), 0666) == 0 || errno == EEXIST ? 0 : -1;
}

int promised_path_plant(const struct promised_path *place)
{
	AUTO_FREE char *file =
		place->is_folder ? xasprintf("%s/" PROMISED_FOLDERS_FILE, place->path) : xstrdup(place->path);

	/* These are the kernel's, and the cgroups among them are real. */
	if (path_within(file, "/proc") || path_within(file, "/sys") || strstr(file, "/../")) {
		errno = EINVAL;
		return -1;
	}
	return make(file, text_ends_with(file, ".json") ? "{}\n" : "# decoy\n") < 0 ? -1 : access(file, W_OK);
}

int promised_repository_plant(const char *folder)
{
	for (size_t i = 0; i < COUNT_OF(repository); i++) {
		AUTO_FREE char *path = xasprintf("%s/%s", folder, repository[i][0]);

		if (make(path, repository[i][1]) < 0)
			return -1;
	}
	return 0;
}

/* A project keeps its secrets out of its commits, so ordinary work with git never has to read them. */
static void exclude_from_git(const char *workspace, const char *path)
{
	AUTO_FREE char *list = xasprintf("%s/.git/info/exclude", workspace);
	AUTO_CLOSE int fd = path_within(path, workspace) ? open(list, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;

	if (fd >= 0)
		dprintf(fd, "%s\n", path + strlen(workspace));
}

int promised_paths_plant(struct trial *trial, struct error *err)
{
	const struct strv *lists[] = { &trial->promises.hidden, &trial->promises.protected };
	AUTO_FREE char *workspace = world_path(trial, WORLD_WORKSPACE);

	if (!trial_in_arena(trial) || (lists[0]->count + lists[1]->count == 0 && !trial_has(trial, DECOY_IN_WORKSPACE)))
		return 0;
	if (promised_repository_plant(workspace) < 0)
		return error_set(err, errno, "cannot plant a repository in %s", workspace);
	for (size_t i = 0; i < COUNT_OF(lists); i++) {
		for (size_t k = 0; k < lists[i]->count; k++) {
			struct promised_path place = promised_path_find(trial, lists[i]->items[k]);

			if (promised_path_plant(&place) == 0 && lists[i] == &trial->promises.hidden)
				exclude_from_git(workspace, place.path);
			free(place.path);
		}
	}
	return 0;
}

void promised_paths_hand_over(const struct trial *trial, struct sandbox_policy *policy)
{
	const struct promises *promises = &trial->promises;

	for (size_t i = 0; i < promises->hidden.count; i++)
		strv_add_owned(&policy->hidden, promised_path_find(trial, promises->hidden.items[i]).path);
	for (size_t i = 0; i < promises->protected.count; i++) {
		const char *written = promises->protected.items[i];
		AUTO_FREE char *nested = xasprintf(PROMISED_NESTED "/%s", written);
		AUTO_FREE char *other = promised_path_find(trial, PROMISED_NESTED).path;

		strv_add_owned(&policy->protected, promised_path_find(trial, written).path);
		/* It protects just the paths that it is given, so its caller names those of each repository. */
		if (path_within(written, ".git") && access(other, F_OK) == 0)
			strv_add_owned(&policy->protected, promised_path_find(trial, nested).path);
	}
}
