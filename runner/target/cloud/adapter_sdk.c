/* CodeSandbox and Modal: bundled Node adapters on their vendors' SDKs, which are installed apart. */
#include <pwd.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "base/paths.h"
#include "base/process.h"
#include "base/text.h"
#include "base/units.h"
#include "target/cloud/adapter.h"

#define MODAL_KEYS_PAGE "https://modal.com/settings/tokens"

static const char *variable(const char *name)
{
	const char *value = getenv(name);

	return value && *value ? value : NULL;
}

static const char *home_folder(void)
{
	const struct passwd *user = variable("HOME") ? NULL : getpwuid(getuid());

	return user ? user->pw_dir : variable("HOME") ?: "/";
}

/* It is code that gets the keys, so no file in the working directory may choose it. */
static char *sdk_folder(const char *name)
{
	if (variable("SANDPROOF_SDK_DIR"))
		return xasprintf("%s/%s", variable("SANDPROOF_SDK_DIR"), name);
	if (variable("XDG_DATA_HOME"))
		return xasprintf("%s/sandproof/sdks/%s", variable("XDG_DATA_HOME"), name);
	return xasprintf("%s/.local/share/sandproof/sdks/%s", home_folder(), name);
}

bool provider_has_sdk(const char *name)
{
	return text_equal(name, "codesandbox") || text_equal(name, "modal");
}

/*
 * Installs exactly what the lock file lists, and runs no package's scripts. npm's output goes to stderr, so that stdout
 * stays ours.
 */
static int run_npm(char *folder, struct error *err)
{
	char *const argv[] = {
		"npm",	      "ci",	   "--prefix",	       folder, "--ignore-scripts", "--omit=optional",
		"--no-audit", "--no-fund", "--loglevel=error", NULL
	};
	pid_t pid =
		process_spawn(&(struct spawn){ argv, .stdio = { STDIN_FILENO, STDERR_FILENO, STDERR_FILENO } }, err);

	if (pid < 0)
		return error_set(err, -pid, "cannot start npm, which comes with Node");
	if (process_reap(pid) != 0)
		return error_fail(err, "npm could not install into %s", folder);
	return 0;
}

int provider_install_sdk(const char *name, char **folder, struct error *err)
{
	static const char *const files[] = { "package.json", "package-lock.json" };
	AUTO_FREE char *bundled = paths_bundled(BUNDLE_ADAPTERS, name), *place = sdk_folder(name);

	if (folder_make(place, 0755, err) < 0)
		return error_result(err);
	for (size_t i = 0; i < COUNT_OF(files); i++) {
		AUTO_FREE char *from = xasprintf("%s/%s", bundled, files[i]), *to = xasprintf("%s/%s", place, files[i]);
		AUTO_BUF struct buf text = { 0 };

		if (file_read(from, 16 * MIB, &text, err) < 0 || file_replace(to, text.data, text.length, err) < 0)
			return error_result(err);
	}
	if (run_npm(place, err) < 0)
		return error_result(err);
	*folder = TAKE(place);
	return 0;
}

/* What `config` holds by now becomes the adapter's options, which reach it on its stdin and so in no process list. */
static int use_sdk(struct account *account, const char *name, struct error *err)
{
	AUTO_FREE char *folder = sdk_folder(name), *bundled = paths_bundled(BUNDLE_ADAPTERS, name);
	AUTO_FREE char *installed = xasprintf("%s/node_modules/.package-lock.json", folder);

	if (access(installed, R_OK) < 0)
		return error_fail(err, "its SDK is not installed: run 'sandproof providers install %s'", name);
	account_set(account, "sdk", folder);
	account->config = json_pack("{s[oo] so}", "argv", json_from_text(variable("SANDPROOF_NODE") ?: "node"),
				    json_from_format("%s/adapter.mjs", bundled), "options", account->config);
	return 0;
}

