#include "target/cloud/rest.h"

#include <stdio.h>

#include "base/json.h"
#include "base/text.h"

#define RETRIES 3
#define DELETE_RETRIES 5
#define FIRST_WAIT_S 0.1
#define LONGEST_BACKOFF_S 10
#define LONGEST_WAIT_S 60
#define EXCERPT 300
#define MOST_PAGES 10000
#define BOUNDARY "form-boundary-%s"

static int send_once(struct remote *remote, const struct rest_call *call, struct http_response *response,
		     struct error *err)
{
	AUTO_STRV struct strv headers = { 0 };
	AUTO_BUF struct buf json = { 0 };
	const struct buf *body = call->json ? &json : call->body;
	struct http_request request = { HTTP_REQUEST_INIT, .method = call->method, .url = call->url };

	strv_extend(&headers, strv_array(call->headers));
	if (call->json)
		json_append(&json, call->json, false);
	if (body) {
		strv_addf(&headers, "Content-Type: %s", call->content_type ?: "application/json");
		request.body = buf_text(body);
		request.body_length = body->length;
	}
	request.headers = strv_array(&headers);
	request.timeout_s = call->timeout_s > 0 ? call->timeout_s : remote->account->patience_s;
	request.most = call->most ?: request.most;
	request.cancel_fd = remote->cancel_fd;
	/* Even when it is cancelled, a create waits a little for its answer: the id is needed to delete the sandbox. */
	request.grace_s = call->repeat == REPEAT_CREATE ? CREATE_GRACE_S : 0;
	request.session = remote->session;
	/* On a connection that it has used before, libcurl may send a request again by itself. */
	request.once = call->repeat == REPEAT_CREATE || call->repeat == REPEAT_NEVER;
	request.receive = call->receive;
	request.context = call->context;
	return http_send(&request, response, err);
}

static int describe_refusal(const struct remote *remote, const struct http_response *response, struct error *err)
{
	json_auto_t *reply = json_load_message(buf_text(&response->body), response->body.length);
	AUTO_BUF struct buf said = { 0 };
	bool about_key = response->status == 401 || response->status == 403;

	buf_puts(&said, json_get_text(reply, "message", buf_text(&response->body)));
	secret_redact(&said); /* before it is cut, which could leave half a secret */
	return error_fail(err, "HTTP %d%s%.*s%s%s%s", response->status, said.length ? ": " : "", EXCERPT,
			  buf_text(&said), about_key ? " (check " : "", about_key ? remote->account->source : "",
			  about_key ? ")" : "");
}

/* `r` is what http_send returned. */
static bool may_repeat(const struct rest_call *call, const struct http_response *response, int r)
{
	const char *advice = http_header(response, "Should-Retry");
	bool harmless = call->repeat == REPEAT_FREELY || call->repeat == REPEAT_DELETE;
	int status = response->status;

	if (r < 0)
		return r == -ECONNREFUSED || (harmless && r == -EIO);
	if (advice && call->repeat != REPEAT_NEVER)
		return text_equal(advice, "true");
	if (call->repeat == REPEAT_DELETE && (status == 409 || status >= 500))
		return true;
	return status == 429 || (call->repeat != REPEAT_NEVER && status >= 502 && status <= 504);
}

/*
 * How a request may be repeated depends on what a second one would do. A second create could leave a sandbox on the
 * bill, and a second run would run the program twice. A delete is tried hardest, since giving up costs money.
 */
