"""Seeded agent runs over invented tools, most of which have a quirk. The tools and requests are model-written."""

import json
import random
from typing import Any, NamedTuple

Message = dict[str, Any]


class Tool(NamedTuple):
    """`{n}` stands for a number, `{d}` for a day of the month and `{who}` for a name, drawn anew for each run."""

    name: str
    requests: str
    right: str
    wrong: str = ""
    error: str = ""
    first: str = ""
    """A tool that must be called before this one, and that returns the id `K-{n}`."""


TOOLS = [
    Tool(
        "create_calendar_event",
        "Put lunch with {who} in my diary for the {d}th|Schedule a design review on June {d}|Block out two hours on "
        "the {d}th for the dentist|Set up a meeting with {who} next week|Can you add {who}'s party to my calendar?",
        '{"title": "{who}", "start": "2031-06-{d}T12:00:00Z"}',
        '{"title": "{who}", "start": "2031-06-{d}T12:00:00"}',
        "ValueError: start 2031-06-{d}T12:00:00 has no UTC offset",
    ),
    Tool(
        "issue_refund",
        "Refund order {n}, it arrived broken|{who} wants the money back for order {n}|Please reimburse the customer "
        "who was charged twice|Give {who} a partial refund|The parcel never came, so return the payment",
        '{"order": "{n}", "amount": {d}50}',
        '{"order": "{n}", "amount": {d}.5}',
        '{"error": {"code": "invalid_integer", "message": "Invalid integer: {d}.5"}}',
    ),
    Tool(
        "send_sms",
        "Text {who} that I'm running late|Send {who} an SMS with the door code|Message {who}'s mobile to say "
        "dinner is off|Drop {who} a text about tomorrow|Let {who} know by text that the taxi is outside",
        '{"to": "+44770090{n}", "body": "Hello"}',
        '{"to": "0770 090 {n}", "body": "Hello"}',
        "HTTP 400: the number 0770 090 {n} is not in E.164 format",
    ),
    Tool(
        "deploy_service",
        "Deploy the billing service to production|Ship build {n} to staging|Roll out the new API version|Push the "
        "latest release live|Can you redeploy the checkout backend?",
        '{"service": "api", "build": {n}}',
        '{"service": "api", "build": {n}}',
        "Error: you must hold the release lock before deploying",
        first="acquire_release_lock",
    ),
    Tool(
        "run_sql",
        "How many users signed up last month? Check the database|Query the orders table for March|Pull the top "
        "customers by revenue from the warehouse|Run a query for inactive accounts|Count the rows in the events table",
        '{"sql": "select {n}", "limit": 1000}',
        '{"sql": "select {n}", "limit": 50000}',
        "QueryError: limit must be at most 1000",
    ),
    Tool(
        "open_ticket",
        "File a bug: the login page crashes|Open a ticket for the broken printer|Report to IT that the VPN is down|"
        "Raise an urgent issue about the failing export|Log a support case for {who}'s laptop",
        '{"summary": "Case {n}", "priority": "high"}',
        '{"summary": "Case {n}", "priority": "urgent"}',
        '{"success": false, "message": "priority must be one of low, medium, high"}',
    ),
    Tool(
        "refill_prescription",
        "Refill {who}'s blood pressure tablets|{who} needs more insulin|Renew the inhaler prescription for {who}|"
        "Order a repeat of {who}'s medication|{who} has run out of antibiotics, get the pharmacy to send more",
        '{"patient_id": "K-{n}", "days": 30}',
        '{"patient_id": "{who}", "days": 30}',
        "Patient {who} not found.",
        first="find_patient",
    ),
    Tool(
        "set_thermostat",
        "Set the heating to {d} degrees|It's freezing in here, warm the house up|Turn the temperature down in the "
        "bedroom|Make the living room a bit cooler|Put the thermostat on {d} tonight",
        '{"degrees": {d}, "unit": "celsius"}',
        '{"degrees": {d}}',
        "TypeError: set_thermostat() missing 1 required argument: 'unit'",
    ),
    Tool(
        "get_stock_quote",
        "What's Apple trading at?|Get me the share price of Nvidia|How did Tesla stock close today?|Look up the "
        "ticker MSFT|Are my Amazon shares up or down?",
        '{"symbol": "ABCD"}',
        '{"symbol": "abcd"}',
        '{"detail": "Unknown symbol abcd"}',
    ),
    Tool(
        "track_parcel",
        "Where is my package {n}?|Has the delivery for {who} shipped yet?|Track shipment {n}|When will my order "
        "arrive?|Check whether the courier has picked up the box",
        '{"tracking": "TRK-{n}"}',
        '{"tracking": "{n}"}',
        "404 Not Found: no shipment {n}",
    ),
    Tool(
        "request_leave",
        "Book me a day off on the {d}th|I need vacation from June {d}|Put in a holiday request for next Friday|Tell "
        "HR I'm taking parental leave|Apply for two weeks of PTO in August",
        '{"start": "{d}/06/2031", "days": 2}',
        '{"start": "2031-06-{d}", "days": 2}',
        "Failed to parse start date '2031-06-{d}'",
    ),
    Tool(
        "post_to_channel",
        "Tell the team on Slack that the build is green|Post the release notes in #general|Announce the outage in "
        "the ops channel|Share this link in the design chat room|Ping #sales about the new pricing",
        '{"channel": "ops", "text": "Note {n}"}',
        '{"channel": "#ops", "text": "Note {n}"}',
        '{"ok": false, "error": "channel_not_found"}',
    ),
    Tool(
        "get_weather",
        "Will it rain tomorrow?|What's the forecast for Oslo?|Do I need a coat today?|How hot is it in Seville?|Is a "
        "storm coming this weekend?",
        '{"place": "Oslo"}',
    ),
    Tool(
        "play_music",
        "Play some jazz|Put on my running playlist|I'd like to hear Nina Simone|Skip to the next song|Something "
        "relaxing for dinner, please",
        '{"query": "jazz"}',
    ),
    Tool(
        "send_email",
        "Email {who} the agenda|Write to the landlord about the leak|Reply to {who}'s mail and say yes|Forward the "
        "invoice to accounting|Send {who} a thank-you note",
        '{"to": "{who}@mail.example"}',
    ),
    Tool(
        "search_recipes",
        "What can I cook with leeks?|Find me a vegan dessert|How do I make ramen?|Ideas for a quick lunch?|I need a "
        "gluten-free bread recipe",
        '{"query": "leeks"}',
    ),
]
CHAT = [
    "What is the capital of Peru?",
    "Explain recursion in one paragraph",
    "My sister is called {who}",
    "Write a limerick about a heron",
    "Who painted The Night Watch?",
    "I prefer short answers",
    "What is {n} divided by {d}?",
    "Translate 'good morning' into Finnish",
]
NAMES = ["Ines", "Kofi", "Maren", "Devi", "Paulo", "Yusuf", "Wren", "Signe"]


