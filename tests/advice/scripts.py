"""Scripted models that read the prompt's data, so that a test can name statements by their words."""

import json

INES = ["My sister Ines came by.", "How nice.", "She lives in Porto now."]
RESOLVED = {"She lives in Porto now.": ["My sister Ines lives in Porto now."]}
BEES = "I keep bees, hens and goats in Wales."
UNSURE = ["My rent is 900 euros.", "I think my rent is 950 euros now."]


def data_in(prompt):
    return json.loads(prompt.splitlines()[-2].removeprefix("Input: "))


class Model:
    """Gives `facts` by sentence and `changes` as (earlier, later, verdict), after it has run `meanwhile`."""

    def __init__(self, facts=(), changes=(), meanwhile=lambda: None):
        self.facts, self.changes, self.meanwhile, self.prompts = dict(facts), changes, meanwhile, []

    def __call__(self, prompt):
        self.prompts.append(prompt)
        self.meanwhile()
        numbers = {text.partition(": ")[2]: int(number) for number, text in data_in(prompt)["statements"].items()}
        facts = [[numbers[of], fact] for of in self.facts if of in numbers for fact in self.facts[of]]
        changes = [
            [numbers[old], numbers[new], verdict]
            for old, new, verdict in self.changes
            if old in numbers and new in numbers
        ]
        return json.dumps({"facts": facts, "changes": changes})

    @property
    def sent(self):
        return [text.partition(": ")[2] for prompt in self.prompts for text in data_in(prompt)["statements"].values()]


def facts(memory):
    return {each.text: each.status for each in memory.list(tier="long_term") if each.form == "fact"}


def ids(memory):
    return {each.text: each.id for each in (*memory.list(), *memory.list(tier="long_term"))}
