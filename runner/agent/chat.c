#include "agent/chat.h"

#include <math.h>
#include <strings.h>

#include "base/json.h"
#include "base/text.h"
#include "base/units.h"
#include "target/settings/config_format.h"

#define OPENAI_URL "https://api.openai.com/v1"
#define SHORTEST_REAL_KEY 8
#define LONGEST_WAIT_S 60
#define LARGEST_REPLY (8 * MIB)

/* A server that does not know the newer name may ignore it, as Ollama does. One that has dropped the older says so. */
const char *const chat_token_fields[] = { "max_tokens", "max_completion_tokens", NULL };

static int add_header(struct chat_settings *settings, const char *start, struct setting setting, struct error *err)
{
	for (const char *at = setting.value; at && *at; at++)
		if ((unsigned char)*at < ' ')
			return error_fail(err, "%s holds a control character, such as a line break", setting.name);
	if (setting.value)
		strv_addf(&settings->headers, "%s%s", start, setting.value);
	return 0;
}

/* Some gateways take a query, such as ?api-version=, so the path goes before it. */
static int set_url(struct chat_settings *settings, struct setting endpoint, struct error *err)
{
	const char *base = endpoint.value;

	if (strncasecmp(base, "http://", 7) != 0 && strncasecmp(base, "https://", 8) != 0)
		return error_fail(err, "%s must begin with http:// or https://, as " OPENAI_URL " does", endpoint.name);

	const char *query = base + strcspn(base, "?"), *end = query;
	while (end[-1] == '/')
		end--;
	settings->url = xasprintf("%.*s/chat/completions%s", (int)(end - base), base, query);
	return 0;
}

int chat_settings_load(struct chat_settings *settings, const char *base_url_flag, const char *model_flag,
		       struct error *err)
{
	AUTO_SETTINGS struct settings *sources = NULL;

	if (settings_load(config_format, &sources, err) < 0)
		return error_result(err);

	struct setting key = settings_get_secret(sources, "OPENAI_API_KEY");
	struct setting endpoint = base_url_flag ? (struct setting){ .name = "--base-url", .value = base_url_flag }
						: settings_get(sources, "OPENAI_BASE_URL");

	settings->model = xstrdup(model_flag ?: settings_get(sources, "OPENAI_MODEL").value ?: CHAT_USUAL_MODEL);
	settings->key_is_secret = key.value && strlen(key.value) >= SHORTEST_REAL_KEY;
	if (!endpoint.value)
		return 0;
	strv_add(&settings->headers, "Content-Type: application/json");
	strv_add(&settings->headers, "Accept: application/json");
	if (settings_check_route(key, endpoint, OPENAI_URL, err) < 0 ||
	    add_header(settings, "Authorization: Bearer ", key, err) < 0 ||
	    add_header(settings, "OpenAI-Organization: ", settings_get(sources, "OPENAI_ORG_ID"), err) < 0 ||
	    add_header(settings, "OpenAI-Project: ", settings_get(sources, "OPENAI_PROJECT_ID"), err) < 0)
		return error_result(err);
	return set_url(settings, endpoint, err);
}

int chat_settings_require(const struct chat_settings *settings, struct error *err)
{
	if (settings->url)
		return 0;
	return error_fail(err, "no model endpoint is set: set OPENAI_BASE_URL, or give --base-url, to one that is "
			       "OpenAI-compatible (such as " OPENAI_URL " or http://localhost:11434/v1), and set "
			       "OPENAI_API_KEY if it needs a key");
}

void chat_settings_free(struct chat_settings *settings)
{
	free(settings->url);
	free(settings->model);
	strv_free(&settings->headers);
}

static const char *token_field(const struct chat *chat)
{
	return chat_token_fields[chat->settings->token_field != chat->swapped_token_field];
}

static int post(struct chat *chat, json_t *messages, struct http_response *response, struct error *err)
{
	const struct chat_settings *settings = chat->settings;
	json_auto_t *body = json_pack("{so sO}", "model", json_from_text(settings->model), "messages", messages);
	struct http_request request = { HTTP_REQUEST_INIT, .method = "POST", .url = settings->url };
	AUTO_BUF struct buf text = { 0 };

	if (settings->max_tokens > 0)
		json_object_set_new(body, token_field(chat), json_integer(settings->max_tokens));
	if (settings->temperature >= 0)
		json_object_set_new(body, "temperature", json_real(settings->temperature));
	json_append(&text, body, false);
	chat->session = chat->session ?: http_session_new();
	chat->requests++;
	request.headers = strv_array(&settings->headers);
	request.body = text.data;
	request.body_length = text.length;
	request.timeout_s = settings->timeout_s;
	request.most = LARGEST_REPLY;
	request.cancel_fd = chat->cancel_fd;
	request.session = chat->session;
	return http_send(&request, response, err);
}

