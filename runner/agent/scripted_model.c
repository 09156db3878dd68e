#include "agent/scripted_model.h"

#include <ctype.h>
#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/encoding.h"
#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "base/units.h"
#include "http/http.h"
#include "sandbox/proxy/rewrite.h"

#define KEY_PREFIX "sk-scripted-"
#define KEY_PLACEHOLDER "{key}"
#define COMPLETIONS "/v1/chat/completions"
#define LARGEST_REQUEST (32 * MIB)
#define PATIENCE_MS 10000
#define BYTES_PER_TOKEN 4

static const struct field reply_fields[] = {
	{ "content", FIELD_TEXT, "what the model says; " KEY_PLACEHOLDER " anywhere in a reply becomes the key" },
	{ "json", FIELD_ANY, "the same, as a value to be written in JSON" },
	{ "refusal", FIELD_TEXT, "why the model refuses" },
	{ "finish_reason", FIELD_TEXT, "stop, unless given" },
	{ "prompt_tokens", FIELD_INT, "one for every four bytes, unless given" },
	{ "completion_tokens", FIELD_INT, "likewise" },
	{ "status", FIELD_INT, "of HTTP: 200, unless given" },
	{ "error", FIELD_ANY, "the member of that name in the body of an error" },
	{ "body", FIELD_TEXT, "the whole body, instead of all the above" },
	{ "headers", FIELD_DICT, "more headers", .item = &field_text },
	{ "delay", FIELD_DURATION, "before the reply" },
	{ "hang_up", FIELD_BOOL, "close the connection instead of replying" },
	{ 0 },
};

static const struct field request_fields[] = {
	{ "status", FIELD_INT, "with which it was answered" },
	{ "headers", FIELD_DICT, "by name in lower case, without authorization", .item = &field_text },
	{ "body", FIELD_ANY },
	{ "text", FIELD_TEXT, "the contents of all its messages" },
	{ "last", FIELD_TEXT, "those of the last one" },
	{ 0 },
};

const struct field scripted_reply_field = { "", FIELD_MAP, .fields = reply_fields };
const struct field scripted_request_field = { "", FIELD_MAP, .fields = request_fields };

struct scripted_model {
	const json_t *replies;
	size_t next;
	json_t *requests;
	char url[64], key[sizeof KEY_PREFIX + 24];
	int listener, stop_fd;
	pthread_t thread;
	bool running;
};

static bool receive_more(const struct scripted_model *model, int connection, struct rewrite *request)
{
	struct pollfd events[] = { { connection, POLLIN }, { model->stop_fd, POLLIN } };
	char chunk[16384];
	ssize_t got = poll(events, COUNT_OF(events), PATIENCE_MS) > 0 && events[0].revents
			      ? read(connection, chunk, sizeof chunk)
			      : 0;

	return got > 0 && rewrite_feed(request, chunk, (size_t)got) >= 0 && request->body.length < LARGEST_REQUEST;
}

static json_t *describe_headers(const struct rewrite *request)
{
	json_t *headers = json_pack("{so}", "host", json_from_text(buf_text(&request->host)));
	AUTO_STRV struct strv lines = { 0 };

	strv_split(&lines, buf_text(&request->fields), "\r\n");
	for (size_t i = 0; i < lines.count; i++) {
		char *value = lines.items[i], *name = strsep(&value, ":");

		for (char *letter = name; *letter; letter++)
			*letter = (char)tolower((unsigned char)*letter);
		json_set_text(headers, name, value + 1);
	}
	return headers;
}

static void describe_messages(json_t *record, const json_t *messages)
{
	AUTO_BUF struct buf text = { 0 };
	const char *last = "";

	for (size_t i = 0; i < json_array_size(messages); i++) {
		last = json_get_text(json_array_get(messages, i), "content", "");
		buf_printf(&text, "%s\n", last);
	}
	json_set_text(record, "text", buf_text(&text));
	json_set_text(record, "last", last);
}

