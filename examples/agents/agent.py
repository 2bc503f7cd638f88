"""An agent with no dependencies, for any server that speaks OpenAI's chat completions."""

import json
import os
import sys
from urllib.error import HTTPError
from urllib.request import Request, urlopen

TOOLBOOTH_URL = os.environ.get("TOOLBOOTH_URL", "http://127.0.0.1:8080")
OPENAI_URL = os.environ.get("OPENAI_BASE_URL", "https://api.openai.com/v1")
MODEL = os.environ.get("MODEL", "gpt-5")


def request(url: str, key: str, body: dict | None = None) -> dict:
    headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
    data = None if body is None else json.dumps(body).encode()
    try:
        with urlopen(Request(url, data, headers)) as response:
            return json.load(response)
    except HTTPError as error:
        sys.exit(f"{url} answered {error.code}: {error.read().decode()}")


def toolbooth(path: str, body: dict | None = None) -> dict:
    return request(TOOLBOOTH_URL + path, os.environ["TOOLBOOTH_KEY"], body)


def run_calls(tool_calls: list[dict]) -> list[dict]:
    """Gives one result for each call, however long a reviewer takes."""
    batch = toolbooth("/v1/batches?wait=30&until=pending_approval", {"format": "openai-chat", "calls": tool_calls})
    for call in batch["calls"]:
        if call["status"] == "pending_approval":
            print(f"{call['tool']} is waiting for approval: {call['id']}", file=sys.stderr)
    while batch["status"] == "open":
        batch = toolbooth(f"/v1/batches/{batch['id']}?wait=30")
    return batch["results"]


def answer(question: str) -> str:
    messages = [{"role": "user", "content": question}]
    while True:
        tools = toolbooth("/v1/catalog?format=openai-chat")["tools"]
        body = {"model": MODEL, "messages": messages, "tools": tools}
        completion = request(f"{OPENAI_URL}/chat/completions", os.environ["OPENAI_API_KEY"], body)
        message = completion["choices"][0]["message"]
        if not message.get("tool_calls"):
            return message["content"]
        messages += [message, *run_calls(message["tool_calls"])]


if __name__ == "__main__":
    print(answer(sys.argv[1]))
