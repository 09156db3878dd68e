#include "sandbox/proxy/rewrite.h"

#include <ctype.h>
#include <inttypes.h>
#include <strings.h>

#include "base/text.h"

#define HTTP_PORT 80
#define SKIP_BODY 1
#define CODING "transfer-encoding"

/* These are about the connection, which is ours. */
static const char *const hop_fields[] = {
	"connection", "keep-alive", "proxy-connection", "proxy-authorization", "proxy-authenticate", "upgrade", NULL,
};

/* In a request these name a host or say where it ends, so we write our own or none. */
static const char *const routing_fields[] = {
	"host", "forwarded", "x-forwarded-host", "content-length", "transfer-encoding", "te", "trailer", NULL,
};

static bool is_among(const char *name, const char *const *names)
{
	while (*names && strcasecmp(name, *names) != 0)
		names++;
	return *names;
}

static bool is_token(const struct buf *text)
{
	for (size_t i = 0; i < text->length; i++)
		if (!text->data[i] ||
		    !(isalnum((unsigned char)text->data[i]) || strchr("!#$%&'*+-.^_`|~", text->data[i])))
			return false;
	return text->length > 0;
}

static bool is_one_line(const struct buf *text)
{
	return strcspn(buf_text(text), "\r\n") == text->length;
}

static bool is_request(const struct rewrite *message)
{
	return message->parser.type == HTTP_REQUEST;
}

static int end_field(struct rewrite *message)
{
	AUTO_BUF struct buf name = TAKE_VALUE(message->name, (struct buf){ 0 }),
			    value = TAKE_VALUE(message->value, (struct buf){ 0 });

	message->in_value = false;
	if (!is_token(&name) || !is_one_line(&value))
		return -1;
	/* Any other coding would reach the server without its label. The parser also takes a longer name for this one.
	 */
	if (is_request(message) && strncasecmp(name.data, CODING, strlen(CODING)) == 0 &&
	    (name.length != strlen(CODING) || strcasecmp(buf_text(&value), "chunked") != 0))
		return -1;
	if (strcasecmp(name.data, "host") == 0 && message->host.length == 0)
		buf_puts(&message->host, buf_text(&value));
	if (!is_among(name.data, hop_fields) && !(is_request(message) && is_among(name.data, routing_fields)))
		buf_printf(&message->fields, "%s: %s\r\n", name.data, buf_text(&value));
	return 0;
}

static int on_start(http_parser *parser, const char *bytes, size_t length)
{
	buf_append(&((struct rewrite *)parser->data)->start, bytes, length);
	return 0;
}

/* Fields that follow a chunked body are dropped. */
static int on_name(http_parser *parser, const char *bytes, size_t length)
{
	struct rewrite *message = parser->data;

	if (message->in_value && end_field(message) < 0)
		return -1;
	if (!message->has_head)
		buf_append(&message->name, bytes, length);
	return 0;
}

static int on_value(http_parser *parser, const char *bytes, size_t length)
{
	struct rewrite *message = parser->data;

	message->in_value = !message->has_head;
	if (message->in_value)
		buf_append(&message->value, bytes, length);
	return 0;
}

static bool is_chunked(const struct rewrite *message)
{
	return message->parser.flags & F_CHUNKED;
}

static int on_head(http_parser *parser)
{
	struct rewrite *message = parser->data;

	if ((message->name.length > 0 && end_field(message) < 0) || !is_one_line(&message->start) ||
	    parser->http_major != 1)
		return -1;
	message->has_head = true;
	if (!is_request(message) || parser->method == HTTP_CONNECT)
		return SKIP_BODY;
	if (is_chunked(message))
		buf_puts(&message->fields, "Transfer-Encoding: chunked\r\n");
	else if (parser->flags & F_CONTENTLENGTH)
		buf_printf(&message->fields, "Content-Length: %" PRIu64 "\r\n", parser->content_length);
	return 0;
}

static int on_body(http_parser *parser, const char *bytes, size_t length)
{
	struct rewrite *message = parser->data;
	const bool is_chunk = is_chunked(message) && length > 0; /* an empty one would end the body */

	if (is_chunk)
		buf_printf(&message->body, "%zx\r\n", length);
	buf_append(&message->body, bytes, length);
	if (is_chunk)
		buf_puts(&message->body, "\r\n");
	return 0;
}

