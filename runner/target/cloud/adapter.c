/* A provider behind an adapter. Each remote has a process to itself, so an adapter handles one request at a time. */
#include "target/cloud/adapter.h"

#include <unistd.h>

#include "base/encoding.h"
#include "base/json.h"
#include "base/text.h"
#include "target/cloud/rest.h"

#define PROTOCOL_VERSION 1
#define LEAST_START_S 30    /* loading an SDK on a busy machine is no fault of the provider */
#define WARM_UP_PATIENCE 10 /* times the usual: it may build an image */

static struct adapter_wait usual_wait(const struct remote *remote)
{
	/* The adapter may make several requests of its own, and should be the one to say which failed. */
	return (struct adapter_wait){ .timeout_s = 2 * remote->account->patience_s, .cancel_fd = remote->cancel_fd };
}

/* Takes the request. `reply` may be NULL. */
static int request(struct remote *remote, json_t *taken, struct adapter_wait wait, json_t **reply, struct error *err)
{
	json_auto_t *message = taken, *answer = NULL;
	const char *op = json_get_text(message, "op", "");

	if (http_pause(0, remote->cancel_fd, err) < 0 ||
	    adapter_exchange(remote->adapter, message, wait, &answer, err) < 0)
		return error_wrap(err, "%s", op);
	remote->retries += (unsigned)json_get_int(answer, "retries", 0);
	if (reply)
		*reply = json_incref(answer);

	const json_t *failure = json_object_get(answer, "error");
	if (!failure || json_is_null(failure))
		return 0;
	error_record(err, 0, "%s: %s", op, json_string_value(failure) ?: "the adapter reported an error");
	if (json_get_bool(answer, "unsupported", false))
		err->code = ENOENT;
	return error_result(err);
}

static int greet(struct remote *remote, struct error *err)
{
	const json_t *config = remote->account->config;
	AUTO_STRV struct strv argv = { 0 };
	struct adapter_wait wait = usual_wait(remote);

	json_to_strv(json_object_get(config, "argv"), &argv);
	if (adapter_start(strv_array(&argv), &remote->adapter, err) < 0)
		return error_result(err);
	wait.timeout_s += LEAST_START_S;

	int r = request(remote,
			json_pack("{ss si sO sf}", "op", "hello", "version", PROTOCOL_VERSION, "options",
				  json_object_get(config, "options"), "patience_s", remote->account->patience_s),
			wait, &remote->adapter->hello, err);
	if (r == 0 && json_get_int(remote->adapter->hello, "version", 0) != PROTOCOL_VERSION)
		r = error_fail(err, "the adapter must answer hello with \"version\": %d", PROTOCOL_VERSION);
	if (r < 0)
		adapter_stop(TAKE(remote->adapter));
	return r;
}

static struct adapter *take_idle(struct account *account)
{
	pthread_mutex_lock(&account->idle_lock);
	struct adapter *adapter = account->idle;
	if (adapter)
		account->idle = adapter->next;
	pthread_mutex_unlock(&account->idle_lock);
	return adapter;
}

/* After a fork the pipes are still the parent's. With no events asked for, poll reports only a hang-up. */
static bool is_usable(const struct adapter *adapter)
{
	struct pollfd ended = { adapter->from_fd, 0 };

	return !adapter->broken && adapter->owner == getpid() && poll(&ended, 1, 0) == 0;
}

/* Replaces an adapter that broke, so that its sandbox can still be removed. */
static int ensure_adapter(struct remote *remote, struct error *err)
{
	while (!remote->adapter || !is_usable(remote->adapter)) {
		adapter_stop(remote->adapter);
		remote->adapter = take_idle(remote->account);
		if (!remote->adapter)
			return greet(remote, err);
	}
	return 0;
}

static bool offers(const struct remote *remote, const char *op)
{
	return json_has_text(json_object_get(remote->adapter->hello, "ops"), op);
}