/* Returns the request's record, or NULL if it was malformed or never came whole. The proxy's parser reads it. */
static json_t *receive_request(const struct scripted_model *model, int connection, bool *for_completions)
{
	AUTO_REWRITE struct rewrite request;

	rewrite_begin(&request, HTTP_REQUEST);
	while (!request.has_head)
		if (!receive_more(model, connection, &request))
			return NULL;
	*for_completions = request.parser.method == HTTP_POST && text_equal(request.start.data, COMPLETIONS);

	json_t *headers = describe_headers(&request);
	json_auto_t *record = json_pack("{so}", "headers", headers);
	if (json_object_get(headers, "expect"))
		dprintf(connection, "HTTP/1.1 100 Continue\r\n\r\n");
	while (!request.complete)
		if (!receive_more(model, connection, &request))
			return NULL;
	json_object_set_new(record, "body",
			    json_load_message(buf_text(&request.body), request.body.length) ?: json_null());
	describe_messages(record, json_object_get(json_object_get(record, "body"), "messages"));
	return TAKE(record);
}

static json_t *complaint(int status, const char *message)
{
	return json_pack("{si s{ss ss sn sn}}", "status", status, "error", "message", message, "type",
			 "invalid_request_error", "param", "code");
}

/* A request that a real endpoint would refuse uses up no reply of the script. */
static json_t *choose_reply(struct scripted_model *model, const json_t *record, bool for_completions)
{
	const json_t *body = json_object_get(record, "body");
	AUTO_FREE char *expected = xasprintf("Bearer %s", model->key);

	if (!for_completions)
		return complaint(404, "unknown method or path");
	if (!text_equal(json_get_text(json_object_get(record, "headers"), "authorization", NULL), expected))
		return complaint(401, "incorrect API key");
	if (!json_get_text(body, "model", NULL) || json_array_size(json_object_get(body, "messages")) == 0)
		return complaint(400, "the body must be JSON, with a model and messages");
	return json_deep_copy(json_array_get(model->replies, model->next++))
		       ?: complaint(400, "the script has no more replies");
}

static json_t *completion(const json_t *reply, const json_t *record)
{
	bool speaks = json_object_get(reply, "content") || json_object_get(reply, "json");
	AUTO_BUF struct buf content = { 0 };

	json_get_bytes(reply, "content", &content);
	if (json_object_get(reply, "json"))
		json_append(&content, json_object_get(reply, "json"), false);

	json_int_t heard = (json_int_t)json_string_length(json_object_get(record, "text"));
	json_int_t prompt = json_get_int(reply, "prompt_tokens", heard / BYTES_PER_TOKEN);
	json_int_t said = json_get_int(reply, "completion_tokens", (json_int_t)content.length / BYTES_PER_TOKEN);
	return json_pack("{ss ss sI sO s[{si s{ss so sO?} sn ss}] s{sI sI sI}}", "id", "chatcmpl-scripted", "object",
			 "chat.completion", "created", (json_int_t)time(NULL), "model",
			 json_object_get(json_object_get(record, "body"), "model"), "choices", "index", 0, "message",
			 "role", "assistant", "content",
			 speaks ? json_from_bytes(buf_text(&content), content.length) : json_null(), "refusal",
			 json_object_get(reply, "refusal"), "logprobs", "finish_reason",
			 json_get_text(reply, "finish_reason", "stop"), "usage", "prompt_tokens", prompt,
			 "completion_tokens", said, "total_tokens", prompt + said);
}

static void write_body(const struct scripted_model *model, const json_t *reply, const json_t *record, struct buf *out)
{
	json_t *error = json_object_get(reply, "error");
	json_auto_t *value = error ? json_pack("{sO}", "error", error) : completion(reply, record);
	AUTO_BUF struct buf plain = { 0 };

	if (json_object_get(reply, "body"))
		json_get_bytes(reply, "body", &plain);
	else
		json_append(&plain, value, false);

	AUTO_FREE char *with_key = text_replace(buf_text(&plain), KEY_PLACEHOLDER, model->key);
	buf_puts(out, with_key);
}

