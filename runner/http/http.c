#include "http/http.h"

#include <pthread.h>

#include "base/clock.h"
#include "base/dynlib.h"
#include "base/text.h"
#include "config.h"
#include "http/curl_functions.h"

#define CONNECT_TIMEOUT_MS 15000L
#define MOST_HEADERS 1000

#define SLOT(function) DYNLIB_SLOT(function);
#define SYMBOL(function) DYNLIB_SYMBOL(curl, function),

static struct {
	CURL_FUNCTIONS(SLOT)
} curl;

static struct error load_error;

struct http_session {
	CURLM *multi; /* made on first use; it holds the open connections */
};

struct transfer {
	const struct http_request *request;
	struct http_response *response;
	CURL *easy;
	struct curl_slist *headers;
	struct error *err;
	bool stopped; /* by a callback of ours, which filled `err` */
	char detail[CURL_ERROR_SIZE];
};

static void load_curl(void)
{
	static const char *const sonames[] = { "libcurl.so.4", "libcurl-gnutls.so.4", NULL };
	static const struct dynlib_symbol symbols[] = { CURL_FUNCTIONS(SYMBOL){ 0 } };

	if (dynlib_load(sonames, symbols, &load_error) == 0 && curl.curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
		error_record(&load_error, 0, "cannot start libcurl");
}

static size_t take_header(char *bytes, size_t size, size_t count, void *context)
{
	struct transfer *transfer = context;
	struct strv *headers = &transfer->response->headers;
	size_t length = count;

	while (length && strchr(" \t\r\n", bytes[length - 1]))
		length--;
	if (length >= 5 && memcmp(bytes, "HTTP/", 5) == 0)
		strv_free(headers); /* those were of an interim reply, or a proxy's */
	else if (length && headers->count < MOST_HEADERS)
		strv_add_owned(headers, xstrndup(bytes, length));
	return count;
}

static int status_of(const struct transfer *transfer)
{
	long status = 0;

	curl.curl_easy_getinfo(transfer->easy, CURLINFO_RESPONSE_CODE, &status);
	return (int)status;
}

static size_t take_body(char *bytes, size_t size, size_t count, void *context)
{
	struct transfer *transfer = context;
	const struct http_request *request = transfer->request;
	struct buf *body = &transfer->response->body;
	int r = 0;

	if (request->receive && status_of(transfer) / 100 == 2)
		r = request->receive(request->context, bytes, count, transfer->err);
	else if (count > request->most - body->length)
		r = error_set(transfer->err, EFBIG, "the reply is longer than %zu bytes", request->most);
	else
		buf_append(body, bytes, count);
	transfer->stopped = r < 0;
	return r < 0 ? 0 : count;
}

static int add_header(struct transfer *transfer, const char *header)
{
	/* It would begin a header of its own. The value may be a key, so only the name is shown. */
	if (strpbrk(header, "\r\n"))
		return error_fail(transfer->err, "the value for the header %.*s holds a line break",
				  (int)strcspn(header, ":\r\n"), header);

	struct curl_slist *longer = curl.curl_slist_append(transfer->headers, header);
	if (!longer)
		return error_set(transfer->err, ENOMEM, "cannot make a request");
	transfer->headers = longer;
	return 0;
}

static int prepare(struct transfer *transfer)
{
	const struct http_request *request = transfer->request;
	const char *authorities = getenv("CURL_CA_BUNDLE") ?: getenv("SSL_CERT_FILE");

	if (!text_starts_with(request->url, "http://") && !text_starts_with(request->url, "https://"))
		return error_fail(transfer->err, "the address must begin with http:// or https://");
	for (char *const *header = request->headers; header && *header; header++)
		if (add_header(transfer, *header) < 0)
			return error_result(transfer->err);
	/* Otherwise libcurl waits for a "100 Continue" before a large body. */
	if (add_header(transfer, "Expect:") < 0)
		return error_result(transfer->err);

#define SET(option, value) curl.curl_easy_setopt(transfer->easy, CURLOPT_##option, (value))
	SET(URL, request->url);
	SET(CUSTOMREQUEST, request->method);
	SET(HTTPHEADER, transfer->headers);
	SET(USERAGENT, "sandproof/" SANDPROOF_VERSION);
	/* libcurl's own timeouts would use signals, which are not safe among threads. */
	SET(NOSIGNAL, 1L);
	SET(TCP_KEEPALIVE, 1L);
	SET(TIMEOUT_MS, (long)(request->timeout_s * 1e3) + 1);
	SET(CONNECTTIMEOUT_MS, CONNECT_TIMEOUT_MS);
	SET(FRESH_CONNECT, (long)request->once);
	SET(ERRORBUFFER, transfer->detail);
	SET(HEADERFUNCTION, take_header);
	SET(HEADERDATA, transfer);
	SET(WRITEFUNCTION, take_body);
	SET(WRITEDATA, transfer);
	if (request->body) {
		SET(POSTFIELDSIZE_LARGE, (curl_off_t)request->body_length);
		SET(POSTFIELDS, request->body);
	}
	if (url_is_loopback(request->url))
		SET(PROXY, "");
	if (authorities && *authorities)
		SET(CAINFO, authorities);
#undef SET
	return 0;
}

/* The code tells the caller whether the request may have arrived, and so whether it is safe to repeat. */
static int explain(struct transfer *transfer, CURLcode code)
{
	struct error *err = transfer->err;

	if (transfer->stopped)
		return error_result(err);
	error_record(err, 0, "%s", transfer->detail[0] ? transfer->detail : curl.curl_easy_strerror(code));
	if (code == CURLE_OPERATION_TIMEDOUT)
		err->code = ETIMEDOUT;
	else if (code != CURLE_URL_MALFORMAT && code != CURLE_PEER_FAILED_VERIFICATION)
		err->code = transfer->response->sent ? EIO : ECONNREFUSED;
	return error_result(err);
}

/* Drives the transfer until it ends, which gives its code, or is cancelled. */
static int drive(struct transfer *transfer, CURLM *multi, CURLcode *code)
{
	struct curl_waitfd cancel = { .fd = transfer->request->cancel_fd, .events = CURL_WAIT_POLLIN };
	double give_up_ms = 0;
	int running, left;

	if (http_pause(0, cancel.fd, transfer->err) < 0)
		return error_result(transfer->err);
	while (curl.curl_multi_perform(multi, &running) == CURLM_OK) {
		const CURLMsg *done = curl.curl_multi_info_read(multi, &left);

		if (done) {
			*code = done->data.result;
			return 0;
		}
		if (curl.curl_multi_poll(multi, &cancel, cancel.fd >= 0 && give_up_ms == 0, 200, NULL) != CURLM_OK)
			break;
		if (http_pause(0, cancel.fd, transfer->err) == 0)
			continue;
		if (give_up_ms == 0)
			give_up_ms = clock_ms() + transfer->request->grace_s * 1e3;
		if (clock_ms() >= give_up_ms)
			return error_result(transfer->err);
	}
	return error_set(transfer->err, EIO, "libcurl failed");
}

static int exchange(struct transfer *transfer, CURLM *multi)
{
	CURLcode code = CURLE_OK;
	long request_size = 0;

	if (prepare(transfer) < 0)
		return error_result(transfer->err);
	if (curl.curl_multi_add_handle(multi, transfer->easy) != CURLM_OK)
		return error_set(transfer->err, ENOMEM, "cannot make a request");

	int r = drive(transfer, multi, &code);
	curl.curl_easy_getinfo(transfer->easy, CURLINFO_REQUEST_SIZE, &request_size);
	transfer->response->sent = request_size > 0;
	transfer->response->status = status_of(transfer);
	curl.curl_multi_remove_handle(multi, transfer->easy);
	return r < 0 || code == CURLE_OK ? r : explain(transfer, code);
}

int http_send(const struct http_request *request, struct http_response *response, struct error *err)
{
	static pthread_once_t loaded = PTHREAD_ONCE_INIT;
	AUTO_SESSION struct http_session *own = request->session ? NULL : http_session_new();
	struct http_session *session = request->session ?: own;
	struct transfer transfer = { .request = request, .response = response, .err = err };

	http_response_free(response);
	pthread_once(&loaded, load_curl);
	if (load_error.code) {
		*err = load_error;
		return error_result(err);
	}
	if (!session->multi)
		session->multi = curl.curl_multi_init();
	transfer.easy = session->multi ? curl.curl_easy_init() : NULL;
	if (!transfer.easy)
		return error_set(err, ENOMEM, "cannot make a request");

	int r = exchange(&transfer, session->multi);
	curl.curl_easy_cleanup(transfer.easy);
	curl.curl_slist_free_all(transfer.headers);
	return r;
}

void http_response_free(struct http_response *response)
{
	strv_free(&response->headers);
	buf_free(&response->body);
	*response = (struct http_response){ 0 };
}

struct http_session *http_session_new(void)
{
	return xcalloc(1, sizeof(struct http_session));
}

void http_session_free(struct http_session **session)
{
	if (*session && (*session)->multi)
		curl.curl_multi_cleanup((*session)->multi);
	free(TAKE(*session));
}