int adapter_warm_up(struct remote *remote, struct error *err)
{
	struct adapter_wait wait = usual_wait(remote);

	wait.timeout_s *= WARM_UP_PATIENCE;
	if (!remote->adapter->warm && offers(remote, "warm_up") &&
	    request(remote, json_pack("{ss}", "op", "warm_up"), wait, NULL, err) < 0)
		return error_result(err);
	remote->adapter->warm = true;
	return 0;
}

int adapter_attach(struct remote *remote, struct error *err)
{
	if (ensure_adapter(remote, err) < 0)
		return error_result(err);
	remote->whole = !offers(remote, "command");
	remote->merged = !remote->whole && json_get_bool(remote->adapter->hello, "merged", false);

	/* The account's warm-up prepared only its first process. */
	pthread_mutex_lock(&remote->account->warm_lock);
	bool later = remote->account->warm;
	pthread_mutex_unlock(&remote->account->warm_lock);
	return remote->job && later ? adapter_warm_up(remote, err) : 0;
}

void adapter_detach(struct remote *remote)
{
	struct account *account = remote->account;
	struct adapter *adapter = TAKE(remote->adapter);

	if (!adapter || adapter->broken) {
		adapter_stop(adapter);
		return;
	}
	pthread_mutex_lock(&account->idle_lock);
	adapter->next = account->idle;
	account->idle = adapter;
	pthread_mutex_unlock(&account->idle_lock);
}

void adapter_close(struct account *account)
{
	for (struct adapter *adapter; (adapter = take_idle(account));)
		adapter_stop(adapter);
}

int adapter_create(struct remote *remote, struct error *err)
{
	struct adapter_wait wait = usual_wait(remote);
	json_auto_t *reply = NULL;

	if (adapter_warm_up(remote, err) < 0 || http_pause(0, remote->cancel_fd, err) < 0)
		return error_result(err);
	wait.grace_s = CREATE_GRACE_S;

	int r = request(remote,
			json_pack("{ss so si sb so}", "op", "create", "labels", remote_labels(remote), "lifetime_s",
				  remote_lifetime_s(remote), "network", remote->job->network, "limits",
				  limits_to_json(&remote->job->limits)),
			wait, &reply, err);
	/* An id is kept even beside an error, since that sandbox has to be removed. */
	if (*json_get_text(reply, "id", "")) {
		remote->id = xstrdup(json_get_text(reply, "id", ""));
		return r;
	}
	remote->doubtful = offers(remote, "list") && !json_get_bool(reply, "refused", false);
	return r < 0 ? r : error_fail(err, "create: the adapter's reply has no id");
}

static json_t *base64_of(const struct buf *bytes)
{
	AUTO_BUF struct buf text = { 0 };

	base64_encode(&text, buf_text(bytes), bytes->length);
	return json_string(buf_text(&text));
}

int adapter_upload(struct remote *remote, const char *path, const struct buf *bytes, struct error *err)
{
	return request(remote,
		       json_pack("{ss ss ss so}", "op", "upload", "id", remote->id, "path", path, "content_base64",
				 base64_of(bytes)),
		       usual_wait(remote), NULL, err);
}

static json_t *describe_job(const struct remote *remote)
{
	const struct job *job = remote->job;
	json_t *env = json_object(), *files = json_array();
	json_t *message = json_pack("{ss ss so so so so sb}", "op", "run", "id", remote->id,
				    job->language ? "args" : "argv", json_from_strv(&job->args), "env", env, "files",
				    files, "limits", limits_to_json(&job->limits), "network", job->network);

	json_object_update(message, remote->details); /* stdin */
	if (job->language) {
		AUTO_FREE char *name = job_program_name(job);

		json_set_text(message, "language", job->language->name);
		json_set_text(message, "name", name);
		json_set_bytes(message, "code", buf_text(&job->code), job->code.length);
	}
	for (size_t i = 0; i < job->env.count; i++) {
		AUTO_FREE char *name = xstrndup(job->env.items[i], strcspn(job->env.items[i], "="));

		json_set_text(env, name, job->env.items[i] + strlen(name) + 1);
	}
	for (size_t i = 0; i < job->file_count; i++)
		json_array_append_new(files, json_pack("{so so sb}", "name", json_from_text(job->files[i].name),
						       "content_base64", base64_of(&job->files[i].bytes), "executable",
						       job->files[i].executable));
	return message;
}

