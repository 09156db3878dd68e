/* E2B: a REST control plane, and a daemon (envd) in each sandbox that speaks Connect with JSON. */
#include "base/json.h"
#include "base/text.h"
#include "target/cloud/e2b_stream.h"
#include "target/cloud/rest.h"

#define USUAL_DOMAIN "e2b.app"
#define ENVD_PORT "49983"

static int configure(struct account *account, const struct settings *settings, struct error *err)
{
	struct setting key = settings_get(settings, "E2B_API_KEY"), domain = settings_get(settings, "E2B_DOMAIN");
	struct setting api = settings_get(settings, "E2B_API_URL"), envd = settings_get(settings, "E2B_SANDBOX_URL");
	AUTO_FREE char *domains_api = xasprintf("https://api.%s", domain.value ?: USUAL_DOMAIN);

	if (account_use_key(account, key, "https://e2b.dev/dashboard", err) < 0 ||
	    account_use_endpoint(account, key, domain, USUAL_DOMAIN, err) < 0 ||
	    account_use_endpoint(account, key, api, "https://api." USUAL_DOMAIN, err) < 0 ||
	    account_use_endpoint(account, key, envd, "https://sandbox." USUAL_DOMAIN, err) < 0)
		return error_result(err);
	if (domain.value && strpbrk(domain.value, "/@"))
		return error_fail(err, "%s in %s must be just a domain, such as " USUAL_DOMAIN, domain.name,
				  domain.origin);
	account_set(account, "key", key.value);
	account_set(account, "domain", domain.value ?: USUAL_DOMAIN);
	account_set(account, "api", api.value ?: domains_api);
	account_set(account, "envd", envd.value);
	account_set(account, "template", settings_get(settings, "SANDPROOF_E2B_TEMPLATE").value ?: "base");
	return 0;
}

static const char *config(const struct remote *remote, const char *key)
{
	return json_get_text(remote->account->config, key, NULL);
}

static void control_headers(const struct remote *remote, struct strv *headers)
{
	strv_addf(headers, "X-API-Key: %s", config(remote, "key"));
}

/* The API key is never sent to a sandbox. */
static void envd_headers(const struct remote *remote, struct strv *headers)
{
	const char *token = json_get_text(remote->details, "envdAccessToken", NULL);

	strv_addf(headers, "E2b-Sandbox-Id: %s", remote->id);
	strv_add(headers, "E2b-Sandbox-Port: " ENVD_PORT);
	if (token)
		strv_addf(headers, "X-Access-Token: %s", token);
}

static char *envd_url(const struct remote *remote, const char *path, const char *value)
{
	static const char *const vendors[] = { "e2b.app", "e2b.dev", "e2b.pro", "e2b-staging.dev", NULL };
	const char *given = json_get_text(remote->details, "domain", ""),
		   *domain = *given ? given : config(remote, "domain");
	AUTO_FREE char *base = text_in(domain, vendors) ? xasprintf("https://sandbox.%s", domain)
							: xasprintf("https://" ENVD_PORT "-%s.%s", remote->id, domain);

	return rest_url(config(remote, "envd") ?: base, path, value);
}

/* An older daemon has no default user. */
static bool must_name_user(const struct remote *remote)
{
	return strverscmp(json_get_text(remote->details, "envdVersion", "1"), "0.4.0") < 0;
}

static int create(struct remote *remote, struct error *err)
{
	AUTO_FREE char *url = rest_url(config(remote, "api"), "/v2/sandboxes", "");
	AUTO_FREE char *older_url = rest_url(config(remote, "api"), "/sandboxes", "");
	AUTO_RESPONSE struct http_response response = { 0 };
	AUTO_STRV struct strv headers = { 0 };
	json_auto_t *reply = NULL;
	json_auto_t *body = json_pack("{ss si so s{} sb}", "templateID", config(remote, "template"), "timeout",
				      remote_lifetime_s(remote), "metadata", remote_labels(remote), "envVars",
				      "allow_internet_access", remote->job->network);
	struct rest_call call = { "create a sandbox", "POST", url, &headers, body, .repeat = REPEAT_CREATE };

	control_headers(remote, &headers);
	int r = rest_json(remote, &call, &response, &reply, err);
	if (r < 0 && (response.status == 404 || response.status == 405)) {
		struct error first = *err;

		/* A self-hosted installation may have only the older route, where access tokens must be asked for. */
		call.url = older_url;
		json_object_set_new(body, "secure", json_true());
		r = rest_json(remote, &call, &response, &reply, err);
		if (r < 0 && response.status == 404)
			*err = first;
	}
	if (r < 0)
		return r;
	if (!*json_get_text(reply, "sandboxID", "")) {
		remote->doubtful = true;
		return error_fail(err, "cannot create a sandbox: the reply has no sandboxID");
	}
	remote->id = xstrdup(json_get_text(reply, "sandboxID", ""));
	json_object_update(remote->details, reply);
	return 0;
}

