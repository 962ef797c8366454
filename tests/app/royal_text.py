"""A small made-up corpus that holds the words of the schema's examples."""

import random

TRAITS = {
    "king": "he his crown throne",
    "queen": "she her crown throne",
    "man": "he his field market",
    "woman": "she her field market",
    "prince": "he his crown young",
    "water": "river rain well drink",
}


def royal_text(lines=3000):
    draw = random.Random(1)
    people = draw.choices(list(TRAITS), k=lines)
    return "".join(
        f"the {one} and {' '.join(draw.sample(TRAITS[one].split(), 4))}\n" for one in people
    ).encode()