int adapter_execute(struct remote *remote, const char *command, struct transcript *transcript, struct error *err)
{
	struct adapter_wait wait = { remote_wait_s(remote), 0, remote->cancel_fd, transcript };
	json_auto_t *reply = NULL;

	if (!command && (remote->job->wrapper || remote->job->placed_words > 0))
		return error_set(err, ENOENT, "an adapter that takes whole jobs runs only Python, JavaScript and Bash");

	json_t *message = command ? json_pack("{ss ss ss si}", "op", "command", "id", remote->id, "command", command,
					      "timeout_s", remote_backstop_s(remote))
				  : describe_job(remote);

	if (request(remote, message, wait, &reply, err) < 0)
		return error_result(err);
	adapter_take_output(reply, transcript);

	json_int_t exit_code = json_get_int(reply, "exit_code", -1), signal = json_get_int(reply, "signal", 0);
	if (exit_code < -1 || exit_code > 255 || signal < 0 || signal > 127)
		return error_fail(err, "the adapter's exit_code or signal is out of range");
	return transcript_end(transcript,
			      (struct ending){ (int)exit_code, (int)signal, json_get_bool(reply, "timed_out", false),
					       json_get_bool(reply, "truncated", false) },
			      err);
}

int adapter_destroy(struct remote *remote, const char *id, struct error *err)
{
	if (ensure_adapter(remote, err) < 0)
		return error_result(err);
	return request(remote, json_pack("{ss so}", "op", "destroy", "id", json_from_text(id)), usual_wait(remote),
		       NULL, err);
}

int adapter_list(struct remote *remote, const char *label, const char *value, json_t *found, struct error *err)
{
	json_auto_t *reply = NULL;

	if (ensure_adapter(remote, err) < 0)
		return error_result(err);
	if (!offers(remote, "list"))
		return error_fail(err, "the adapter cannot list its sandboxes");
	if (request(remote, json_pack("{ss ss ss}", "op", "list", "label", label, "value", value), usual_wait(remote),
		    &reply, err) < 0)
		return error_result(err);

	const json_t *items = json_object_get(reply, "sandboxes");
	if (!json_is_array(items))
		return error_fail(err, "list: the adapter's reply has no sandboxes");
	for (size_t i = 0; i < json_array_size(items); i++) {
		const json_t *item = json_array_get(items, i);

		rest_add_found(found, json_get_text(item, "id", ""), json_get_text(item, "state", NULL),
			       json_get_text(item, "created", NULL));
	}
	return 0;
}

/* A word that names a file beside the target file stands for that file, wherever we were started. */
static int configure(struct account *account, const struct settings *settings, struct error *err)
{
	const struct target_definition *definition = &account->target->definition;
	const json_t *options = definition->options;
	AUTO_STRV struct strv argv = { 0 };

	strv_extend(&argv, definition->adapter.items);
	if (!argv.count)
		return error_fail(err, "'adapter' must name a program");
	for (size_t i = 0; i < argv.count; i++) {
		AUTO_FREE char *beside = xasprintf("%s/%s", definition->folder, argv.items[i]);

		if (argv.items[i][0] != '/' && strpbrk(argv.items[i], i ? "./" : "/") && access(beside, F_OK) == 0) {
			free(argv.items[i]);
			argv.items[i] = TAKE(beside);
		}
	}
	json_object_set_new(account->config, "argv", json_from_strv(&argv));
	json_object_set_new(account->config, "options", options ? json_deep_copy(options) : json_object());
	return 0;
}

static int open_adapter(struct target *target, struct error *err)
{
	static const struct provider_ops ops = ADAPTER_OPS(configure);

	return provider_open(target, &ops, err);
}

const struct target_kind target_adapter = PROVIDER_KIND("adapter", "a provider behind an adapter", open_adapter);