static int upload(struct remote *remote, const char *path, const struct buf *bytes, struct error *err)
{
	AUTO_FREE char *url =
		envd_url(remote, must_name_user(remote) ? "/files?username=user&path=" : "/files?path=", path);
	AUTO_RESPONSE struct http_response response = { 0 };
	AUTO_STRV struct strv headers = { 0 };
	struct form form = { 0 };

	envd_headers(remote, &headers);
	form_add(&form, remote, "file", path, bytes->data, bytes->length);
	form_end(&form, remote);

	struct rest_call call = { "upload the job", "POST", url, &headers, NULL, &form.body, form.content_type };
	int r = rest_send(remote, &call, &response, err);
	buf_free(&form.body);
	return r;
}

static int execute(struct remote *remote, const char *command, struct transcript *transcript, struct error *err)
{
	AUTO_FREE char *url = envd_url(remote, "/process.Process/Start", "");
	AUTO_RESPONSE struct http_response response = { 0 };
	AUTO_STRV struct strv headers = { 0 };
	AUTO_BUF struct buf frame = { 0 };
	struct e2b_stream stream = { .transcript = transcript, .ending.exit_code = -1 };
	struct rest_call call = { "run the job",
				  "POST",
				  url,
				  &headers,
				  NULL,
				  &frame,
				  "application/connect+json",
				  REPEAT_NEVER,
				  remote_wait_s(remote),
				  .receive = e2b_stream_take,
				  .context = &stream };

	envd_headers(remote, &headers);
	strv_add(&headers, "Connect-Protocol-Version: 1");
	strv_addf(&headers, "Connect-Timeout-Ms: %d000", remote_backstop_s(remote));
	strv_add(&headers, "Keepalive-Ping-Interval: 50");
	if (must_name_user(remote))
		strv_add(&headers, "Authorization: Basic dXNlcjo="); /* "user:" */
	e2b_stream_request(&frame, command);

	int r = rest_send(remote, &call, &response, err);
	buf_free(&stream.pending);
	if (r < 0)
		return r;
	if (!stream.ended)
		return error_fail(err, "cannot run the job: the stream stopped before the program's end");
	return transcript_end(transcript, stream.ending, err);
}

static int destroy(struct remote *remote, const char *id, struct error *err)
{
	AUTO_FREE char *url = rest_url(config(remote, "api"), "/sandboxes/", id);
	AUTO_RESPONSE struct http_response response = { 0 };
	AUTO_STRV struct strv headers = { 0 };
	struct rest_call call = { "remove it", "DELETE", url, &headers, .repeat = REPEAT_DELETE };

	control_headers(remote, &headers);
	return rest_send(remote, &call, &response, err);
}

static int list_page(struct remote *remote, const char *label, const char *value, struct buf *cursor, json_t *found,
		     struct error *err)
{
	AUTO_FREE char *path = xasprintf("/v2/sandboxes?metadata=%s%%3D%s&state=running,paused&limit=100%s", label,
					 value, cursor->length ? "&nextToken=" : "");
	AUTO_FREE char *url = rest_url(config(remote, "api"), path, buf_text(cursor));
	AUTO_RESPONSE struct http_response response = { 0 };
	AUTO_STRV struct strv headers = { 0 };
	struct rest_call call = { "list sandboxes", "GET", url, &headers };
	json_auto_t *page = NULL;

	control_headers(remote, &headers);
	if (rest_json(remote, &call, &response, &page, err) < 0)
		return error_result(err);
	if (!json_is_array(page))
		return error_fail(err, "cannot list sandboxes: the reply is not a list");
	for (size_t i = 0; i < json_array_size(page); i++) {
		const json_t *item = json_array_get(page, i);

		/* What is listed gets removed, so the service's filter is not trusted alone. */
		if (text_equal(json_get_text(json_object_get(item, "metadata"), label, NULL), value))
			rest_add_found(found, json_get_text(item, "sandboxID", ""), json_get_text(item, "state", NULL),
				       json_get_text(item, "startedAt", NULL));
	}
	buf_truncate(cursor, 0);
	buf_puts(cursor, http_header(&response, "X-Next-Token") ?: "");
	return 0;
}

static int list(struct remote *remote, const char *label, const char *value, json_t *found, struct error *err)
{
	return rest_list(remote, list_page, label, value, found, err);
}

static const struct provider_ops ops = {
	.configure = configure,
	.create = create,
	.upload = upload,
	.execute = execute,
	.destroy = destroy,
	.list = list,
};

static int open_e2b(struct target *target, struct error *err)
{
	return provider_open(target, &ops, err);
}

const struct target_kind target_e2b = PROVIDER_KIND("e2b", "E2B's cloud sandboxes", open_e2b);
