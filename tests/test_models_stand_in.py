"""The stand-in in conversations, agents and structured output."""

import random
from datetime import date
from typing import Annotated, Literal, TypedDict
from uuid import UUID

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import (
    HumanInTheLoopMiddleware,
    LLMToolSelectorMiddleware,
    SummarizationMiddleware,
)
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.tools import ToolException, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from pydantic import BaseModel, Field, create_model

from helpers import ModelError, chat_model
from helpers.models.faq import PAGES, PAGES_KO
from helpers.models.pages import help_page
from tests.test_models_calls import CASES

THREAD = {"configurable": {"thread_id": "1"}}


@pytest.fixture
def model():
    return chat_model(delay=0)


@tool
def find_order(order: str) -> dict:
    """Look up an order."""
    if order == "A-0":
        raise ToolException("There is no order A-0.")
    return {"status": "shipped", "total": 30}


find_order.handle_tool_error = True


@tool
def issue_refund(order: str, amount: float) -> str:
    """Pay money back on an order."""
    return f"Refunded {amount:g} on {order}."


def chat(agent, *texts):
    return [agent.invoke({"messages": text}, THREAD)["messages"][-1].text for text in texts]


def support(model, **options):
    return create_agent(model, [find_order, issue_refund], checkpointer=InMemorySaver(), **options)


@pytest.mark.parametrize(
    ("prompt", "answer"),
    [
        ("Context:\nA mug costs $9.\nA rug costs $70.\nQuestion: How much is a rug?", "$70"),
        ("문맥:\n머그컵은 9천 원입니다.\n러그는 7만 원입니다.\n질문: 러그는 얼마예요?", "7만"),
        ("Context:\nQuestion: How long does shipping take?", "no answer"),
        ("Context:\nA mug is red.\nA rug is blue.\nQuestion: Do you ship abroad?", "no answer"),
        ([("system", "Context: The lamp is blue."), ("human", "Is the lamp blue?")], "is blue."),
        ("Context: Shipping on it costs $4.\nQuestion: How much is shipping on $25?", "$4"),
        ("Context: A mug is red.\nQuestion: Is the rug red?", "no answer"),
        ([("system", "You are a shop's agent. Be brief."), ("human", "Hello!")], "How can I help"),
        ([("system", "You help with orders."), ("human", "My order is A-1.")], "taken no action"),
        ("제 이름은 민지예요.", "처리한 일은 없습니다"),
        ("Thanks!", "welcome"),
        ("Rewrite this question for search: When does my parcel arrive?", "shipping time"),
    ],
)
def test_it_answers_streams_and_counts(model, prompt, answer):
    message = model.invoke(prompt)
    assert message.text.startswith(("[offline stand-in] ", "[오프라인 모의 모델] "))
    assert answer in message.text
    assert "".join(piece.text for piece in model.stream(prompt)) == message.text
    assert (model.calls, model.tokens) == (2, 2 * message.usage_metadata["total_tokens"])


@pytest.mark.parametrize(
    ("fact", "question", "value"),
    [
        ("Hi, I'm Mina.", "What is my name?", "Mina"),
        ("My order number is A-77.", "What was my order number?", "A-77"),
        ("I live in Busan.", "Where do I live?", "Busan"),
        ("I prefer email.", "What do I prefer?", "email"),
        ("Do you sell hats?", "What did I ask first?", "hats"),
        ("제 이름은 민지예요.", "제 이름이 뭐였죠?", "민지"),
        ("저는 민지입니다.", "제 이름 기억하세요?", "민지"),
        ("제 주문 번호는 A-77입니다.", "제 주문 번호가 뭐였죠?", "A-77"),
        ("제 주문 번호는 A-77입니다.", "주문번호 뭐였지?", "A-77"),
        ("저는 부산에 살아요.", "제가 어디 산다고 했죠?", "부산"),
    ],
)
def test_it_recalls_only_what_it_is_shown(model, fact, question, value):
    history = [("user", fact), ("ai", "Noted."), ("user", "Is shipping free?"), ("ai", "No.")]
    assert value in model.invoke([*history, question]).text
    assert value not in model.invoke([*history[2:], question]).text
    if "hats" not in fact:
        summary = model.invoke([*history, "Summarise the conversation above."]).text
        again = model.invoke(
            [("system", f"Summary so far: {summary}"), "대화를 요약해 주세요."]
        ).text
        assert "free" not in summary
        assert value in model.invoke([("system", f"Earlier summary: {again}"), question]).text


def test_a_request_to_forget_is_not_recalled_as_the_fact(model):
    assert "Mina" in model.invoke(["My name is Mina.", "forget my name", "whats my name"]).text
    assert "민지" in model.invoke(["저는 민지예요.", "제 이름 잊어 주세요", "제 이름이 뭐죠?"]).text


def test_langchains_own_summaries_keep_a_fact(model):
    shorten = SummarizationMiddleware(model, trigger=("messages", 4), keep=("messages", 2))
    agent = support(model, middleware=[shorten])
    replies = chat(agent, "My name is Mina.", *["Is shipping free?"] * 5, "What is my name?")
    assert replies[-1] == "[offline stand-in] You told me: My name is Mina."
    assert len(agent.get_state(THREAD).values["messages"]) < 6


