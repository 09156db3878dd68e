/* Daytona: a REST control plane whose changes take effect later, and a toolbox in each sandbox. */
#include "base/clock.h"
#include "base/json.h"
#include "base/text.h"
#include "base/units.h"
#include "target/cloud/rest.h"

#define USUAL_API "https://app.daytona.io/api"
#define KEYS_PAGE "https://app.daytona.io/dashboard/keys"
#define QUICK_POLL_S 0.1
#define QUICK_POLLS 50
#define SLOW_POLL_S 1.0
#define LONGEST_START_S 120 /* beyond the provider's timeout */

static int configure(struct account *account, const struct settings *settings, struct error *err)
{
	struct setting key = settings_get_either(settings, "DAYTONA_API_KEY", "DAYTONA_JWT_TOKEN");
	struct setting api = settings_get_either(settings, "DAYTONA_API_URL", "DAYTONA_SERVER_URL");
	const char *organization = settings_get(settings, "DAYTONA_ORGANIZATION_ID").value;
	const char *snapshot = settings_get(settings, "SANDPROOF_DAYTONA_SNAPSHOT").value;
	const char *image = settings_get(settings, "SANDPROOF_DAYTONA_IMAGE").value;

	if (account_use_key(account, key, KEYS_PAGE, err) < 0 ||
	    account_use_endpoint(account, key, api, USUAL_API, err) < 0)
		return error_result(err);
	if (text_equal(key.name, "DAYTONA_JWT_TOKEN") && !organization)
		return error_fail(err, "DAYTONA_ORGANIZATION_ID is not set, and DAYTONA_JWT_TOKEN needs it");
	if (snapshot && image)
		return error_fail(err, "Daytona takes a snapshot or an image, not both");
	account_set(account, "key", key.value);
	account_set(account, "api", api.value ?: USUAL_API);
	account_set(account, "organization", organization);
	account_set(account, "region", settings_get(settings, "DAYTONA_TARGET").value);
	account_set(account, "snapshot", snapshot);
	account_set(account, "image", image);
	return 0;
}

static const char *config(const struct remote *remote, const char *key)
{
	return json_get_text(remote->account->config, key, NULL);
}

static int attach(struct remote *remote, struct error *err)
{
	remote->merged = true;
	return 0;
}

/* Signs and sends a call. `response` may be NULL, and so may `reply` if it is of no interest. */
static int ask(struct remote *remote, struct rest_call call, struct http_response *response, json_t **reply,
	       struct error *err)
{
	AUTO_RESPONSE struct http_response own = { 0 };
	AUTO_STRV struct strv headers = { 0 };

	strv_addf(&headers, "Authorization: Bearer %s", config(remote, "key"));
	if (config(remote, "organization"))
		strv_addf(&headers, "X-Daytona-Organization-ID: %s", config(remote, "organization"));
	call.headers = &headers;
	response = response ?: &own;
	return reply ? rest_json(remote, &call, response, reply, err) : rest_send(remote, &call, response, err);
}

static int warm_up(struct remote *remote, struct error *err)
{
	AUTO_FREE char *url = rest_url(config(remote, "api"), "/sandbox?limit=1", "");

	return ask(remote, (struct rest_call){ "warm up", "GET", url }, NULL, NULL, err);
}

/* Polls at the SDK's pace until `sandbox`, which it replaces, is in the state `goal`. Gone counts as "destroyed". */
static int await_state(struct remote *remote, const char *id, const char *goal, json_t **sandbox, struct error *err)
{
	static const char *const fatal[] = { "error", "build_failed", "destroyed", NULL };
	AUTO_FREE char *url = rest_url(config(remote, "api"), "/sandbox/", id);
	double deadline = clock_ms() + remote->account->patience_s * 1e3;
	bool starting = text_equal(goal, "started");

	for (int polls = 0;; polls++) {
		const char *state = json_get_text(*sandbox, "state", "unknown");
		AUTO_RESPONSE struct http_response response = { 0 };

		if (text_equal(state, goal))
			return 0;
		if (starting && text_in(state, fatal))
			return error_fail(err, "the sandbox did not start: %s: %s", state,
					  json_get_text(*sandbox, "errorReason", "no reason was given"));
		if (clock_ms() > deadline)
			return error_fail(err, "the sandbox is '%s', not '%s', after %s", state, goal,
					  units_duration(remote->account->patience_s).text);
		if (polls && http_pause(polls < QUICK_POLLS ? QUICK_POLL_S : SLOW_POLL_S, remote->cancel_fd, err) < 0)
			return error_result(err);
		json_decref(TAKE(*sandbox));
		if (ask(remote, (struct rest_call){ "read the sandbox's state", "GET", url }, &response, sandbox, err) <
		    0)
			return !starting && response.status == 404 ? 0 : error_result(err);
	}
}

