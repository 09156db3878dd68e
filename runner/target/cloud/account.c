/* Opening a provider: its keys, its endpoint, and the variables that may be sent to it. */
#include "base/json.h"
#include "base/text.h"
#include "base/units.h"
#include "target/cloud/ops.h"
#include "target/settings/config_format.h"

#define PATIENCE_VARIABLE "SANDPROOF_PROVIDER_TIMEOUT"
#define USUAL_PATIENCE_S 60

const char *const provider_names[] = { "e2b", "daytona", "codesandbox", "modal", NULL };

static void account_free(struct account *account)
{
	if (account->ops->close)
		account->ops->close(account);
	json_decref(account->config);
	strv_free(&account->withheld);
	free(account->source);
	free(account);
}

static int configure(struct account *account, struct error *err)
{
	AUTO_SETTINGS struct settings *settings = NULL;

	if (settings_load(config_format, &settings, err) < 0)
		return error_result(err);

	const char *patience = settings_get(settings, PATIENCE_VARIABLE).value;
	if (patience && units_parse_duration(patience, &account->patience_s, err) < 0)
		return error_wrap(err, PATIENCE_VARIABLE);
	if (account->patience_s <= 0 || account->patience_s > 3600)
		return error_fail(err, PATIENCE_VARIABLE " must be above zero, and an hour at most");
	return account->ops->configure(account, settings, err);
}

int provider_open(struct target *target, const struct provider_ops *ops, struct error *err)
{
	struct account *account = xmalloc(sizeof *account);

	*account = (struct account){
		.ops = ops,
		.target = target,
		.config = json_object(),
		.patience_s = USUAL_PATIENCE_S,
		.warm_lock = PTHREAD_MUTEX_INITIALIZER,
		.warm_up_ms = -1,
		.idle_lock = PTHREAD_MUTEX_INITIALIZER,
	};
	if (configure(account, err) < 0) {
		account_free(account);
		return error_result(err);
	}
	target->state = account;
	return 0;
}

void provider_close(struct target *target)
{
	if (target->state)
		account_free(TAKE(target->state));
}

void account_set(struct account *account, const char *key, const char *value)
{
	if (value)
		json_set_text(account->config, key, value);
}

int account_use_key(struct account *account, struct setting key, const char *where, struct error *err)
{
	if (!key.value)
		return error_fail(err, "%s is not set: get one at %s, and put it in the environment or in .env",
				  key.name, where);
	secret_register(key.value);
	/* The key goes into a header, where a line break would begin another. The message must not quote it. */
	for (const unsigned char *at = (const unsigned char *)key.value; *at; at++)
		if (*at <= ' ' || *at > '~')
			return error_fail(err, "%s in %s holds a space or a character that no key has", key.name,
					  key.origin);
	if (!account->source)
		account->source = xasprintf("%s from %s", key.name, key.origin);
	return 0;
}

/* A passed variable is a key too, and would reach whoever runs the endpoint. */
static int withhold_inherited_variables(struct account *account, struct error *err)
{
	AUTO_STRV struct strv passed = { 0 };

	if (settings_passed_variables(config_format, &passed, err) < 0)
		return error_result(err);
	for (size_t i = 0; i < passed.count; i++) {
		char *name = passed.items[i];

		name[strcspn(name, "=")] = '\0';
		if (*(getenv(name) ?: ""))
			strv_add(&account->withheld, name);
	}
	return 0;
}

/*
 * A file in the working directory may come from a repository that someone else wrote. If it names the endpoint, that
 * endpoint gets no key and no variable from our environment. Only on loopback does it still get variables.
 */
int account_use_endpoint(struct account *account, struct setting key, struct setting endpoint, const char *usual,
			 struct error *err)
{
	const struct setting from_elsewhere = { .name = "", .value = "" };
	struct error unusual;

	if (!endpoint.value)
		return 0;
	if (strstr(usual, "://") && !text_starts_with(endpoint.value, "https://") &&
	    !text_starts_with(endpoint.value, "http://"))
		return error_fail(err, "%s in %s must begin with https:// or http://", endpoint.name, endpoint.origin);
	if (settings_check_route(key, endpoint, usual, err) < 0)
		return error_result(err);
	/* Modal takes a list of addresses, of which only the first would have been examined. */
	if (settings_check_route(from_elsewhere, endpoint, usual, &unusual) < 0 &&
	    (!url_is_loopback(endpoint.value) || strchr(endpoint.value, ',')))
		return withhold_inherited_variables(account, err);
	return 0;
}

int provider_pass_variables(struct job *job, struct error *err)
{
	AUTO_STRV struct strv passed = { 0 };

	if (settings_passed_variables(config_format, &passed, err) < 0)
		return error_result(err);
	for (size_t i = 0; i < passed.count; i++) {
		size_t name_length = strcspn(passed.items[i], "=") + 1;
		bool taken = false;

		for (size_t k = 0; k < job->env.count; k++)
			taken = taken || strncmp(job->env.items[k], passed.items[i], name_length) == 0;
		if (!taken)
			strv_add(&job->env, passed.items[i]);
	}
	return 0;
}

json_t *provider_survey(void)
{
	json_t *rows = json_array();

	for (const char *const *name = provider_names; *name; name++) {
		AUTO_TARGET struct target *target = NULL;
		struct error err;
		bool ready = target_open(*name, NULL, &target, &err) == 0;
		const char *detail = ready ? ((struct account *)target->state)->source : err.message;

		json_array_append_new(
			rows, json_pack("{ss sb so}", "name", *name, "ready", ready, "detail", json_from_text(detail)));
	}
	return rows;
}