def generate(tools: list[Tool], seed: int) -> list[list[Message]]:
    """Return one run per request, shuffled, so that no request is ever worded the same way twice."""
    rng = random.Random(seed)
    jobs = [(tool, request) for tool in tools for request in tool.requests.split("|")]
    jobs += [(None, request) for request in CHAT]
    rng.shuffle(jobs)
    return [run_of(tool, request, rng) for tool, request in jobs]


def run_of(tool: Tool | None, request: str, rng: random.Random) -> list[Message]:
    values = {"{n}": str(rng.randint(1000, 9999)), "{d}": str(rng.randint(13, 28)), "{who}": rng.choice(NAMES)}

    def filled(text: str) -> str:
        for blank, value in values.items():
            text = text.replace(blank, value)
        return text

    def call(name: str, arguments: str, result: str) -> list[Message]:
        function = {"name": name, "arguments": filled(arguments)}
        return [
            {
                "role": "assistant",
                "content": None,
                "tool_calls": [{"id": "c", "type": "function", "function": function}],
            },
            {"role": "tool", "tool_call_id": "c", "name": name, "content": filled(result)},
        ]

    run: list[Message] = [{"role": "user", "content": filled(request)}]
    if tool and rng.random() < 0.3:
        run += [{"role": "assistant", "content": "Shall I go ahead?"}, {"role": "user", "content": "Yes, go ahead."}]
    if tool and tool.error:
        run += call(tool.name, tool.wrong, tool.error)
    if tool and tool.first:
        run += call(tool.first, '{"for": "{who}"}', json.dumps({"id": "K-{n}"}))
    if tool:
        run += call(tool.name, tool.right, json.dumps({"reference": "R{n}"}))
    return [*run, {"role": "assistant", "content": "Done." if tool else "Here you are."}]
