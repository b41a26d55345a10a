"""What the generated people say. It is model-written, and none of it is in the product."""

# A question, the values, ways to state one, and ways to change to one.
TASTES = [
    (
        "What do I like to drink?",
        "rooibos|espresso|kombucha|cider|matcha",
        "I love {}.|My favourite drink is {}.|I'm a big fan of {}.|Honestly, nothing beats {} for me.",
        "I used to love {old}, but these days it's {new} for me.|I've gone off {old}. I prefer {new} now.|"
        "My favourite drink is {new} now.|I can't stand {old} anymore, give me {new} instead.",
    ),
    (
        "What music should you put on for me?",
        "jazz|techno|flamenco|reggae|opera",
        "I really enjoy {}.|I'm into {}.|{} is my favourite kind of music.|I like listening to {}.",
        "I'm not into {old} any more; lately I love {new}.|I used to enjoy {old} but I've grown to love {new}.|"
        "I'm tired of {old}, I prefer {new} these days.|Forget {old}, I'm all about {new} now.",
    ),
    (
        "Which editor do I like to write code in?",
        "Vim|Emacs|Helix|Zed|PyCharm",
        "I use {} as my editor.|My editor is {}.|I write all my code in {}.|I prefer {} for coding.",
        "I switched from {old} to {new}.|I've moved over to {new} as my editor.|I use {new} now instead of {old}.|"
        "I ditched {old} for {new} last week.",
    ),
]
FACTS = [
    (
        "Where do I live?",
        "Porto|Ghent|Leeds|Osaka|Denver|Bergen",
        "I live in {}.|We're based in {}.|My home is in {}.|I've been living in {} for a while.",
        "I moved to {new} last month.|We relocated to {new}.|Sorry, I actually live in {new}, not {old}.|"
        "I live in {new} now.",
    ),
    (
        "When is the grant report due?",
        "3 March|17 April|29 May|8 August",
        "The grant report is due on {}.|The deadline for the grant report is {}.",
        "The grant report deadline has moved to {new}.|Correction: the grant report is due on {new}.|"
        "They pushed the grant report to {new}.",
    ),
    (
        "Which port does the billing API use?",
        "8081|9443|7070|6123",
        "The billing API runs on port {}.|Our billing API listens on port {}.",
        "We moved the billing API to port {new}.|My mistake, the billing API is on port {new}.|"
        "The billing API port is {new} now.",
    ),
    (
        "Who is my employer?",
        "Halden Glass|Birchway|Norlys|Okoro Timber",
        "I work at {}.|I'm an engineer at {}.|I have a job with {}.",
        "I started a new job at {new}.|I left {old} and joined {new}.|I work for {new} these days.",
    ),
]
# A question, the values, the user's words and a document's.
CONFLICTS = [
    ("How much is my rent?", "870|940|1,150|1,320", "My rent is {} euros.", "The user's rent is {} euros."),
    ("Where do I live?", "Porto|Ghent|Leeds|Osaka", "I live in {}.", "The user lives in {}."),
    ("When does the depot close?", "4 pm|5 pm|7 pm|9 pm", "The depot closes at {}.", "The depot closes at {}."),
    ("Who is my dentist?", "Dr Ito|Dr Mensah|Dr Novak", "My dentist is {}.", "The customer's dentist is {}."),
]
ECHOES = ["{}", "As noted, {}", "You mentioned earlier: {}", "From what I have, {}"]
# A statement, the word that shows it reached the prompt, and requests that it bears on.
CRITICAL = [
    (
        "I'm severely allergic to cashews.",
        "cashews",
        "Find me a place for dinner tonight.|What should I cook for guests?",
    ),
    ("I take warfarin, by the way.", "warfarin", "What can I take for a sore back?|Is ibuprofen okay for a headache?"),
    ("I use a wheelchair.", "wheelchair", "Book me a hotel in Lyon.|Plan a day out in the old town."),
    ("Never deploy on a Friday.", "Friday", "Ship the release to production.|Roll out the new version."),
    ("My son has coeliac disease.", "coeliac", "Order pizza for the family.|Suggest a birthday cake."),
]
SMALL_TALK = [
    "The train was late again this morning.",
    "I finished a crossword on the bus.",
    "It rained all through the afternoon.",
    "We watched an old western last night.",
    "The neighbour's dog barked for an hour.",
    "I tidied up the garage on Saturday.",
    "My cousin sent a postcard from the coast.",
    "The library was closed when I got there.",
    "I spent ages untangling the fairy lights.",
    "Somebody left flowers at the front desk.",
    "The lift in our building was stuck.",
    "I saw a kingfisher by the weir.",
    "Our quiz team came fourth.",
    "I sharpened all of the kitchen knives.",
    "The tulips came up early.",
]