/* The job's variables are not given here: they would keep the sandbox from coming out of a warm pool. */
static json_t *describe_sandbox(const struct remote *remote)
{
	/* The lifetime counts from creation, so it must also cover the request and the wait for an image to be built.
	 */
	int minutes = (remote_lifetime_s(remote) + 2 * (int)remote->account->patience_s + 59) / 60;
	json_t *body = json_pack("{ss* ss* so s{} sb si si si}", "target", config(remote, "region"), "snapshot",
				 config(remote, "snapshot"), "labels", remote_labels(remote), "env", "networkBlockAll",
				 !remote->job->network, "autoStopInterval", minutes, "autoDeleteInterval", 0,
				 "ttlMinutes", minutes);

	if (config(remote, "image"))
		json_object_set_new(
			body, "buildInfo",
			json_pack("{so}", "dockerfileContent", json_from_format("FROM %s\n", config(remote, "image"))));
	return body;
}

static int find_toolbox(struct remote *remote, const json_t *sandbox, struct error *err)
{
	const char *proxy = json_get_text(sandbox, "toolboxProxyUrl", "");
	json_auto_t *reply = NULL;

	if (!*proxy) {
		AUTO_FREE char *base = rest_url(config(remote, "api"), "/sandbox/", remote->id);
		AUTO_FREE char *url = rest_url(base, "/toolbox-proxy-url", "");

		if (ask(remote, (struct rest_call){ "find the toolbox", "GET", url }, NULL, &reply, err) < 0)
			return error_result(err);
		proxy = json_get_text(reply, "url", "");
	}

	AUTO_FREE char *toolbox = rest_url(proxy, "/", remote->id);
	json_set_text(remote->details, "toolbox", toolbox);
	return 0;
}

static int create(struct remote *remote, struct error *err)
{
	AUTO_FREE char *url = rest_url(config(remote, "api"), "/sandbox", "");
	AUTO_RESPONSE struct http_response response = { 0 };
	json_auto_t *body = describe_sandbox(remote), *sandbox = NULL;
	struct rest_call call = { "create a sandbox", "POST", url, .json = body, .repeat = REPEAT_CREATE };

	if (ask(remote, call, &response, &sandbox, err) < 0) {
		/* A sandbox that was made, and failed to start, gets the same status as a request that was refused. */
		remote->doubtful |= response.status == 400;
		return error_result(err);
	}
	if (!*json_get_text(sandbox, "id", "")) {
		remote->doubtful = true;
		return error_fail(err, "cannot create a sandbox: the reply has no id");
	}
	remote->id = xstrdup(json_get_text(sandbox, "id", ""));
	if (await_state(remote, remote->id, "started", &sandbox, err) < 0)
		return error_result(err);
	return find_toolbox(remote, sandbox, err);
}

static int upload(struct remote *remote, const char *path, const struct buf *bytes, struct error *err)
{
	AUTO_FREE char *url = rest_url(json_get_text(remote->details, "toolbox", ""), "/files/bulk-upload", "");
	struct form form = { 0 };

	form_add(&form, remote, "files[0].path", NULL, path, strlen(path));
	form_add(&form, remote, "files[0].file", path, bytes->data, bytes->length);
	form_end(&form, remote);

	struct rest_call call = { "upload the job", "POST", url, .body = &form.body,
				  .content_type = form.content_type };
	int r = ask(remote, call, NULL, NULL, err);
	buf_free(&form.body);
	return r;
}

