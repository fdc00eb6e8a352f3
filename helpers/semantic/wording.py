"""What counts as the same wording, in the same context."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from langchain_core.messages import MessageLikeRepresentation, ToolMessage, convert_to_messages

from helpers.language import _
from helpers.language.spelling import normalise

LONGEST_QUESTION = 10_000
TextOrMessages = str | Sequence[MessageLikeRepresentation]

# Normalising would turn 2⁴ into 24 and aB1 into ab1, so these pieces are left as they are.
_AS_TYPED = re.compile(
    r"""(?x)(
      [²³¹¼-¾ʰ-ʸᴬ-ᶿ⁰-ₜ℀-↉①-⓿]+
    | (?<![!-~]) (?=[!-~]*[/@]) [!-~]+                                # addresses and paths
    | (?<![A-Za-z\d_'’]) (?=[A-Za-z]*[\d_] | [A-Za-z]+[A-Z] | [B-HJ-Z](?![a-z]))
      [A-Za-z\d_]++ (?!['’][tT])                                      # aB1, myVar, US, -R
    | (?<=[A-Za-z][ ]) A (?=[ ][a-z])                                 # "in A block"
    | (?:(?<=code[ ]) | (?<=password[ ]) | (?<=name[ ]) | (?<=코드[ ])) [A-Z][a-z]+
    )"""
)
_WIDE = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_FACTORIAL = re.compile(r"(?:[\d)]|\b[b-z]) ?!+")


@lru_cache(maxsize=4096)
def plain(question: str) -> str:
    """One spelling for width, spacing, final punctuation, and the case of ordinary words."""
    if len(question) > LONGEST_QUESTION:
        message = _("The question has {length:,} characters; the limit is {limit:,}.")
        raise ValueError(message.format(length=len(question), limit=LONGEST_QUESTION))
    text = question
    if not text.isascii():
        text = "".join(c for c in text.translate(_WIDE) if unicodedata.category(c) != "Cf")
    if text.isupper() and re.search("[A-Z] [A-Z]", text):  # shouted, so capitals mark nothing
        text = re.sub(r"\b[A-Z]+\b", lambda word: word[0].lower(), text)
    parts = enumerate(_AS_TYPED.split(text))
    # The bars keep the spaces at a piece's ends.
    text = "".join(part if n % 2 else normalise(f"|{part}|")[1:-1] for n, part in parts).strip()
    end = max([len(text.rstrip("?.! ")), *(found.end() for found in _FACTORIAL.finditer(text))])
    if not end:
        raise ValueError(_("The question is empty."))
    return text[:end]


def digest(scope: str, text: str) -> str:
    """Derived from the text, so a key means the same in every process and after any eviction."""
    name = f"{len(scope)}:{scope}{text}"
    return hashlib.sha256(name.encode(errors="surrogatepass")).hexdigest()[:32]


def in_context(messages: Sequence[MessageLikeRepresentation], scope: str) -> tuple[str, str]:
    """The user's last message, and a scope that only the same conversation shares.

    No wording proves that a question stands alone: "How much is shipping?" may follow "I live in
    Canada". So every other message counts, without the ids that differ from run to run.
    """
    turns = convert_to_messages(messages)
    asked = next((turn for turn in reversed(turns) if turn.type == "human"), None)
    if asked is None:
        raise ValueError(_("The messages hold no question from the user."))
    context: list[tuple[object, ...]] = []
    unanswered: list[str] = []  # the ids of tool calls
    for turn in turns:
        tool_calls = getattr(turn, "tool_calls", ())
        calls = [(call["name"], call["args"]) for call in tool_calls]
        files = [b for b in turn.content_blocks if b["type"] not in ("text", "tool_call")]
        context.append((turn.type, turn.name, "" if turn is asked else turn.text, calls, files))
        unanswered += [call["id"] for call in tool_calls]
        if isinstance(turn, ToolMessage) and turn.tool_call_id in unanswered:
            del unanswered[place := unanswered.index(turn.tool_call_id)]
            if place or turn.status == "error":  # else it is the result of the next call in line
                context.append((place, turn.status))
    if context == [("human", None, "", [], [])]:
        return str(asked.text), scope
    return str(asked.text), "\0" + digest(scope, json.dumps(context, sort_keys=True, default=str))