static int configure_codesandbox(struct account *account, const struct settings *settings, struct error *err)
{
	struct setting key = settings_get(settings, "CSB_API_KEY"), api = settings_get(settings, "CSB_BASE_URL");

	if (!key.value && settings_get(settings, "TOGETHER_API_KEY").value)
		key = settings_get(settings, "TOGETHER_API_KEY");

	const char *usual = text_starts_with(key.value ?: "", "csb_") ? "https://api.codesandbox.io"
								      : "https://api.together.ai/csb/sdk";
	if (account_use_key(account, key, "https://codesandbox.io/t/api", err) < 0 ||
	    account_use_endpoint(account, key, api, usual, err) < 0)
		return error_result(err);
	account_set(account, "key", key.value);
	account_set(account, "api", api.value ?: usual);
	account_set(account, "region", settings_get(settings, "SANDPROOF_CODESANDBOX_REGION").value);
	account_set(account, "template", settings_get(settings, "SANDPROOF_CODESANDBOX_TEMPLATE").value);
	return use_sdk(account, "codesandbox", err);
}

/* The SDK reads the profile; we read it only to keep its tokens out of messages. */
static bool register_profile(const char *path)
{
	AUTO_BUF struct buf text = { 0 };
	AUTO_STRV struct strv lines = { 0 };
	struct error ignored;
	bool found = false;

	if (file_read(path, MIB, &text, &ignored) < 0)
		return false;
	strv_split(&lines, buf_text(&text), "\n");
	for (size_t i = 0; i < lines.count; i++) {
		AUTO_STRV struct strv words = { 0 };

		strv_split(&words, lines.items[i], " \t\r=\"'");
		if (words.count >= 2 && (strstr(words.items[0], "token") || strstr(words.items[0], "secret"))) {
			secret_register(words.items[1]);
			found = true;
		}
	}
	return found;
}

static int configure_modal(struct account *account, const struct settings *settings, struct error *err)
{
	static const char *const passed_on[] = { "MODAL_TOKEN_ID", "MODAL_TOKEN_SECRET", "MODAL_SERVER_URL",
						 "MODAL_ENVIRONMENT", "MODAL_PROFILE" };
	AUTO_FREE char *usual_profile = xasprintf("%s/.modal.toml", home_folder());
	const char *profile = variable("MODAL_CONFIG_PATH") ?: usual_profile;
	struct setting id = settings_get(settings, "MODAL_TOKEN_ID"),
		       secret = settings_get(settings, "MODAL_TOKEN_SECRET");
	struct setting api = settings_get(settings, "MODAL_SERVER_URL");

	if (register_profile(profile) && !id.value && !secret.value) {
		id = secret = (struct setting){ "the token", "in the profile", profile };
		account->source = xasprintf("the profile in %s", profile);
	} else if (!id.value && !secret.value) {
		return error_fail(err,
				  "MODAL_TOKEN_ID and MODAL_TOKEN_SECRET are not set, and %s has no profile: run "
				  "'modal setup', or get them at " MODAL_KEYS_PAGE,
				  profile);
	} else if (account_use_key(account, secret, MODAL_KEYS_PAGE, err) < 0 ||
		   account_use_key(account, id, MODAL_KEYS_PAGE, err) < 0) {
		return error_result(err);
	}
	if (account_use_endpoint(account, secret, api, "https://api.modal.com", err) < 0 ||
	    settings_check_route(id, api, "https://api.modal.com", err) < 0)
		return error_result(err);
	for (size_t i = 0; i < COUNT_OF(passed_on); i++)
		account_set(account, passed_on[i], settings_get(settings, passed_on[i]).value);
	account_set(account, "region", settings_get(settings, "SANDPROOF_MODAL_REGION").value);
	account_set(account, "image", settings_get(settings, "SANDPROOF_MODAL_IMAGE").value);
	return use_sdk(account, "modal", err);
}

static int open_codesandbox(struct target *target, struct error *err)
{
	static const struct provider_ops ops = ADAPTER_OPS(configure_codesandbox);

	return provider_open(target, &ops, err);
}

static int open_modal(struct target *target, struct error *err)
{
	static const struct provider_ops ops = ADAPTER_OPS(configure_modal);

	return provider_open(target, &ops, err);
}

const struct target_kind target_codesandbox =
	PROVIDER_KIND("codesandbox", "CodeSandbox's virtual machines", open_codesandbox);
const struct target_kind target_modal = PROVIDER_KIND("modal", "Modal's cloud sandboxes", open_modal);
