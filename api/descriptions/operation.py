"""The words in which routes are described, and the errors that they answer with."""

from .answer_values import NOTICE, titled
from .values import Schema, string

ERROR = titled("Error", "A refusal. Nothing that is refused is queued.", {"error": NOTICE})

# Each status's name among the document's responses, its meaning, and its codes.
REFUSALS = {
    400: (
        "BadRequest",
        "The body, the query or a header is wrong",
        "invalid_json bad_query bad_cursor bad_header bad_body not_supported",
    ),
    401: ("Unauthorized", "A token is needed, or this one is unknown", "unauthorized"),
    403: ("Forbidden", "The caller may not do this", "forbidden foreign_host foreign_origin"),
    404: ("NotFound", "There is no such thing", "not_found unknown_route unknown_monitor"),
    409: (
        "Conflict",
        "It cannot be done as things stand",
        "idempotency_conflict file_in_use job_running no_result_file",
    ),
    413: ("TooLarge", "The body or the answer is past a limit", "too_large"),
    416: ("BadRange", "The range lies outside the file", "bad_range"),
    422: (
        "Unprocessable",
        "The job is wrong or can never fit, or the result has no such form",
        "invalid_job unknown_key duplicate_key not_supported too_large incomplete_matrix "
        "shapes_differ",
    ),
    429: (
        "TooMany",
        "A limit is reached just now; see `Retry-After`",
        "queue_full queue_quota too_many_requests too_many_streams too_many_tokens",
    ),
    500: ("Fault", "A fault of the daemon or its files, which it also logs", ""),
    503: ("Unavailable", "Try again later; see `Retry-After`", "stopping out_of_memory"),
    507: ("NoRoom", "The disk, or the owner's share of it, is full", "disk_full disk_quota"),
}

# Any request can meet these.
COMMON_REFUSALS = (400, 401, 403, 429, 500, 503)

BYTES: Schema = {"type": "string", "format": "binary"}
TEXT: Schema = {"type": "string"}


def content(body: dict[str, Schema]) -> Schema:
    return {"content": {media: {"schema": schema} for media, schema in body.items()}}


def as_json(schema: Schema) -> dict[str, Schema]:
    return {"application/json": schema}


def answer(text: str, body: dict[str, Schema] | None = None, **headers: str) -> Schema:
    """`body` is by media type. In the name of a header, _ stands for a hyphen."""
    listed = {
        name.replace("_", "-"): {"description": meaning, "schema": TEXT}
        for name, meaning in headers.items()
    }
    parts = (content(body) if body else {}) | ({"headers": listed} if listed else {})
    return {"description": text} | parts


def refusal_responses() -> dict[str, Schema]:
    responses = {}
    for name, meaning, codes in REFUSALS.values():
        listed = ", ".join(f"`{code}`" for code in codes.split())
        responses[name] = answer(
            meaning + (f". Codes: {listed}." if codes else "."), as_json(ERROR)
        )
    return responses


def parameter(place: str, name: str, value: Schema) -> Schema:
    schema = {key: rule for key, rule in value.items() if key != "description"}
    named = {"name": name, "in": place, "description": value["description"]}
    return named | {"required": place == "path", "schema": schema}


def query(values: dict[str, Schema]) -> list[Schema]:
    return [parameter("query", name, value) for name, value in values.items()]


def header(name: str, text: str, **rules: int) -> Schema:
    return parameter("header", name, string(text, **rules))


def sent(body: dict[str, Schema], required: bool = True) -> Schema:
    return {"required": required} | content(body)


def operation(
    name: str,
    text: str,
    answers: dict[int, Schema],
    refusals: tuple[int, ...] = (),
    **more: object,
) -> Schema:
    """The first sentence of `text` is the summary."""
    summary, _, details = text.partition(". ")
    responses = answers | {
        status: {"$ref": f"#/components/responses/{REFUSALS[status][0]}"}
        for status in COMMON_REFUSALS + refusals
    }
    return {
        "operationId": name,
        "summary": summary.removesuffix("."),
        **({"description": details} if details else {}),
        **more,
        "responses": {str(status): responses[status] for status in sorted(responses)},
    }