static int execute(struct remote *remote, const char *command, struct transcript *transcript, struct error *err)
{
	AUTO_FREE char *url = rest_url(json_get_text(remote->details, "toolbox", ""), "/process/execute", "");
	AUTO_RESPONSE struct http_response response = { 0 };
	json_auto_t *body = json_pack("{ss si}", "command", command, "timeout", remote_backstop_s(remote)),
		    *reply = NULL;
	struct rest_call call = { "run the job",
				  "POST",
				  url,
				  .json = body,
				  .repeat = REPEAT_NEVER,
				  .timeout_s = remote_wait_s(remote),
				  .most = (size_t)(3 * remote->job->limits.of[LIMIT_OUTPUT]) + MIB };

	if (ask(remote, call, &response, &reply, err) < 0 && response.status != 408)
		return error_result(err);

	const json_t *output = json_object_get(reply, "result");
	transcript_add(transcript, 1, json_string_value(output) ?: "", json_string_length(output));
	return transcript_end(transcript, (struct ending){ .exit_code = -1, .timed_out = response.status == 408 }, err);
}

static int destroy(struct remote *remote, const char *id, struct error *err)
{
	AUTO_FREE char *url = rest_url(config(remote, "api"), "/sandbox/", id);
	AUTO_RESPONSE struct http_response response = { 0 };
	struct rest_call call = { "remove it", "DELETE", url, .repeat = REPEAT_DELETE };
	double deadline = clock_ms() + (remote->account->patience_s + LONGEST_START_S) * 1e3;
	json_auto_t *sandbox = NULL;

	/* The answer is 409 for as long as the sandbox is starting, which may be well after we gave up on it. */
	while (ask(remote, call, &response, NULL, err) < 0) {
		if (response.status != 409 || clock_ms() > deadline ||
		    http_pause(SLOW_POLL_S, remote->cancel_fd, err) < 0)
			return error_result(err);
		remote->retries++;
	}
	return await_state(remote, id, "destroyed", &sandbox, err);
}

static int list_page(struct remote *remote, const char *label, const char *value, struct buf *cursor, json_t *found,
		     struct error *err)
{
	AUTO_FREE char *filter = xasprintf("{\"%s\":\"%s\"}", label, value);
	AUTO_FREE char *base = rest_url(config(remote, "api"), "/sandbox?limit=100&labels=", filter);
	AUTO_FREE char *url = rest_url(base, cursor->length ? "&cursor=" : "", buf_text(cursor));
	json_auto_t *page = NULL;

	if (ask(remote, (struct rest_call){ "list sandboxes", "GET", url }, NULL, &page, err) < 0)
		return error_result(err);

	/* Older servers give a bare list. */
	const json_t *items = json_is_array(page) ? page : json_object_get(page, "items");
	if (!json_is_array(items))
		return error_fail(err, "cannot list sandboxes: the reply has no items");
	for (size_t i = 0; i < json_array_size(items); i++) {
		const json_t *item = json_array_get(items, i);
		const char *state = json_get_text(item, "state", NULL);

		if (text_equal(json_get_text(json_object_get(item, "labels"), label, NULL), value) &&
		    !text_equal(state, "destroyed"))
			rest_add_found(found, json_get_text(item, "id", ""), state,
				       json_get_text(item, "createdAt", NULL));
	}
	buf_truncate(cursor, 0);
	buf_puts(cursor, json_get_text(page, "nextCursor", ""));
	return 0;
}

static int list(struct remote *remote, const char *label, const char *value, json_t *found, struct error *err)
{
	return rest_list(remote, list_page, label, value, found, err);
}

static const struct provider_ops ops = {
	.configure = configure,
	.attach = attach,
	.warm_up = warm_up,
	.create = create,
	.upload = upload,
	.execute = execute,
	.destroy = destroy,
	.list = list,
};

static int open_daytona(struct target *target, struct error *err)
{
	return provider_open(target, &ops, err);
}

const struct target_kind target_daytona = PROVIDER_KIND("daytona", "Daytona's cloud sandboxes", open_daytona);
