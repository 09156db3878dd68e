/* Pictures go to a model as `image` content, which costs it far less than the same bytes as text. */
#include "agent/tool.h"
#include "base/encoding.h"
#include "base/json.h"
#include "base/text.h"
#include "base/units.h"

struct gallery {
	json_t *content;
	int64_t room;
	size_t left_out;
};

/* Returns the picture's size, or -1 if the entry holds none. One that is both drawn and collected is shown once. */
static int64_t show(struct gallery *gallery, const json_t *entry)
{
	json_t *encoded = json_object_get(entry, "content_base64");
	AUTO_BUF struct buf bytes = { 0 };

	base64_decode(&bytes, json_string_value(encoded) ?: "", json_string_length(encoded));

	const char *type = image_type(bytes.data, bytes.length);
	if (!type)
		return -1;
	for (size_t i = 0; i < json_array_size(gallery->content); i++)
		if (json_equal(json_object_get(json_array_get(gallery->content, i), "data"), encoded))
			return (int64_t)bytes.length;
	if ((int64_t)bytes.length > gallery->room) {
		gallery->left_out++;
	} else {
		gallery->room -= (int64_t)bytes.length;
		json_array_append_new(gallery->content,
				      json_pack("{ss sO ss}", "type", "image", "data", encoded, "mimeType", type));
	}
	return (int64_t)bytes.length;
}

void tool_take_images(json_t *result, const struct collect_caps *caps, json_t *content, json_t *notes)
{
	const json_t *images = json_object_get(result, "images"), *files = json_object_get(result, "files");
	const json_t *skipped = json_object_get(result, "files_skipped");
	struct gallery gallery = { content, caps->image_bytes, json_get_bool(result, "images_truncated", false) };
	int64_t room_as_file = caps->bytes;

	for (size_t i = 0; i < json_array_size(images); i++) {
		json_t *image = json_array_get(images, i);

		json_object_set_new(image, "size", json_integer(show(&gallery, image)));
		json_object_del(image, "content_base64");
	}
	for (size_t i = 0; i < json_array_size(files); i++) {
		json_t *file = json_array_get(files, i);
		int64_t size = show(&gallery, file);

		/* A program that is the client reads a small one from here, as it does any other file. */
		if (size > room_as_file)
			json_object_del(file, "content_base64");
		else if (size > 0)
			room_as_file -= size;
	}
	for (size_t i = 0; i < json_array_size(skipped); i++)
		gallery.left_out +=
			text_equal(json_get_text(json_array_get(skipped, i), "reason", NULL), COLLECT_BIG_IMAGE);
	if (gallery.left_out > 0)
		json_array_append_new(notes,
				      json_from_format("images: not all are shown, since a call may return %s of "
						       "them; draw fewer or smaller ones",
						       units_size(caps->image_bytes).text));
}

void tool_append_text(struct buf *out, const json_t *result)
{
	json_auto_t *shown = json_deep_copy(result);
	const json_t *files = json_object_get(shown, "files");

	for (size_t i = 0; i < json_array_size(files); i++) {
		AUTO_BUF struct buf bytes = { 0 };

		json_get_bytes(json_array_get(files, i), "content", &bytes);
		if (image_type(bytes.data, bytes.length))
			json_object_del(json_array_get(files, i), "content_base64");
	}
	json_append(out, shown, false);
}
