"""More invented tools, model-written after the task matcher was settled. Never tune on them."""

from benchmarks.quirky_tools import Tool

SET_ASIDE = [
    Tool(
        "convert_currency",
        "How much is {n} dollars in yen?|Change {n} pounds into euros|What does {n} krona come to in our money?|"
        "Give me today's rate for the Swiss franc|I'm off to Mexico, what will {n} euros get me in pesos?",
        '{"amount": {n}, "to": "EUR"}',
        '{"amount": {n}, "to": "euro"}',
        "Error: unsupported currency euro",
    ),
    Tool(
        "reserve_table",
        "Get us a table for four on the {d}th|Book dinner at the Thai place with {who}|We'd like to eat out on "
        "Saturday at eight|Reserve somewhere for {who}'s birthday lunch|Can the bistro fit in six of us tonight?",
        '{"guests": 4, "time": "19:30"}',
        '{"guests": 4, "time": "7:30 PM"}',
        "ValueError: time must be in HH:MM format",
    ),
    Tool(
        "renew_library_loan",
        "Extend the loan on my library book|I need two more weeks with the atlas I borrowed|Renew everything that "
        "is due on the {d}th|{who}'s novel is overdue at the library, keep it longer|Push back my books' return date",
        '{"loan": "K-{n}"}',
        '{"loan": "{who}"}',
        "Loan {who} does not exist.",
        first="list_loans",
    ),
    Tool(
        "water_garden",
        "Water the tomatoes|Run the sprinklers on the lawn for a while|The flower beds look parched|Start the "
        "irrigation in the greenhouse|Give the hedge a soak before it gets hot",
        '{"zone": 2, "minutes": 30}',
        '{"zone": 2, "minutes": 90}',
        '{"error": "minutes must be at most 30"}',
    ),
    Tool(
        "reset_password",
        "{who} is locked out of the account|Reset the login for {who}|{who} forgot the password again|Give the new "
        "intern fresh credentials|I can't sign in to the payroll site",
        '{"account": "{who}"}',
        '{"account": "{who}"}',
        "PermissionError: identity has not been verified",
        first="verify_identity",
    ),
    Tool(
        "print_document",
        "Print the contract|I need ten paper copies of the handout|Send the slides to the office printer|Run off "
        "{who}'s boarding pass|Can I have the report on paper, double-sided?",
        '{"file": "doc{n}.pdf", "paper": "A4"}',
        '{"file": "doc{n}.pdf"}',
        "Error: missing required field paper",
    ),
    Tool(
        "order_taxi",
        "Get me a cab to the airport|I need a ride home at {d}:00|Send a car to pick up {who}|Call a taxi to the "
        "station|Arrange for {who} to be driven to the hotel",
        '{"pickup": "Dock {d}", "size": "standard"}',
        '{"pickup": "Dock {d}", "size": "normal"}',
        '{"status": "error", "message": "size must be one of standard, large"}',
    ),
    Tool(
        "log_workout",
        "I ran {d} km this morning, log it|Record today's swim|Add an hour of cycling to my training diary|Note "
        "that I did {d} push-ups|Save yesterday's gym session",
        '{"sport": "run", "seconds": 1800}',
        '{"sport": "run", "seconds": "1800"}',
        "TypeError: seconds must be an integer",
    ),
    Tool(
        "set_alarm",
        "Wake me at six|Set a timer for {d} minutes|I have to be up early on the {d}th|Ring at noon|Alarm for 7:15",
        '{"at": "06:00"}',
    ),
    Tool(
        "find_showtimes",
        "What's on at the cinema?|When does the new thriller start?|Any films for {who}'s kids on Sunday?|Is there "
        "a late screening?|Find a matinee near me",
        '{"place": "Oslo"}',
    ),
    Tool(
        "add_to_shopping_list",
        "We're out of milk|Put eggs on the list|Add coffee to the groceries|{who} needs new batteries|Buy rice",
        '{"item": "milk"}',
    ),
]