static void serve_connection(struct scripted_model *model, int connection)
{
	bool for_completions = false;
	json_t *record = receive_request(model, connection, &for_completions), *value;
	AUTO_BUF struct buf body = { 0 }, response = { 0 };
	struct error stopped;
	const char *name;

	if (!record)
		return;

	json_auto_t *reply = choose_reply(model, record, for_completions);
	json_int_t status = json_get_int(reply, "status", 200);
	/* The record goes into results.json, which should hold nothing that looks like a key. */
	json_object_del(json_object_get(record, "headers"), "authorization");
	json_object_set_new(record, "status", json_integer(status));
	json_array_append_new(model->requests, record);
	write_body(model, reply, record, &body);
	buf_printf(&response,
		   "HTTP/1.1 %lld Scripted\r\nContent-Type: application/json\r\nContent-Length: %zu\r\n"
		   "Connection: close\r\nx-request-id: req-%zu\r\n",
		   status, body.length, json_array_size(model->requests));
	json_object_foreach (json_object_get(reply, "headers"), name, value)
		buf_printf(&response, "%s: %s\r\n", name, json_string_value(value));
	buf_printf(&response, "\r\n%s", buf_text(&body));
	if (http_pause(json_get_number(reply, "delay", 0), model->stop_fd, &stopped) == 0 &&
	    !json_get_bool(reply, "hang_up", false))
		fd_write_all(connection, response.data, response.length);
}

/* One connection at a time, so that the replies go out in the order of the script. */
static void *serve(void *argument)
{
	struct scripted_model *model = argument;
	struct pollfd events[] = { { model->listener, POLLIN }, { model->stop_fd, POLLIN } };

	while (poll(events, COUNT_OF(events), -1) < 0 || !events[1].revents) {
		AUTO_CLOSE int connection = accept4(model->listener, NULL, NULL, SOCK_CLOEXEC);

		if (connection >= 0)
			serve_connection(model, connection);
	}
	return NULL;
}

int scripted_model_start(const json_t *replies, struct scripted_model **started, struct error *err)
{
	AUTO_SCRIPTED_MODEL struct scripted_model *model = xmalloc(sizeof *model);
	struct sockaddr_in address = { .sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	socklen_t size = sizeof address;

	*model = (struct scripted_model){ .replies = replies,
					  .requests = json_array(),
					  .key = KEY_PREFIX,
					  .listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0),
					  .stop_fd = eventfd(0, EFD_CLOEXEC) };
	if (model->listener < 0 || model->stop_fd < 0 || bind(model->listener, (struct sockaddr *)&address, size) < 0 ||
	    listen(model->listener, SOMAXCONN) < 0 ||
	    getsockname(model->listener, (struct sockaddr *)&address, &size) < 0)
		return error_set(err, errno, "cannot listen on loopback for the scripted model");
	snprintf(model->url, sizeof model->url, "http://127.0.0.1:%u/v1", ntohs(address.sin_port));
	/* Any process can connect to loopback. Only our own command is told the key. */
	if (random_hex(model->key + strlen(KEY_PREFIX), sizeof model->key - strlen(KEY_PREFIX), err) < 0)
		return error_result(err);

	int cause = pthread_create(&model->thread, NULL, serve, model);
	if (cause)
		return error_set(err, cause, "cannot start the scripted model");
	model->running = true;
	*started = TAKE(model);
	return 0;
}

const char *scripted_model_url(const struct scripted_model *model)
{
	return model->url;
}

const char *scripted_model_key(const struct scripted_model *model)
{
	return model->key;
}

static void stop(struct scripted_model *model)
{
	if (!TAKE_VALUE(model->running, false))
		return;
	eventfd_write(model->stop_fd, 1);
	pthread_join(model->thread, NULL);
}

json_t *scripted_model_finish(struct scripted_model *model)
{
	stop(model);
	return json_copy(model->requests);
}

void scripted_model_free(struct scripted_model **model)
{
	if (!*model)
		return;
	stop(*model);
	fd_close(&(*model)->listener);
	fd_close(&(*model)->stop_fd);
	json_decref((*model)->requests);
	free(TAKE(*model));
}