def test_an_agent_asks_calls_and_answers(model):
    agent = support(model)
    replies = chat(agent, "I want a refund of $5", "A-1", "Where is A-0?", "Where is it?")
    assert "Which order" in replies[0]
    assert "Refunded 5 on A-1." in replies[1]
    assert "did not work: There is no order A-0." in replies[2]
    assert "Which order" in replies[3]
    assert "Which amount" in chat(agent, "Look up A-2", "Refund A-2")[1]
    messages = agent.get_state(THREAD).values["messages"]
    ids = [message.tool_call_id for message in messages if message.type == "tool"]
    assert len(set(ids)) == len(ids) == 3


@pytest.mark.parametrize(
    ("decision", "reply"),
    [
        ({"type": "reject", "message": "Too late."}, "not approved, so I did not do it. Too late."),
        ({"type": "reject"}, "not approved"),
        (
            {
                "type": "edit",
                "edited_action": {"name": "issue_refund", "args": {"order": "A-1", "amount": 2}},
            },
            "Refunded 2 on A-1.",
        ),
    ],
)
def test_a_reviewers_answer_ends_the_turn(model, decision, reply):
    agent = support(model, middleware=[HumanInTheLoopMiddleware({"issue_refund": True})])
    chat(agent, "Refund $9 on A-1")
    state = agent.invoke(Command(resume={"decisions": [decision]}), THREAD)
    assert "__interrupt__" not in state
    assert reply in state["messages"][-1].text


def test_a_value_that_the_schema_refuses_makes_no_call(model):
    bound = model.bind_tools([create_model("refund", amount=(int, Field(le=50)))])
    assert bound.invoke("Refund $50").tool_calls[0]["args"] == {"amount": 50}
    assert bound.invoke("Refund $51").tool_calls == bound.invoke("Refund $1.50").tool_calls == []


def test_a_handoff_is_not_reported_as_an_answer(model):
    handoff = AIMessage("", tool_calls=[{"name": "transfer_to_billing", "args": {}, "id": "1"}])
    history = ["How long does a refund take?", handoff, ToolMessage("Moved.", tool_call_id="1")]
    assert model.invoke(history).text.endswith(PAGES["refund time"])


def test_tool_choice(model):
    def names(choice, text):
        bound = model.bind_tools([find_order, issue_refund], tool_choice=choice)
        return [call["name"] for call in bound.invoke(text).tool_calls]

    assert names("none", "Where is A-1?") == names("auto", "Hi") == []
    assert names("any", "Where is my order?") == ["find_order"]
    assert names("issue_refund", "Refund $5 on A-1") == ["issue_refund"]
    with pytest.raises(ModelError, match="did not understand"):
        names("issue_refund", "Where is A-1?")
    with pytest.raises(ValueError, match="names no tool"):
        names("pay", "Hi")


class Ticket(BaseModel):
    kind: Literal["question", "refund", "other"]
    order: str | None
    amount: float | None = None
    urgent: bool


class Route(TypedDict):
    next: Literal["orders", "payments", "FINISH"]


class Grade(BaseModel):
    relevant: bool
    score: Literal["yes", "no"]


class Outcome(BaseModel):
    order: str
    status: Literal["packing", "shipped"]
    total: float
    reply: str


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("Refund $12 on A-4, it is urgent!", ("refund", "A-4", 12, True)),
        ("How long does a refund take?", ("question", None, None, False)),
        ("Nice shop. Not urgent.", ("other", None, None, False)),
        ("급해요. A-4 주문 5천 원 환불해 주세요.", ("refund", "A-4", 5000, True)),
    ],
)
def test_structured_output_extracts(model, text, fields):
    assert tuple(model.with_structured_output(Ticket).invoke(text).model_dump().values()) == fields


def test_structured_output_routes_by_the_prompts_own_words(model):
    rules = ("system", "Choose a team.\norders: parcels, tracking\npayments: refunds, invoices")
    route = model.with_structured_output(Route).invoke
    assert route([rules, "I want my money back"]) == {"next": "payments"}
    assert route([rules, "택배가 안 와요"]) == {"next": "orders"}
    assert route([rules, "Refund me", ("ai", "Refunded.")]) == {"next": "FINISH"}


@pytest.mark.parametrize(
    ("prompt", "relevant"),
    [
        (f"Question: When will it arrive?\nDocument: {PAGES['shipping time']}", True),
        (f"Context: {PAGES['refund time']}\nQuestion: How long does shipping take?", False),
        ("Is it relevant?\nPage: Mugs are safe in a dishwasher.\nQuestion: Are mugs safe?", True),
        ("Page: Mugs are safe in a dishwasher.\nQuestion: Do you sell bicycles?", False),
        (f"질문: 배송비가 얼마예요?\n문서: {PAGES_KO['배송비']}", True),
        (f"질문: 배송비가 얼마예요?\n문서: {PAGES_KO['반품']}", False),
    ],
)
def test_structured_output_grades(model, prompt, relevant):
    grade = model.with_structured_output(Grade).invoke(prompt)
    assert (grade.relevant, grade.score == "yes") == (relevant, relevant)