static int on_end(http_parser *parser)
{
	struct rewrite *message = parser->data;

	if (is_chunked(message) && !(parser->flags & F_SKIPBODY))
		buf_puts(&message->body, "0\r\n\r\n");
	message->complete = true;
	http_parser_pause(parser, 1);
	return 0;
}

void rewrite_begin(struct rewrite *message, enum http_parser_type type)
{
	*message = (struct rewrite){ 0 };
	http_parser_init(&message->parser, type);
	message->parser.data = message;
}

ssize_t rewrite_feed(struct rewrite *message, const char *bytes, size_t length)
{
	static const http_parser_settings settings = {
		.on_url = on_start,
		.on_status = on_start,
		.on_header_field = on_name,
		.on_header_value = on_value,
		.on_headers_complete = on_head,
		.on_body = on_body,
		.on_message_complete = on_end,
	};

	if (message->complete || length == 0)
		return 0;

	size_t taken = http_parser_execute(&message->parser, &settings, bytes, length);
	if (!message->has_head)
		message->head_length += taken;
	if (message->head_length > LONGEST_HEAD || (!message->complete && message->parser.http_errno != HPE_OK))
		return -1;
	return (ssize_t)taken;
}

void rewrite_free(struct rewrite *message)
{
	buf_free(&message->start);
	buf_free(&message->name);
	buf_free(&message->value);
	buf_free(&message->fields);
	buf_free(&message->host);
	buf_free(&message->body);
}

/* Also finds the path and query, which may be empty. */
static enum request_kind read_target(const struct rewrite *request, struct destination *destination, const char **path)
{
	const bool is_tunnel = request->parser.method == HTTP_CONNECT;
	const char *target = buf_text(&request->start);
	struct http_parser_url url;

	*destination = (struct destination){ 0 };
	*path = "";
	http_parser_url_init(&url);
	/* Another proxy would answer TRACE with the request that we sent it, and so with the caller's password. */
	if (request->parser.method == HTTP_TRACE || request->start.length > UINT16_MAX ||
	    (!is_tunnel && strncasecmp(target, "http://", strlen("http://")) != 0) ||
	    http_parser_parse_url(target, request->start.length, is_tunnel, &url) != 0)
		return REQUEST_UNSUPPORTED;

	const char *host = target + url.field_data[UF_HOST].off;
	*path = host + strcspn(host, "/?#");
	destination->port = url.field_set & 1U << UF_PORT ? url.port : HTTP_PORT;
	if (!destination_set_host(destination, host, url.field_data[UF_HOST].len) || destination->port == 0)
		return REQUEST_ODD_HOST;
	return is_tunnel ? REQUEST_TUNNEL : REQUEST_PLAIN;
}

enum request_kind rewrite_destination(const struct rewrite *request, struct destination *destination)
{
	return read_target(request, destination, &(const char *){ NULL });
}

void rewrite_request_head(const struct rewrite *request, const char *for_proxy, defence_set without, struct buf *out)
{
	struct destination destination;
	const char *path;

	read_target(request, &destination, &path);

	/* One address often serves many names, so the program's own Host field could lead to any of them. */
	AUTO_FREE char *authority = destination_authority(&destination, HTTP_PORT);
	const char *host = defence_on(without, DEFENCE_HOST_HEADER) ? authority : request->host.data ?: authority;

	buf_printf(out, "%s %s%s%s", http_method_str(request->parser.method), for_proxy ? "http://" : "",
		   for_proxy ? authority : "", *path == '/' ? "" : "/");
	for (; *path && *path != '#'; path++) {
		/* The parser lets a tab or a form feed through, which some servers take for the end of the target. */
		if (isgraph((unsigned char)*path))
			buf_putc(out, *path);
		else
			buf_printf(out, "%%%02X", (unsigned char)*path);
	}
	buf_printf(out, " HTTP/1.%d\r\nHost: %s\r\n%s%sConnection: close\r\n\r\n",
		   request->parser.http_minor > 0 || is_chunked(request), host, buf_text(&request->fields),
		   for_proxy ?: "");
}

bool rewrite_is_interim(const struct rewrite *response)
{
	return response->parser.status_code / 100 == 1;
}

void rewrite_response_head(const struct rewrite *response, struct buf *out)
{
	buf_printf(out, "HTTP/1.%d %03d %s\r\n%s%s\r\n", response->parser.http_minor > 0, response->parser.status_code,
		   buf_text(&response->start), buf_text(&response->fields),
		   rewrite_is_interim(response) ? "" : "Connection: close\r\n");
}
