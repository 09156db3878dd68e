#include "target/cloud/e2b_stream.h"

#include <arpa/inet.h>

#include "base/encoding.h"
#include "base/json.h"
#include "base/text.h"
#include "base/units.h"

#define FRAME_HEAD 5 /* a byte of flags, and the length in four, big-endian */
#define FRAME_LAST 2 /* the flag of the frame that ends the stream, and may hold an error */
#define LARGEST_FRAME (16 * MIB)

static int take_event(struct e2b_stream *stream, const json_t *event, struct error *err)
{
	static const char *const names[] = { [1] = "stdout", [2] = "stderr" };
	const json_t *end = json_object_get(event, "end");

	for (int fd = 1; fd <= 2; fd++) {
		const char *text = json_get_text(json_object_get(event, "data"), names[fd], "");
		AUTO_BUF struct buf bytes = { 0 };

		if (!base64_decode(&bytes, text, strlen(text)))
			return error_fail(err, "the output is not base64");
		transcript_add(stream->transcript, fd, buf_text(&bytes), bytes.length);
	}
	if (end) {
		/* Protobuf's JSON leaves out zero and false. */
		stream->ending.exit_code =
			json_get_bool(end, "exited", false) ? (int)json_get_int(end, "exitCode", 0) : -1;
		stream->ended = true;
	}
	return 0;
}

static int take_frame(struct e2b_stream *stream, size_t length, struct error *err)
{
	json_auto_t *frame = json_load_message(stream->pending.data + FRAME_HEAD, length);
	const json_t *failure = json_object_get(frame, "error");

	if (!frame)
		return error_fail(err, "a frame of the reply is not JSON");
	if (!(stream->pending.data[0] & FRAME_LAST))
		return take_event(stream, json_object_get(frame, "event"), err);
	if (!json_is_object(failure))
		return 0;
	if (!text_equal(json_get_text(failure, "code", ""), "deadline_exceeded"))
		return error_fail(err, "%s: %s", json_get_text(failure, "code", "error"),
				  json_get_text(failure, "message", ""));
	stream->ending.timed_out = stream->ended = true;
	return 0;
}

int e2b_stream_take(void *context, const char *bytes, size_t length, struct error *err)
{
	struct e2b_stream *stream = context;
	uint32_t size;

	buf_append(&stream->pending, bytes, length);
	while (stream->pending.length >= FRAME_HEAD) {
		memcpy(&size, stream->pending.data + 1, sizeof size);
		size = ntohl(size);
		if (size > LARGEST_FRAME)
			return error_fail(err, "the reply is not a Connect stream");
		if (stream->pending.length < FRAME_HEAD + size)
			break;
		if (take_frame(stream, size, err) < 0)
			return error_result(err);
		buf_consume(&stream->pending, FRAME_HEAD + size);
	}
	return 0;
}

void e2b_stream_request(struct buf *frame, const char *command)
{
	json_auto_t *request = json_pack("{s{ss s[sss]} sb}", "process", "cmd", "/bin/bash", "args", "-l", "-c",
					 command, "stdin", false);

	buf_append(frame, "\0\0\0\0", FRAME_HEAD);
	json_append(frame, request, false);

	uint32_t size = htonl((uint32_t)(frame->length - FRAME_HEAD));
	memcpy(frame->data + 1, &size, sizeof size);
}