static int send_with_retries(struct remote *remote, const struct rest_call *call, struct http_response *response,
			     struct error *err)
{
	for (unsigned retry = 0;; retry++) {
		int r = send_once(remote, call, response, err);
		/* A create that was sent and not plainly refused may have made a sandbox, whose id we never heard. */
		bool doubtful = call->repeat == REPEAT_CREATE && response->sent && response->status / 100 != 4;
		struct error ignored;

		if (r == 0 &&
		    (response->status / 100 == 2 || (call->repeat == REPEAT_DELETE && response->status == 404)))
			return 0;
		remote->doubtful |= doubtful;
		if (r == 0)
			describe_refusal(remote, response, err);
		if (!may_repeat(call, response, r))
			return error_result(err);
		if (retry == (call->repeat == REPEAT_DELETE ? DELETE_RETRIES : RETRIES))
			return error_wrap(err, "after %u attempts", retry + 1);

		double wait = http_retry_after(response);
		if (wait > LONGEST_WAIT_S)
			return error_wrap(err, "the service asks for a wait of %.0f s", wait);
		if (http_pause(wait >= 0 ? wait : http_backoff(retry, FIRST_WAIT_S, LONGEST_BACKOFF_S),
			       remote->cancel_fd, err) < 0)
			return error_result(err);

		/* Asking again is safe only once a search by our label has shown that the first request made nothing.
		 */
		int found = doubtful ? remote_sweep(remote, &ignored) : 0;
		if (found != 0) {
			remote->doubtful = found < 0;
			return error_result(err);
		}
		remote->retries++;
	}
}

int rest_send(struct remote *remote, const struct rest_call *call, struct http_response *response, struct error *err)
{
	return send_with_retries(remote, call, response, err) < 0 ? error_wrap(err, "cannot %s", call->what) : 0;
}

int rest_json(struct remote *remote, const struct rest_call *call, struct http_response *response, json_t **reply,
	      struct error *err)
{
	AUTO_RESPONSE struct http_response own = { 0 };

	response = response ?: &own;
	if (rest_send(remote, call, response, err) < 0)
		return error_result(err);
	*reply = json_load_message(buf_text(&response->body), response->body.length);
	if (*reply)
		return 0;
	remote->doubtful |= call->repeat == REPEAT_CREATE;
	return error_fail(err, "cannot %s: the reply is not JSON", call->what);
}

char *rest_url(const char *base, const char *path, const char *id)
{
	struct buf url = { 0 };

	buf_puts(&url, base);
	while (text_ends_with(buf_text(&url), "/"))
		buf_truncate(&url, url.length - 1);
	buf_puts(&url, path);
	url_append_encoded(&url, id);
	return buf_take(&url);
}

void form_add(struct form *form, const struct remote *remote, const char *name, const char *file_name,
	      const char *bytes, size_t length)
{
	buf_printf(&form->body, "--" BOUNDARY "\r\nContent-Disposition: form-data; name=\"%s\"", remote->run, name);
	if (file_name)
		buf_printf(&form->body, "; filename=\"%s\"\r\nContent-Type: application/octet-stream", file_name);
	buf_puts(&form->body, "\r\n\r\n");
	buf_append(&form->body, bytes, length);
	buf_puts(&form->body, "\r\n");
}

void form_end(struct form *form, const struct remote *remote)
{
	buf_printf(&form->body, "--" BOUNDARY "--\r\n", remote->run);
	snprintf(form->content_type, sizeof form->content_type, "multipart/form-data; boundary=" BOUNDARY, remote->run);
}

/* A faulty service may send the same cursor for ever. */
int rest_list(struct remote *remote, rest_pager *read_page, const char *label, const char *value, json_t *found,
	      struct error *err)
{
	AUTO_BUF struct buf cursor = { 0 };
	AUTO_STRV struct strv seen = { 0 };

	do {
		if (strv_contains(&seen, buf_text(&cursor)) || seen.count == MOST_PAGES)
			return error_fail(err, "cannot list sandboxes: the pages never end");
		strv_add(&seen, buf_text(&cursor));
		if (read_page(remote, label, value, &cursor, found, err) < 0)
			return error_result(err);
	} while (cursor.length);
	return 0;
}

void rest_add_found(json_t *found, const char *id, const char *state, const char *created)
{
	if (*id)
		json_array_append_new(found, json_pack("{ss ss? ss?}", "id", id, "state", state, "created", created));
}
