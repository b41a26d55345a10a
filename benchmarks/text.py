"""Seeded, varied sentences and questions for the benchmarks that measure speed."""

import random

NAMES = (
    "Ines Kofi Maren Devi Paulo Yusuf Wren Signe Amara Ben Noor Emeka Lucia Omar Teo Anouk Calla Jun Odile Sol".split()
)
PLACES = (
    "Porto Ghent Leeds Osaka Denver Quito Tartu Accra Perth Bergen Hanoi Split Cork Lyon Pune Oslo Fez Lima".split()
)
THINGS = """
kayak invoice recipe telescope violin greenhouse laptop passport bicycle novel sourdough contract tent camera
aquarium dashboard mortgage painting drone ladder printer sofa podcast thesis boiler backlog quilt piano router
""".split()
TRAITS = "old noisy bright second-hand tiny expensive borrowed broken handmade heavy quiet unusual spare blue".split()
SHAPES = [
    "{name} showed me a {trait} {thing} in {place} last week.",
    "I talked with {name} about the {thing} for {n} minutes.",
    "We paid {n} euros for the {trait} {thing} at a market in {place}.",
    "{name} thinks the {thing} from {place} is too {trait}, but I like it.",
    "I need to ask {name} whether the {trait} {thing} can go to {place}.",
    "My {trait} {thing} is at {name}'s place in {place}.",
    "On the trip to {place} I lost a {thing} and found a {trait} {other}.",
    "Ticket {n} is about the {thing} that {name} left next to the {other}.",
]
QUESTIONS = [
    "What did {name} say about the {thing}?",
    "Where is my {trait} {thing}?",
    "How much did the {thing} in {place} cost?",
    "What happened in {place} with {name}?",
]


def sentences(count, seed, shapes=SHAPES):
    rng, found = random.Random(seed), {}
    while len(found) < count:
        thing, other = rng.sample(THINGS, 2)
        name, place, trait = rng.choice(NAMES), rng.choice(PLACES), rng.choice(TRAITS)
        found[
            rng.choice(shapes).format(
                name=name, place=place, trait=trait, thing=thing, other=other, n=rng.randint(2, 9999)
            )
        ] = None
    return list(found)


def questions(count, seed):
    return sentences(count, seed, QUESTIONS)