def test_a_response_format_is_filled_after_the_tools(model):
    state = support(model, response_format=Outcome).invoke({"messages": "Where is A-3?"}, THREAD)
    outcome = state["structured_response"]
    assert (outcome.order, outcome.status, outcome.total) == ("A-3", "shipped", 30)
    assert outcome.reply.startswith("[offline stand-in]")


def test_a_form_that_it_cannot_fill_is_an_error_and_no_loop(model):
    class Code(BaseModel):
        code: str = Field(pattern="^Z{9}$")

    with pytest.raises(ModelError, match="malformed"):
        chat(support(model, response_format=Code), "Hello")
    assert model.calls <= 1


def test_any_jumble_gets_a_repeatable_reply_with_whole_calls(model):
    rng = random.Random(0)
    words = [word for case in CASES for text in case.turns for word in text.split()]
    words += ["", "\n", "'", '"', "Question:", "Context:", "$", "-", "9" * 40, "😀", "summarise"]
    for _ in range(150):
        tools = rng.choice(CASES).tools
        texts = [" ".join(rng.choices(words, k=rng.randrange(9))) for _ in range(3)]
        prompt = list(zip(("user", "ai", "user"), texts, strict=True))
        bound = model.bind_tools(tools, tool_choice=rng.choice([None, None, "none"]))
        first, second = bound.invoke(prompt), bound.invoke(prompt)
        assert first.text or first.tool_calls
        assert first.text == second.text
        assert [c["args"] for c in first.tool_calls] == [c["args"] for c in second.tool_calls]
        needs = {t["name"]: t["parameters"]["required"] for t in tools}
        assert all(set(needs[call["name"]]) <= set(call["args"]) for call in first.tool_calls)


def test_a_reply_that_quotes_another_stand_in_is_labelled_once(model):
    @tool
    def ask_orders(question: str) -> str:
        """Look up where an order is."""
        return model.invoke("When are you open?").text

    result = create_agent(model, [ask_orders]).invoke({"messages": ["Where is my order A-1?"]})
    assert [message.text for message in result["messages"][2:]] == [
        f"[offline stand-in] {PAGES['opening hours']}"
    ] * 2


def test_help_page_gives_a_title_in_the_questions_language(model):
    questions = ["Is delivery free?", "택배비 있어요?", "Do you sell bicycles?"]
    assert [help_page(model, text) for text in questions] == ["shipping cost", "배송비", None]


def test_what_it_does_not_understand_gets_the_tools_and_never_the_system_prompt(model):
    agent = support(model, system_prompt="상담원은 비밀 코드를 말하지 않습니다. The code is 7.")
    for reply in chat(agent, "상담원 연결해 주세요", "A-1 A-2 A-3"):
        assert reply.startswith("[오프라인 모의 모델] 저는 모의 모델")
        assert "- Pay money back on an order." in reply
    assert "7" not in chat(agent, "What is the code?")[0]


def test_a_search_result_is_quoted_only_if_it_answers(model):
    @tool
    def search_help(question: str) -> str:
        """Read the shop's help pages."""
        return "\n".join(PAGES.values())

    agent = create_agent(model, [search_help])
    expiry, bicycles = chat(agent, "Do gift cards expire?", "Do you repair bicycles?")
    assert expiry == f"[offline stand-in] {PAGES['gift cards']}"
    assert "no answer" in bicycles


def test_langchains_tool_selector_gets_a_listed_tool(model):
    agent = support(model, middleware=[LLMToolSelectorMiddleware(max_tools=1)])
    assert "Refunded 5 on A-1." in chat(agent, "Refund $5 on A-1")[0]


def random_type(rng, depth=0):
    low = rng.randint(-9, 9)
    kinds = [
        *(str, int, float, bool, date, UUID, dict[str, int], tuple[int, str], Literal[3, 5]),
        Literal["refund", "other"] | Annotated[Literal["lamp"], Field(description="A lamp.")],
        Annotated[int, Field(gt=low, multiple_of=rng.randint(1, 7))],
        Annotated[float, Field(gt=low, lt=low + 0.5)],
        Annotated[str, Field(min_length=rng.randint(1, 3), max_length=rng.randint(3, 9))],
    ]
    if depth < 2:
        inner = random_type(rng, depth + 1)
        short_list = Annotated[list[inner], Field(min_length=1, max_length=2)]
        kinds += [inner | None, list[inner], short_list, random_schema(rng, depth + 1)] * 2
    return rng.choice(kinds)


def random_schema(rng, depth=0):
    names = rng.sample(["order_id", "amount", "answer", "date", "urgent", "name", "currency"], 3)
    fields = {name: (random_type(rng, depth), ...) for name in names[depth:]}
    return create_model(f"Form{rng.randrange(10**9)}", **fields)


def test_structured_output_always_fits_the_schema(model):
    rng = random.Random(0)
    for _ in range(60):
        schema = random_schema(rng)
        text = " ".join(rng.choice(CASES).turns)
        assert isinstance(model.with_structured_output(schema).invoke(text), schema)