/* Servers give `error` as an object or a string, or send a page, or nothing. */
static int explain(const struct http_response *response, const json_t *body, struct error *err)
{
	const json_t *error = json_object_get(body, "error");
	const char *id = http_header(response, "x-request-id");
	const char *hint = response->status == 401   ? " (check OPENAI_API_KEY)"
			   : response->status == 404 ? " (check the model's name, and that the URL includes /v1)"
						     : "";
	AUTO_BUF struct buf message = { 0 };

	/* Redacted before it is cut, so that no part of a key is left at the cut. */
	buf_puts(&message, json_string_value(error) ?: json_get_text(error, "message", buf_text(&response->body)));
	secret_redact(&message);
	return error_fail(err, "the model endpoint answered %d: %.400s%s%s%.100s%s", response->status,
			  message.length ? message.data : "(no message)", hint, id ? " [request " : "", id ?: "",
			  id ? "]" : "");
}

/* An account that is out of credit also gets a 429, but waiting would not help it. */
static bool worth_repeating(const struct http_response *response, const json_t *body)
{
	const json_t *error = json_object_get(body, "error");
	const char *advice = http_header(response, "x-should-retry");
	int status = response->status;

	if (text_equal(advice, "true") || text_equal(advice, "false"))
		return text_equal(advice, "true");
	if (text_equal(json_get_text(error, "type", NULL), "insufficient_quota") ||
	    text_equal(json_get_text(error, "code", NULL), "insufficient_quota"))
		return false;
	return status == 408 || status == 409 || status == 429 || status >= 500;
}

static bool rejects_token_field(const struct chat *chat, const struct http_response *response)
{
	return (response->status == 400 || response->status == 422) && chat->settings->max_tokens > 0 &&
	       !chat->swapped_token_field && strstr(buf_text(&response->body), token_field(chat));
}

/* Gives the body of the first good reply. */
static int exchange(struct chat *chat, json_t *messages, json_t **answer, struct error *err)
{
	for (unsigned retry = 0;;) {
		AUTO_RESPONSE struct http_response response = { 0 };
		json_auto_t *body = NULL;
		int r = post(chat, messages, &response, err);
		bool again = r == -ETIMEDOUT || r == -ECONNREFUSED || r == -EIO;

		if (r < 0) {
			error_prefix(err, "no reply from the model endpoint");
		} else {
			body = json_load_message(buf_text(&response.body), response.body.length);
			if (response.status / 100 == 2 && json_array_size(json_object_get(body, "choices")) > 0) {
				*answer = TAKE(body);
				return 0;
			}
			/* This happens once in a conversation, and does not count as a retry. */
			if (rejects_token_field(chat, &response)) {
				chat->swapped_token_field = true;
				continue;
			}
			explain(&response, body, err);
			if (response.status / 100 == 2)
				error_prefix(err, "the reply holds no choices");
			again = worth_repeating(&response, body);
		}
		if (!again || retry >= chat->settings->retries)
			return error_result(err);

		double asked_s = http_retry_after(&response), backoff_s = http_backoff(retry++, 0.5, 8);
		if (http_pause(asked_s >= 0 ? fmin(asked_s, LONGEST_WAIT_S) : backoff_s, chat->cancel_fd, err) < 0)
			return error_result(err);
	}
}

/* A count that is negative or absurd is ignored, so that the sums cannot overflow. */
static json_int_t token_count(const json_t *usage, const char *key, json_int_t fallback)
{
	json_int_t count = json_get_int(usage, key, -1);

	return count >= 0 && count <= INT32_MAX ? count : fallback;
}

static void count_tokens(struct chat *chat, const json_t *usage)
{
	json_int_t prompt = token_count(usage, "prompt_tokens", 0);
	json_int_t completion = token_count(usage, "completion_tokens", 0);

	chat->prompt_tokens += prompt;
	chat->completion_tokens += completion;
	chat->total_tokens += token_count(usage, "total_tokens", prompt + completion);
}

static int read_choice(const json_t *choice, struct buf *text, bool *cut_off, struct error *err)
{
	const json_t *message = json_object_get(choice, "message"), *content = json_object_get(message, "content");
	const char *finish = json_get_text(choice, "finish_reason", NULL);
	const char *refusal = json_get_text(message, "refusal", "");

	if (*refusal)
		return error_fail(err, "the model refused: %s", refusal);
	if (text_equal(finish, "content_filter"))
		return error_fail(err, "the endpoint's content filter withheld the reply");
	json_get_bytes(message, "content", text);
	/* Some servers give the content as a list of parts. */
	for (size_t i = 0; i < json_array_size(content); i++)
		if (text_equal(json_get_text(json_array_get(content, i), "type", NULL), "text"))
			json_get_bytes(json_array_get(content, i), "text", text);
	*cut_off = text_equal(finish, "length");
	return 0;
}

int chat_complete(struct chat *chat, json_t *messages, struct buf *text, bool *cut_off, struct error *err)
{
	json_auto_t *answer = NULL;
	int r = exchange(chat, messages, &answer, err);

	if (r == 0) {
		count_tokens(chat, json_object_get(answer, "usage"));
		r = read_choice(json_array_get(json_object_get(answer, "choices"), 0), text, cut_off, err);
	}
	if (r < 0)
		secret_redact_error(err);
	return r;
}

void chat_close(struct chat *chat)
{
	http_session_free(&chat->session);
}
