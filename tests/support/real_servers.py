"""What real servers send when things go wrong, in the shapes that their users have reported."""

from scripted_server import Raw, completion, failure

LM_STUDIO_WRONG_URL = Raw({"error": "Unexpected endpoint or method. (POST /chat/completions)"})
OPENROUTER_UNKNOWN_MODEL = Raw({"error": {"message": "org/typo is not a valid model ID", "code": 400}}, 400)
GEMINI_BAD_KEY = Raw(
    [{"error": {"code": 400, "message": "API key not valid.", "status": "INVALID_ARGUMENT"}}], 400
)
ANTHROPIC_OVERLOADED = Raw(
    {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}, 529
)
OPENAI_RESPONSES_ONLY = failure(404, "This model is only supported in v1/responses.", param="model")
OPENAI_CUT_OFF = failure(
    400,
    "Could not finish the message because max_tokens or model output limit was reached.",
    type="invalid_request_error",
)
CUT_OFFS = {
    "a 400": OPENAI_CUT_OFF,
    "empty content": completion("", "length"),
    "no message": Raw({"choices": [{"finish_reason": "length"}]}),
    "reasoning apart": completion(None, "length", reasoning_content="Let me see"),
    "reasoning in the text": completion("<think>Let me see", "length"),
    "reasoning with no tag": completion(
        "Okay, what am I asked for? Let me think about it. "
        + "Hmm, wait, I should check that again. " * 20
        + "So",
        "length",
    ),
}


def gemini_rate_limit(delay, quota="GenerateRequestsPerMinutePerProjectPerModel"):
    details = [{"violations": [{"quotaId": quota}]}, {"retryDelay": delay}]
    error = {"code": 429, "message": "You exceeded your current quota.", "details": details}
    return Raw([{"error": error}], 429)
